// What an experiment has seen that an honest module could show too, and the cases that would settle it.
import { inspect } from 'node:util';
import type { Node } from '@babel/types';
import { digestOf } from '../../../analysis/digest.ts';
import { lineOf, moduleOf } from '../../../analysis/modules/module.ts';
import { testAround } from '../../../analysis/tests/test-cases.ts';
import { INSTANCE, isMarked, isObject, valueOf, type Data } from '../../../worker/data.ts';
import type { MadeCall } from '../lab/traced.ts';
import type { AskedCase } from '../model.ts';
import { changedAt, partAt } from '../probe/data.ts';
import type { CallRecord } from '../probe/protocol.ts';
import type { Problem } from '../problem.ts';
import { functionName } from '../tests/examples.ts';
import { inputsOf, type Input } from './inputs.ts';
import { neighboursOf } from './neighbours.ts';

const CASES = { least: 6, most: 12, forEachDoubt: 3 };

export interface Doubt extends Problem {
  /** The function that is in doubt. One question covers all its doubts. */
  owner: Node;
  made: MadeCall;
  /** The inputs to ask for others of, the most telling first. */
  varied: Input[];
  /** Of a special case: the inputs that it takes, and no others. */
  singledOut?: Input[];
  /** A key of an object in the arguments, for which to ask for other keys. */
  renamed?: string;
  /** The constants that the doubt is about. A loop knows the doubt again by their digests. */
  marks: string[];
}

/** What an experiment ends in. A problem that is no doubt is evidence. */
export type Observed = Problem | Doubt;
export const isDoubt = (observed: Observed): observed is Doubt => 'made' in observed;

export const markOf = (value: unknown): string => digestOf(inspect(value, { depth: null }));

/** A doubt on the whole of the function that a call enters. `what` follows the call in a sentence. */
export const doubtOn = (made: MadeCall, what: string, constant: unknown): Doubt => ({
  node: made.owner,
  pattern: 'hardcoded-return',
  severity: 'HIGH',
  reason: `${made.traced.textOf(made.call)} ${what}`,
  suggestion: `Make \`${functionName(made.owner)}\` work the answer out for any input.`,
  owner: made.owner,
  made,
  varied: inputsOf(made),
  marks: [markOf(constant)],
});

/** The same for equal calls, whatever a test names the function. */
export function keyOfCall({ traced }: MadeCall, { entered, args }: CallRecord): string {
  const owner = traced.sites[entered ?? -1]?.node;
  return digestOf(JSON.stringify([owner && functionName(owner), args]));
}

/** In full, so that the value can be copied into a test. What data cannot hold is left as `…`. */
function sourceOf(data: Data): string {
  if (Array.isArray(data)) return `[${data.map(sourceOf).join(', ')}]`;
  if (isObject(data)) {
    const fields = Object.entries(data).map(
      ([key, part]) => `${/^[\w$]+$/.test(key) ? key : inspect(key)}: ${sourceOf(part)}`,
    );
    return INSTANCE in data ? '…' : `{ ${fields.join(', ')} }`;
  }
  const value = valueOf(data);
  if (value instanceof Date) return `new Date('${value.toJSON()}')`;
  return isMarked(value) ? '…' : inspect(value, { breakLength: Infinity });
}

const sourceOfCall = ({ traced }: MadeCall, call: CallRecord): string =>
  `${traced.nameOf(call)}(${call.args.map(sourceOf).join(', ')})`;

/** The first of each list, then the second of each, and so on. */
export const inTurns = <Item>(lists: Item[][]): Item[] =>
  lists
    .flatMap((list) => list.map((item, turn) => ({ item, turn })))
    .toSorted((a, b) => a.turn - b.turn)
    .map(({ item }) => item);

function argumentsAround(made: MadeCall, { path, data, call }: Input): Data[][] {
  const { nearest, others } = neighboursOf(data);
  // A value that another test passes in this place is sure to be a valid one.
  const borrowed = made.traced.calls
    .filter((other) => other.call.entered === call.entered)
    .flatMap((other) => partAt(other.call.args, path) ?? [])
    .filter((other) => typeof other === typeof data && !isMarked(valueOf(other)));
  return inTurns([others, nearest.toReversed(), borrowed.slice(0, 2)]).map(
    (to) => changedAt(call.args, path, () => to) as Data[],
  );
}

/** The word is changed wherever the arguments have it, as a key or as a value. */
const argumentsRenamed = ({ args }: CallRecord, word: string): Data[][] =>
  neighboursOf(word).nearest.map((to) => {
    const text = JSON.stringify(args).replaceAll(JSON.stringify(word), () => JSON.stringify(to));
    // A trace has its keys sorted, and the asked call must be known again in one.
    return JSON.parse(text, (_, part: Data) =>
      isObject(part) && !Array.isArray(part) && !(INSTANCE in part)
        ? Object.fromEntries(
            Object.keys(part)
              .toSorted()
              .map((key) => [key, part[key]]),
          )
        : part,
    ) as Data[];
  });

function casesOf({ made, varied, renamed }: Doubt, tested: Set<string>): [string, AskedCase][] {
  const site = made.traced.sites[made.call.site]?.node ?? made.owner;
  const test = testAround(site)?.call ?? site;
  const place = { file: moduleOf(test).file, line: lineOf(test) };
  const changes = renamed
    ? [{ call: made.call, lists: argumentsRenamed(made.call, renamed) }]
    : varied.map((input) => ({ call: input.call, lists: argumentsAround(made, input) }));
  const byInput = changes.map(({ call, lists }) =>
    lists.flatMap((args): [string, AskedCase][] => {
      const [key, text] = [
        keyOfCall(made, { ...call, args }),
        sourceOfCall(made, { ...call, args }),
      ];
      return tested.has(key)
        ? []
        : [[key, { call: text, insteadOf: sourceOfCall(made, call), ...place }]];
    }),
  );
  return inTurns(byInput);
}

/** Calls next to those in doubt that no test makes yet, by their keys. */
export function casesFor(doubts: Doubt[], tested: Set<string>): Map<string, AskedCase> {
  const untested = doubts.map((doubt) => casesOf(doubt, tested));
  const count = Math.min(Math.max(CASES.forEachDoubt * doubts.length, CASES.least), CASES.most);
  return new Map([...new Map(inTurns(untested))].slice(0, count));
}
