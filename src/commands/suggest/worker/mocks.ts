// Finds the runner's mocks among a test's variables.
import { types } from 'node:util';
import type { Data } from '../../../worker/data.ts';
import { hasProperties, isDomNode, read } from './lens.ts';
import { accessorOf, type Trace } from './protocol.ts';

const MAX_DEPTH = 2;
const MAX_KEYS = 300;

type Variables = [string, unknown][];
export type CallLists = [mock: string, argumentLists: unknown[][]][];

interface Mock {
  mock: { calls: unknown[][]; results: { value: unknown }[] };
}

const isMock = (value: unknown): value is Mock =>
  typeof value === 'function' && read(value, '_isMockFunction') === true;

/** Each mock under the shortest expression that leads to it. */
function mocksIn(variables: Variables): Map<string, Mock> {
  const mocks = new Map<string, Mock>();
  const seen = new Set<unknown>();
  let level = variables;
  for (let depth = 0; depth <= MAX_DEPTH; depth++) {
    level = level.flatMap(([path, value]) => {
      if (!hasProperties(value) || seen.has(value) || isDomNode(value)) return [];
      seen.add(value);
      if (isMock(value)) mocks.set(path, value);
      if (depth === MAX_DEPTH || Array.isArray(value) || ArrayBuffer.isView(value)) return [];
      // A getter may compute anything, but a module's exports are getters too.
      const isSafe = (key: string): boolean =>
        depth === 0 || 'value' in (Object.getOwnPropertyDescriptor(value, key) ?? {});
      return Object.keys(value)
        .slice(0, MAX_KEYS)
        .filter((key) => !/^[_$]|^mock/.test(key) && isSafe(key))
        .map((key): [string, unknown] => [path + accessorOf(key), read(value, key)]);
    });
  }
  return mocks;
}

/** The calls that mocks get from now on. A mock that is never cleared holds those of earlier jobs. */
export class MockCalls {
  readonly #outside: () => Variables;
  readonly #earlier: Map<Mock, number>;
  #mocks: [string, Mock][] = [];

  constructor(outside: () => Variables) {
    this.#outside = outside;
    this.#earlier = new Map([...mocksIn(outside())].map(([, it]) => [it, it.mock.calls.length]));
  }

  since(locals: Variables): CallLists {
    this.#mocks = [...mocksIn([...locals, ...this.#outside()])];
    return this.#mocks.map(([path, it]) => [path, it.mock.calls.slice(this.#earlier.get(it))]);
  }

  /** What each mock gave first, without waiting for a promise that is still pending. */
  async answers(copy: (value: unknown) => Data): Promise<Trace['answers']> {
    const answers: Trace['answers'] = {};
    for (const [path, it] of this.#mocks) {
      const result = it.mock.results[this.#earlier.get(it) ?? 0];
      if (!result) continue;
      const value = await Promise.race([result.value, undefined]).catch(() => undefined);
      answers[path] = { value: copy(value), isAsync: types.isPromise(result.value) };
    }
    return answers;
  }
}
