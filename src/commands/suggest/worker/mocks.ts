// Finds the runner's mocks among a test's variables.
import { types } from 'node:util';
import { accessorOf, isDomNode, isObject, read } from './snapshot.ts';

const MAX_DEPTH = 2;
const MAX_KEYS = 300;

export interface Mock {
  mock: { calls: unknown[][]; results: { type: string; value: unknown }[] };
}

const isMock = (value: unknown): value is Mock =>
  typeof value === 'function' && read(value, '_isMockFunction') === true;

/** Each under the shortest expression that leads to it. */
export function mocksIn(variables: [string, unknown][], hidden: Set<string>): Map<string, Mock> {
  const mocks = new Map<string, Mock>();
  const seen = new Set<unknown>();
  let level = variables;
  for (let depth = 0; depth <= MAX_DEPTH; depth++) {
    level = level.flatMap(([path, value]) => {
      if (!isObject(value) || seen.has(value) || isDomNode(value)) return [];
      seen.add(value);
      if (isMock(value)) mocks.set(path, value);
      if (depth === MAX_DEPTH || Array.isArray(value) || ArrayBuffer.isView(value)) return [];
      const keys = Object.keys(value).filter((key) => !/^[_$]|^mock/.test(key) && !hidden.has(key));
      // A getter may compute anything, but a module's exports are getters too.
      const isSafe = (key: string): boolean =>
        depth === 0 || 'value' in (Object.getOwnPropertyDescriptor(value, key) ?? {});
      return keys
        .slice(0, MAX_KEYS)
        .filter(isSafe)
        .map((key): [string, unknown] => [path + accessorOf(key), read(value, key)]);
    });
  }
  return mocks;
}

/** What a call of a mock gave, without waiting for a promise that is still pending. */
export async function answerOf(
  { mock }: Mock,
  call: number,
): Promise<{ value: unknown; isAsync: boolean }> {
  const { value } = mock.results[call] ?? {};
  if (!types.isPromise(value)) return { value, isAsync: false };
  let settled: unknown;
  value.then(
    (given) => (settled = given),
    () => {},
  );
  await undefined;
  return { value: settled, isAsync: true };
}
