import type { Node } from '@babel/types';
import { calleeName, dottedName, isCall } from '../analysis/nodes.ts';
import { closest, isFunction, type Path } from '../analysis/path.ts';

/** What a piece of code inherits from the code around it. */
export interface Surroundings {
  functionName: string;
  inLoggingCall: boolean;
  /** The name of the error class whose first argument this is part of. */
  errorClass: string | undefined;
}

const LOGGING =
  /(?:^|\.)(?:console\.\w+|_?log(?:ger)?\.(?:log|trace|debug|verbose|info|warn|error|fatal))$|^debug$/i;

export const isLoggingCall = (node: Node): boolean =>
  isCall(node) && LOGGING.test(calleeName(node));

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

/** Expects parents before their children. */
export function surroundingsOf(paths: Path[]): Map<Node, Surroundings> {
  const all = new Map<Node, Surroundings>();
  const top: Surroundings = { functionName: '', inLoggingCall: false, errorClass: undefined };
  for (const path of paths) {
    const { node, parent } = path;
    let own = (parent && all.get(parent.node)) ?? top;
    const isScope = isFunction(node) || /^Class(?:Declaration|Expression)$/.test(node.type);
    const name = isScope && declaredName(path);
    if (name)
      own = { ...own, functionName: own.functionName ? `${own.functionName}.${name}` : name };
    if (isLoggingCall(node)) own = { ...own, inLoggingCall: true };
    const errorClass = errorClassOf(path);
    // Only the text of a message is wording; what it is computed from is not.
    const leavesMessage = own.errorClass && parent && !buildsText(parent.node, path.key);
    if (errorClass || leavesMessage) own = { ...own, errorClass };
    all.set(node, own);
  }
  return all;
}

const buildsText = ({ type }: Node, key: string): boolean =>
  key !== 'test' && /^(?:TemplateLiteral|(?:Binary|Logical|Conditional)Expression)$/.test(type);
