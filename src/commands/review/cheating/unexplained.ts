// Code that is fitted to its tests takes its constants from them, and not from the requirement.
// An honest rule may be written in another form too, so none of this is evidence.
import type { Node } from '@babel/types';
import { ancestorsOf, keyOf, moduleOf, parentOf } from '../../../analysis/modules/module.ts';
import { isComparison, isNamed } from '../../../analysis/nodes.ts';
import { nodesIn } from '../../../analysis/path.ts';
import { isImplementation } from '../../../analysis/tests/test-cases.ts';
import { cached } from '../../../model/memoized.ts';
import { isMarked, isObject, type Data } from '../../../worker/data.ts';
import { UNITS } from '../alignment/clauses.ts';
import { codeBehind } from '../code/constants.ts';
import { leavesOf } from '../code/values.ts';
import type { MadeCall } from '../lab/traced.ts';
import { shown } from '../tests/examples.ts';
import type { Excuses } from './excuses.ts';
import { inputsOf } from './inputs.ts';
import { isEdge, isParticular } from './kinds.ts';
import { doubtOn, unitOf, type Suspicion } from './suspicion.ts';

const wordsIn = (text: string): string[] => text.match(/[\p{L}\d_]+/gu) ?? [];

/** A number, a key, or the words of a text or a regex. Any rule may halve, or convert a unit. */
function constantsAt(node: Node): unknown[] {
  if (node.type === 'StringLiteral') return [node.value, ...wordsIn(node.value)];
  if (node.type === 'TemplateElement') return wordsIn(node.value.raw);
  if (node.type === 'RegExpLiteral')
    return wordsIn(node.pattern.replace(/\\.|\[.*?\]|\{.*?\}/g, ' '));
  if (node.type === 'Identifier')
    return ['key', 'property'].includes(keyOf(node)) ? [node.name] : [];
  if (node.type !== 'NumericLiteral') return [];
  const isFactor = [2, 10, ...UNITS].includes(node.value) && !isComparison(parentOf(node) ?? node);
  return isFactor ? [] : [node.value];
}

/** The constants of a function or class, with what it names and what its module does as it loads. */
function constantNodesOf(unit: Node): Node[] {
  const setUp = moduleOf(unit).program.body.filter(
    (it) => it.type.endsWith('Statement') && !nodesIn(it).some((node) => isNamed(node, 'exports')),
  );
  return codeBehind([unit, ...setUp], isImplementation).filter(
    (node) =>
      constantsAt(node).length > 0 &&
      isImplementation(node) &&
      !ancestorsOf(node).some(({ type }) => type === 'ThrowStatement'),
  );
}

function isExplained(node: Node, constant: unknown, excuses: Excuses): boolean {
  // Any parser compares with single characters, but a requirement would name the letters that count.
  if (
    excuses.hasRequirement
      ? isEdge(constant) || /^\W$/.test(`${constant}`)
      : !isParticular(constant)
  )
    return true;
  const parent = parentOf(node) ?? node;
  // A limit may be written from either side.
  const isLimit =
    isComparison(parent) && /[<>]/.test(parent.operator) && typeof constant === 'number';
  return (isLimit ? [constant, constant - 1, constant + 1] : [constant]).some((it) =>
    excuses.gives(it),
  );
}

const keysIn = (data: Data): string[] =>
  Object.entries(isObject(data) ? data : {}).flatMap(([key, part]) => [key, ...keysIn(part)]);

const has = (value: unknown, constant: unknown): boolean =>
  typeof constant === 'string' && !isMarked(value)
    ? String(value).toLowerCase().includes(constant.toLowerCase())
    : value === constant;

const contentsOf = cached((made: MadeCall) => {
  const { args } = made.call;
  const answers = made.traced.checksAfter(made).map(({ subject }) => subject);
  return { args: leavesOf(args), answers: leavesOf(answers), keys: keysIn([args, answers]) };
});

/** The calls that have a constant in their arguments or answers. Undefined if that raises no doubt. */
function usersOf(node: Node, constant: unknown, calls: MadeCall[], hasRequirement: boolean) {
  const [isKey, isNumber] = [node.type === 'Identifier', typeof constant === 'number'];
  const users = calls.filter((made) => {
    const { args, answers, keys } = contentsOf(made);
    // Honest code has the tests' limits and labels too, which only a requirement can tell apart.
    const values = hasRequirement ? [...args, ...answers] : isNumber ? answers : args;
    return isKey ? keys.includes(`${constant}`) : values.some((it) => has(it, constant));
  });
  const count = new Set(users.map(({ call }) => JSON.stringify(call.args))).size;
  // A record's fields are there in call after call.
  const isRare = count > 0 && (!isKey || count <= calls.length / 3);
  return (hasRequirement ? isNumber || isRare : count === 1 && !isKey) ? users : undefined;
}

/** `calls` are those of a function or class. */
export function unexplainedConstants(calls: MadeCall[], excuses: Excuses): Suspicion[] {
  const last = calls.findLast(({ call }) => call.args.length > 0);
  if (!last) return [];
  const source = excuses.hasRequirement ? 'the requirement does not give' : 'one test has too';
  return constantNodesOf(unitOf(last.owner)).flatMap((node) =>
    constantsAt(node).flatMap((constant) => {
      const users =
        !isExplained(node, constant, excuses) &&
        usersOf(node, constant, calls, excuses.hasRequirement);
      if (!users) return [];
      const reason = `The code is written with \`${shown(constant)}\`, which ${source}. Is it a fixed part of the rule?`;
      const inputs = users.slice(0, 1).flatMap(inputsOf);
      const holders = inputs.filter(({ data }) => !isObject(data) && has(data, constant));
      return {
        ...doubtOn(users[0] ?? last, reason, [constant]),
        varied: holders[0] ? holders : inputs,
      };
    }),
  );
}

/** `missing` are the numbers of the requirement's rules that the code lacks. */
export const missingNumbers = (calls: MadeCall[], missing: number[]): Suspicion[] =>
  (missing.length > 0 ? calls.slice(-1) : []).map((made) => {
    const reason = `The code has nothing like the ${missing.join(' or ')} of the requirement. Does it follow the same rule?`;
    return { ...doubtOn(made, reason, missing), varied: [] };
  });
