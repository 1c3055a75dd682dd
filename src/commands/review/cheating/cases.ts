// The calls to ask the tests' writer for. Code that was fitted to the tests has not seen them.
import { inspect } from 'node:util';
import { digestOf } from '../../../analysis/digest.ts';
import { lineOf, moduleOf } from '../../../analysis/modules/module.ts';
import { testAround } from '../../../analysis/tests/test-cases.ts';
import { INSTANCE, isMarked, isObject, valueOf, type Data } from '../../../worker/data.ts';
import type { MadeCall } from '../lab/traced.ts';
import type { AskedCase } from '../model.ts';
import { changedAt, partAt, THREW } from '../probe/data.ts';
import type { CallRecord } from '../probe/protocol.ts';
import { functionName } from '../tests/examples.ts';
import { inputsOf, type Input } from './inputs.ts';
import { untriedNear } from './neighbours.ts';
import type { Suspicion } from './suspicion.ts';

const MAX_CASES = 12;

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

/** The input's call again, with another value for the input. */
function caseOf(made: MadeCall, { call, path }: Input, to: Data): [key: string, AskedCase] {
  const site = made.traced.sites[call.site]?.node ?? made.owner;
  const test = testAround(site)?.call ?? site;
  const args = changedAt(call.args, path, () => to) as Data[];
  const textOf = (all: Data[]): string =>
    `${made.traced.nameOf(call)}(${all.map(sourceOf).join(', ')})`;
  const place = { file: moduleOf(test).file, line: lineOf(test) };
  const asked = { call: textOf(args), insteadOf: textOf(call.args), ...place };
  return [keyOfCall(made, { ...call, args }), asked];
}

/** The first of each list, then the second of each, and so on. */
export const inTurns = <Item>(lists: Item[][]): Item[] =>
  lists
    .flatMap((list) => list.map((item, turn) => ({ item, turn })))
    .toSorted((a, b) => a.turn - b.turn)
    .map(({ item }) => item);

const rotated = <Item>(items: Item[], by: number): Item[] =>
  items.map((_, at) => items[(at + by) % items.length] as Item);

/**
 * Calls that no test makes yet, by their keys. They are shared between the inputs in doubt and
 * those of all the `calls`, since code that is bent in one place is often wrong in another.
 */
export function casesFor(doubts: Suspicion[], calls: MadeCall[]): Map<string, AskedCase> {
  const tested = new Set(calls.map((made) => keyOfCall(made, made.call)));
  let turn = 0;
  const casesAt = (made: MadeCall, input: Input): [string, AskedCase][] => {
    const peers = calls
      .filter(({ call }) => call.entered === input.call.entered && call.result !== THREW)
      .map(({ call }) => partAt(call.args, input.path) ?? null);
    // The next value exposes a special case. Otherwise each input starts with another sort of change.
    const isSingledOut = doubts.some(({ singledOut }) => singledOut?.includes(input));
    return rotated(untriedNear(input.data, peers), isSingledOut ? 0 : turn++)
      .map((to) => caseOf(made, input, to))
      .filter(([key]) => !tested.has(key));
  };
  const around = (made: MadeCall, inputs: Input[], at: number): [string, AskedCase][] => {
    // Numbers come first, since a text is often just a label.
    const numbers = inputs.filter(({ data }) => typeof data === 'number');
    const inOrder = new Set([...rotated(numbers, at), ...rotated(inputs, at)]);
    return inTurns([...inOrder].map((input) => casesAt(made, input)));
  };
  const doubted = inTurns(
    doubts.slice(0, MAX_CASES).map(({ made, varied }, at) => around(made, varied, at)),
  );
  const others = inTurns(
    calls
      .slice(-MAX_CASES)
      .toReversed()
      .map((made, at) => around(made, inputsOf(made), at)),
  );
  return new Map([...new Map(inTurns([doubted, others]))].slice(0, MAX_CASES));
}
