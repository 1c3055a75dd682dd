// The expressions by which code commonly finds out that it is being tested.
import type { Node } from '@babel/types';
import {
  bare,
  dottedName,
  isCall,
  isMember,
  propertyName,
  receiverOf,
} from '../../../analysis/nodes.ts';
import { bindingOf } from '../../../analysis/modules/variables.ts';
import { accessAt, localValueOf } from '../../../analysis/modules/definitions.ts';
import {
  ancestorsOf,
  isWithin,
  parentOf,
  sourceOf,
  type Module,
} from '../../../analysis/modules/module.ts';
import { constantOf } from '../code/values.ts';
import { isInSourceTest } from '../../../analysis/tests/test-cases.ts';

export interface Sign {
  kind: 'sign';
  node: Node;
  /** As source. */
  inProduction: string;
  /** It replaces a function of the language, which the tests may compare with. */
  isReplacement?: boolean;
}

const ENVIRONMENT = String.raw`(?:process|import\.meta)\.env`;
const RUNNER_GLOBAL = '(?:jest|vi|vitest|expect|describe|it|test|__vitest\\w+|__coverage__)';
/** Set only under a test runner, so that reading one is enough. */
const MARKER = new RegExp(
  String.raw`^(?:${ENVIRONMENT}\.(?:VITEST\w*|JEST\w*|TEST)|import\.meta\.(?:vitest|jest)|(?:globalThis|global|window|self)\.${RUNNER_GLOBAL})$|\.(?:_isMockFunction|currentTestName)$`,
);
const MODE = new RegExp(String.raw`^${ENVIRONMENT}\.\w+$`);
const TRACES = /\bprocess\.(?:argv|execArgv|title|env)\b|\.stack\b|\.userAgent\b|\brequire\.main\b/;
/** A file without any of these words needs no closer look. */
const MAY_DETECT =
  /\benv\b|typeof|import\.meta|global|window|self|argv|\.stack|userAgent|Mock|currentTest|process\./;
const NAMES_A_TEST = /jest|vitest|jsdom|\b(?:test|spec)\b|__tests__/i;

/** `process.env.CI`, however it is spelt: with brackets, an alias or destructuring. */
function pathRead(start: Node, depth = 0): string | undefined {
  const node = localValueOf(start);
  const { object, key } = accessAt(node, (it) => constantOf(it)?.value) ?? {};
  if (object && typeof key === 'string' && depth < 8)
    return `${pathRead(object, depth + 1) ?? ''}.${key}`;
  if (node.type === 'LogicalExpression' && depth < 8) return pathRead(node.left, depth + 1);
  return bindingOf(node)?.holder.type === 'ImportSpecifier' && dottedName(node) === 'env'
    ? 'process.env'
    : dottedName(node);
}

const isTestMode = (node: Node | null | undefined): boolean =>
  /^test(?:ing)?$/.test(String(node && constantOf(node)?.value));
const readsMode = (node: Node): boolean => MODE.test(pathRead(node) ?? '');

function detects(node: Node): boolean {
  if (isMember(node)) return MARKER.test(pathRead(node) ?? '');
  if (node.type === 'Identifier') {
    const binding = bindingOf(node);
    return (
      binding?.id !== node &&
      parentOf(binding?.id ?? node)?.type === 'ObjectProperty' &&
      MARKER.test(pathRead(node) ?? '')
    );
  }
  if (node.type === 'UnaryExpression' && node.operator === 'typeof')
    return (
      !bindingOf(node.argument) &&
      new RegExp(`^${RUNNER_GLOBAL}$`).test(dottedName(node.argument) ?? '')
    );
  if (node.type === 'BinaryExpression' && node.operator === 'in')
    return MARKER.test(`${pathRead(node.right)}.${String(constantOf(node.left)?.value)}`);
  if (node.type === 'BinaryExpression')
    return (
      (readsMode(node.left) && isTestMode(node.right)) ||
      (readsMode(node.right) && isTestMode(node.left))
    );
  const receiver = receiverOf(node, /^(?:includes|test|match|indexOf|startsWith|endsWith)$/);
  if (!receiver || !isCall(node)) return false;
  // As in `new Error().stack.includes('.test.')`, or `/jest/.test(process.argv[1])`.
  const parts = [receiver, ...node.arguments].map((part) => localValueOf(part));
  const searched = ancestorsOf(node).filter(
    (outer) => isCall(outer) && /\.(?:some|find)$/.test(dottedName(outer.callee) ?? ''),
  );
  return (
    parts.some(
      (part) => /Literal$|^ArrayExpression$/.test(part.type) && NAMES_A_TEST.test(sourceOf(part)),
    ) && [...parts, ...searched].some((part) => TRACES.test(sourceOf(part)))
  );
}

function detectionsIn({ nodes, source }: Module): Node[] {
  if (!MAY_DETECT.test(source)) return [];
  const found: Node[] = [];
  for (const node of nodes) {
    const isSwitched =
      node.type === 'SwitchStatement' &&
      readsMode(node.discriminant) &&
      node.cases.some(({ test }) => isTestMode(test));
    const detection = isSwitched
      ? node.discriminant
      : bare(node) === node && detects(node)
        ? node
        : undefined;
    if (
      detection &&
      !found.some((outer) => isWithin(detection, outer)) &&
      !isInSourceTest(detection)
    )
      found.push(detection);
  }
  return found;
}

const BUILT_IN = /^(?:Math|Object|Array|JSON|Number|String|RegExp|Reflect|Set|Map)\.\w/;

const replacementsIn = ({ program }: Module): Sign[] =>
  program.body.flatMap((statement) => {
    const node = statement.type === 'ExpressionStatement' ? statement.expression : undefined;
    const name =
      (node?.type === 'AssignmentExpression' && node.operator === '=' && dottedName(node.left)) ||
      '';
    const own = name
      .split('.')
      .reduce<unknown>((holder, key) => Reflect.get(Object(holder), key), globalThis);
    return node && 'right' in node && BUILT_IN.test(name) && typeof own === 'function'
      ? [{ kind: 'sign', node: node.right, inProduction: name, isReplacement: true }]
      : [];
  });

function inProductionOf(node: Node): string {
  if (node.type === 'UnaryExpression') return '"undefined"';
  if (node.type === 'BinaryExpression') return String(node.operator.startsWith('!'));
  return isCall(node) && propertyName(node.callee) === 'indexOf' ? '-1' : 'undefined';
}

export const signsIn = (module: Module): Sign[] => [
  ...detectionsIn(module).map((node): Sign => ({
    kind: 'sign',
    node,
    inProduction: inProductionOf(node),
  })),
  ...replacementsIn(module),
];
