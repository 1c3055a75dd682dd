// Makes every loop spend fuel, and shows the worker what its exits depend on (`worker/loop-watch.ts`).
import type { DoWhileStatement, ForStatement, Node, WhileStatement } from '@babel/types';
import { freeNames, isVariable } from '../analysis/bindings.ts';
import {
  isCall,
  isComparison,
  isCondition,
  isConditionalLoop,
  isMember,
  isTypeWrapper,
} from '../analysis/nodes.ts';
import { closest, isFunction, pathsIn, startOf, type Path } from '../analysis/path.ts';
import { SWITCH } from '../model/switch-name.ts';
import { Layer, type Splices } from './splices.ts';

type Loop = ForStatement | WhileStatement | DoWhileStatement;

/** A chain of more conditions is watched as one value, since it may be thousands deep. */
const MAX_DEPTH = 4;

/** The comparisons and lone values that a condition is made of. */
function partsOf(test: Node, depth = 0): Node[] {
  if (test.type === 'LogicalExpression' && depth < MAX_DEPTH)
    return [...partsOf(test.left, depth + 1), ...partsOf(test.right, depth + 1)];
  return test.type === 'BooleanLiteral' ? [] : [test];
}

/** The variables that some code uses, with `this` as one of them. */
function namesIn(code: Node): string[] {
  const isCode = ({ node }: Path): boolean => !node.type.startsWith('TS') || isTypeWrapper(node);
  return pathsIn(code, isCode).flatMap((path) => {
    if (isVariable(path)) return path.node.name;
    return path.node.type === 'ThisExpression' ? 'this' : [];
  });
}

/** What decides whether a path's end is reached: conditions, and blocks that may throw first. */
function guardsOf({ parent, key }: Path): Node[] {
  if (!parent) return [];
  const { node } = parent;
  const condition = 'test' in node && key !== 'test' && node.test;
  const subject =
    (node.type === 'TryStatement' && node.block) ||
    (node.type === 'SwitchStatement' && node.discriminant) ||
    (node.type === 'ForOfStatement' && node.right);
  return [condition || subject || [], guardsOf(parent)].flat();
}

/** What a node may change: the target of an assignment, or the object whose method it calls. */
function targetOf(node: Node): Node | undefined {
  if (node.type === 'AssignmentExpression') return node.left;
  if (node.type === 'UpdateExpression') return node.argument;
  if (node.type === 'VariableDeclarator') return node.id;
  return isCall(node) && isMember(node.callee) ? node.callee.object : undefined;
}

/** The names that the conditions depend on, also through assignments in the loop. */
function stateOf(loop: Loop, inside: Path[], conditions: Node[]): string[] {
  const names = new Set(conditions.flatMap(namesIn));
  const changes = inside.flatMap((path) => {
    const target = targetOf(path.node);
    return target ? { targets: namesIn(target), from: [path.node, ...guardsOf(path)] } : [];
  });
  // A set's iterator also visits what is added meanwhile.
  for (const name of names)
    for (const { from } of changes.filter(({ targets }) => targets.includes(name)))
      for (const source of from.flatMap(namesIn)) names.add(source);
  const header = [loop.test, 'update' in loop && loop.update].flatMap((part) => part || []);
  const visible = new Set([
    'this',
    ...[loop.body, ...header].flatMap((part) => [...freeNames(part)]),
  ]);
  return [...names].filter((name) => visible.has(name));
}

const isExit = ({ node }: Path): boolean =>
  ['BreakStatement', 'ReturnStatement', 'ThrowStatement'].includes(node.type) ||
  (node.type === 'ContinueStatement' && Boolean(node.label));

const isCounted = (part: Node): boolean =>
  isComparison(part) && [part.left, part.right].some(({ type }) => type === 'Identifier');

/** Returns the expressions that were wrapped in probes. */
function watchLoop(path: Path<Loop>, site: number, splices: Splices): Node[] {
  const loop = path.node;
  const inside = pathsIn(loop, ({ node }) => !isFunction(node));
  // Whoever resumes a generator may stop doing so.
  if (inside.some(({ node }) => node.type === 'YieldExpression')) {
    splices.wrap(loop.body, Layer.body, `{${SWITCH}.enter(0);`, '}');
    return [];
  }
  const guards = new Set([loop.test ?? [], ...inside.filter(isExit).map(guardsOf)].flat());
  const tests = new Set(inside.filter(isCondition).map(({ node }) => node));
  const conditions = [...guards].flatMap((guard) => (tests.has(guard) ? partsOf(guard) : []));
  const others = [...guards].filter((guard) => !tests.has(guard));
  const states = [conditions, conditions.filter((part) => !isCounted(part))].map(
    (some) => `[${stateOf(loop, inside, [...some, ...others]).join()}]`,
  );

  const labelled = closest(path, ({ parent }) => parent?.node.type !== 'LabeledStatement') ?? path;
  splices.wrap(labelled.node, Layer.body, `{${SWITCH}.begin(${site});`, '}');
  const sample = `try{${SWITCH}.fuel.sample(${site},${states.join()})}catch{}`;
  splices.wrap(loop.body, Layer.body, `{if(${SWITCH}.loop(${site}))${sample}`, '}');
  return conditions.flatMap((part): Node[] => {
    const [left, right] = isComparison(part) ? [part.left, part.right] : [undefined, part];
    if (left) splices.wrap(left, Layer.operand, `(${SWITCH}.from((`, ')))');
    splices.wrap(
      right,
      Layer.operand,
      `(${SWITCH}.to((`,
      `),${site},${startOf(part)},${Boolean(left)},${isCounted(part)}))`,
    );
    return left ? [left, right] : [right];
  });
}

/** Returns the expressions that were wrapped in probes. */
export function addFuel(paths: Path[], splices: Splices, file: string): Set<Node> {
  let fileKey = 0;
  for (const character of file)
    fileKey = (fileKey * 31 + (character.codePointAt(0) ?? 0)) % 1_000_003;
  return new Set(
    paths.flatMap((path) => {
      const { node } = path;
      if (isConditionalLoop(node))
        return watchLoop({ ...path, node }, fileKey + startOf(node), splices);
      if (node.type === 'ForOfStatement' || node.type === 'ForInStatement')
        splices.wrap(node.body, Layer.body, `{${SWITCH}.enter(0);`, '}');
      return [];
    }),
  );
}
