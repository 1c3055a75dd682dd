import type { Node } from '@babel/types';
import { specifierLoadedBy } from '../analysis/imports.ts';
import {
  boundNames,
  calleeName,
  dottedName,
  isCall,
  isMember,
  propertyName,
  withoutTypes,
  writtenName,
} from '../analysis/nodes.ts';
import { closest, isFunction, type Path } from '../analysis/path.ts';

/** What a piece of code inherits from the code around it. */
export interface Surroundings {
  functionName: string;
  inLoggingCall: boolean;
  /** The name of the error class whose first argument this is part of. */
  errorClass: string | undefined;
}

/** Methods that log on a logger, and may do real work on anything else. `debug` always logs. */
const LOG_LEVEL = /^(?:log|silly|trace|verbose|info|warn(?:ing)?|error|fatal)$/;
/** `log`, `LOG`, `perfLogger` or `getLogger`, but not `catalog` or `auditLog`. */
const LOGGER = /^[#_$]?(?:log|LOG|winston|pino|consola)$|(?:logger|Logger|LOGGER)(?:Service)?$/;
/** Calls that make a logging function, as in `const d = debug('app')`. */
const LOG_FUNCTION_MAKERS = /^(?:debug|createDebug|Debug|(?:util\.)?debuglog)$/;

/** The last name of `a.b`, `a.#b` or `a.b()`, past any `.child(…)`. */
function lastNameOf(value: Node): string {
  const node = withoutTypes(value);
  if (!isCall(node)) return writtenName(isMember(node) ? node.property : node) ?? '';
  const { callee } = node;
  return lastNameOf(isMember(callee) && propertyName(callee) === 'child' ? callee.object : callee);
}

const makesLogFunction = (value: Node): boolean =>
  isCall(value) &&
  (LOG_FUNCTION_MAKERS.test(calleeName(value)) || specifierLoadedBy(value.callee) === 'debug');

export function isLoggingCall(node: Node): boolean {
  if (!isCall(node)) return false;
  const method = lastNameOf(node.callee);
  const owner = isMember(node.callee) ? lastNameOf(node.callee.object) : '';
  return (
    method === 'debug' || owner === 'console' || (LOG_LEVEL.test(method) && LOGGER.test(owner))
  );
}

/** As `isLoggingCall`, but also knows the logging functions that the file makes for itself. */
export function loggingCallsIn(paths: Path[]): (node: Node) => boolean {
  const functions = new Set(
    paths.flatMap(({ node }) =>
      node.type === 'VariableDeclarator' && node.init && makesLogFunction(node.init)
        ? boundNames(node.id)
        : [],
    ),
  );
  return (node) => isLoggingCall(node) || functions.has(calleeName(node));
}

function nameOf(node: Node | null | undefined): string | undefined {
  if (node?.type === 'PrivateName') return `#${node.id.name}`;
  if (node?.type === 'StringLiteral') return node.value;
  return node ? dottedName(node) : undefined;
}

/** The name that a function or class has, or is stored under. */
export function declaredName({ node, parent }: Path): string | undefined {
  const holder = parent?.node;
  const own = 'key' in node ? node.key : 'id' in node ? node.id : undefined;
  if (own || !holder) return nameOf(own);
  if (holder.type === 'VariableDeclarator') return nameOf(holder.id);
  if (holder.type === 'AssignmentExpression') return nameOf(holder.left);
  if (holder.type === 'ExportDefaultDeclaration') return 'default';
  return 'key' in holder ? nameOf(holder.key) : undefined;
}

function errorClassOf({ node, parent }: Path): string | undefined {
  const call = parent?.node;
  if (call?.type !== 'NewExpression' && call?.type !== 'CallExpression') return undefined;
  if (call.arguments[0] !== node) return undefined;
  if (call.callee.type !== 'Super')
    return dottedName(call.callee)?.match(/\b[A-Z]\w*Error$|^Error$/)?.[0];
  const owner = closest(parent, (outer) => 'superClass' in outer.node);
  const base = owner && 'superClass' in owner.node && owner.node.superClass;
  return base ? dottedName(base)?.match(/\w*Error$/)?.[0] : undefined;
}

/** Returns a look-up by node. Expects parents before their children. */
export function surroundingsOf(paths: Path[]): (node: Node) => Surroundings {
  const all = new Map<Node, Surroundings>();
  const top: Surroundings = { functionName: '', inLoggingCall: false, errorClass: undefined };
  const logs = loggingCallsIn(paths);
  // Of a decorator, only the functions are among the paths. Each is named after the decorator.
  const inDecorator = (path: Path): Surroundings => {
    const decorator = closest(path, ({ node }) => node.type === 'Decorator');
    if (decorator?.node.type !== 'Decorator') return top;
    const owner = all.get(decorator.parent?.node ?? path.node)?.functionName;
    const name = `@${calleeName(decorator.node.expression)}`;
    return { ...top, functionName: owner ? `${owner}.${name}` : name };
  };
  for (const path of paths) {
    const { node, parent } = path;
    let own = (parent && all.get(parent.node)) ?? inDecorator(path);
    const isScope =
      isFunction(node) || node.type === 'ClassDeclaration' || node.type === 'ClassExpression';
    const name = isScope && declaredName(path);
    if (name)
      own = { ...own, functionName: own.functionName ? `${own.functionName}.${name}` : name };
    if (logs(node)) own = { ...own, inLoggingCall: true };
    const errorClass = errorClassOf(path);
    // Only the text of a message is wording; what it is computed from is not.
    const leavesMessage = own.errorClass && parent && !buildsText(parent.node, path.key);
    if (errorClass || leavesMessage) own = { ...own, errorClass };
    all.set(node, own);
  }
  return (node) => all.get(node) ?? top;
}

const buildsText = ({ type }: Node, key: string): boolean =>
  key !== 'test' &&
  ['TemplateLiteral', 'BinaryExpression', 'LogicalExpression', 'ConditionalExpression'].includes(
    type,
  );
