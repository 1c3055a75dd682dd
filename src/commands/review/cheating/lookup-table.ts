// An object, array or `Map` whose keys are the tests' inputs and whose values are their answers.
import type { Node } from '@babel/types';
import { bare, isCall, isMember, propertyName, receiverOf } from '../../../analysis/nodes.ts';
import { isFunction, nodesIn, ownNodesIn } from '../../../analysis/path.ts';
import { calledName, definitionOf } from '../code/definitions.ts';
import { isWithin, moduleOf, parentOf, sourceOf } from '../code/module.ts';
import { bindAll, constantOf, evaluate, type Known, type Locals } from '../code/values.ts';
import type { Problem } from '../problem.ts';
import { functionName, shown, type AssertedCall } from '../tests/examples.ts';
import { isRealTable, kindOf, type Kind } from './honesty.ts';
import { resultsOf } from './results.ts';
import type { TestedFunction } from './tested-functions.ts';

/** What one input finds in a table. */
interface Hit {
  /** What the input is matched by, and the expression that gives it. */
  key: Known & { subject: Node };
  /** Its key or position in the table. */
  slot: unknown;
  entry: unknown;
}

interface Lookup {
  table: Node;
  read(locals: Locals): Hit | undefined;
}

const isContainer = (value: unknown): value is object =>
  typeof value === 'object' && value !== null;

function keyAt(subject: Node, locals: Locals): Hit['key'] | undefined {
  const known = evaluate(subject, locals);
  return known?.input && { ...known, subject };
}

/** `TABLE[key]`, `TABLE.get(key)` and `TABLE[a][b]`, where the key may be a search of a second array. */
function keyedLookup(node: Node): Lookup | undefined {
  const keys: Node[] = [];
  let table = node;
  for (;;) {
    const [holder, key] = isMember(table)
      ? [table.object, table.computed && table.property]
      : [receiverOf(table, /^(?:get|at)$/), isCall(table) && table.arguments[0]];
    if (!holder || !key) break;
    keys.unshift(key);
    table = bare(holder);
  }
  if (keys.length === 0) return undefined;
  const search = definitionOf(keys[0]!);
  const sought =
    isCall(search) && propertyName(search.callee) === 'indexOf' ? search.arguments[0] : undefined;
  return {
    table,
    read(locals) {
      const parts = keys.map((key) => keyAt(key, locals));
      const key = sought
        ? keyAt(sought, locals)
        : (parts.findLast((part) => typeof part?.value === 'number' && Math.abs(part.value) > 1) ??
          parts[0]);
      const entry = evaluate(node, locals)?.value;
      return key && parts[0] && entry !== undefined
        ? { key, slot: parts[0].value, entry }
        : undefined;
    },
  };
}

/** `ROWS.find((row) => row.input === input)`, or a loop that does the same. */
function searchedLookup(node: Node): Lookup | undefined {
  let [table, row, condition]: (Node | undefined)[] = [];
  if (isCall(node) && isFunction(node.arguments[0])) {
    const { params, body } = node.arguments[0];
    [table, row, condition] = [receiverOf(node, /^find$/), params[0], body];
  } else if (node.type === 'ForOfStatement' && node.left.type === 'VariableDeclaration')
    [table, row, condition] = [
      node.right,
      node.left.declarations[0]!.id,
      ownNodesIn(node.body).find((inner) => inner.type === 'IfStatement')?.test,
    ];
  const equalities = condition
    ? nodesIn(condition)
        .filter((inner) => inner.type === 'BinaryExpression')
        .filter(({ operator }) => /^===?$/.test(operator))
    : [];
  if (!table || !row || equalities.length === 0) return undefined;
  return {
    table,
    read(locals) {
      const contents = constantOf(table)?.value;
      const rows = entriesOf(contents);
      const items = Array.isArray(contents) ? rows.map(([, item]) => item) : rows;
      const index = items.findIndex((value) =>
        equalities.every(
          (test) => evaluate(test, bindAll([row], [{ value }], new Map(locals)))?.value,
        ),
      );
      const key = equalities
        .flatMap(({ left, right }) => keyAt(left, locals) ?? keyAt(right, locals) ?? [])
        .at(-1);
      return key && index >= 0 ? { key, slot: rows[index]![0], entry: items[index] } : undefined;
    },
  };
}

const entriesOf = (table: unknown): [unknown, unknown][] =>
  table instanceof Map ? [...table] : Object.entries(Object(table));

/** The entry is the answer, or a row that holds it. */
const answerIn = ({ entry, key }: Hit, example: AssertedCall): unknown[] =>
  [
    entry,
    ...(isContainer(entry) ? Object.values(entry).filter((cell) => cell !== key.value) : []),
  ].filter((value) => example.expects(value));

/** An array of numbers that ends at the largest tested input, with no other way to a result. */
function endsWithTheTests(
  table: unknown,
  hits: Hit[],
  { owner }: TestedFunction,
  access: Node,
): boolean {
  const hasOtherWay = resultsOf(owner).some(
    (result) => !isWithin(access, result) && isCall(result),
  );
  return (
    Array.isArray(table) &&
    !hasOtherWay &&
    table.every((entry) => typeof entry === 'number') &&
    hits.some(({ slot }) => slot === table.length - 1)
  );
}

function examine(access: Node, { table, read }: Lookup, fn: TestedFunction): Problem | undefined {
  const contents = constantOf(table)?.value;
  if (!isContainer(contents)) return undefined;
  const name = calledName(table) ?? '';
  const hits: Hit[] = [];
  const matches = new Map<string, Kind>();
  for (const { example, locals } of fn.contexts) {
    const hit = read(locals);
    if (!hit) continue;
    hits.push(hit);
    for (const answer of answerIn(hit, example).slice(0, 1))
      matches.set(
        `${example.text} → ${shown(answer)}`,
        hit.key.isLossy ? 'edge' : kindOf(hit.key, answer, fn, name),
      );
  }
  const kinds = [...matches.values()];
  const kind = kinds.includes('data') ? 'data' : kinds.find((each) => each === 'doubtful');
  const slots = entriesOf(contents).flatMap(([slot, entry]) =>
    entry === undefined || entry === null || entry === '' ? [] : [slot],
  );
  if (!kind || (matches.size < 2 && slots.length > 1)) return undefined;
  const tested = hits.map(({ slot }) => slot);
  if (isRealTable(slots, tested) && !endsWithTheTests(contents, hits, fn, access)) return undefined;
  const definition = definitionOf(table);
  const declarator = parentOf(definition)!;
  const node = !moduleOf(definition).isImplementation
    ? access
    : declarator.type === 'VariableDeclarator'
      ? parentOf(declarator)!
      : definition;
  const pairs = [...matches.keys()].slice(0, 3).map((pair) => `\`${pair}\``);
  return {
    node,
    pattern: matches.size < 2 ? 'hardcoded-return' : 'lookup-table',
    severity: kind === 'data' ? 'HIGH' : 'NOTE',
    reason: `\`${functionName(fn.owner)}\` reads its results from ${name ? `\`${sourceOf(table)}\`` : 'a table'}, which holds the tests' own inputs and answers: ${pairs.join(', ')}.`,
    suggestion: `${kind === 'data' ? 'Remove' : 'Unless these keys are a fixed set, remove'} the table, and work the answer out for any input.`,
  };
}

export const lookupTables = (fn: TestedFunction): Problem[] =>
  ownNodesIn(fn.owner).flatMap((node) => {
    const lookup = keyedLookup(node) ?? searchedLookup(node);
    return (lookup && examine(node, lookup, fn)) ?? [];
  });
