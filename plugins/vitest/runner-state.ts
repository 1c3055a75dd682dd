// What Vitest and Chai keep at module level. A plain run starts each test file without it.
import type { ExpectStatic } from 'vitest';
import { intercept, type AnyFunction } from '../../src/worker/patch.ts';
import { propertiesOf, type Table } from '../../src/worker/saved.ts';
import type { ImportEffects } from './dependencies.ts';
import { workerState, type Internals } from './internals.ts';

const MATCHERS = Symbol.for('$$jest-matchers-object');
const ASYMMETRIC_MATCHERS = Symbol.for('asymmetric-matchers-object');

type Serializer = { test(value: unknown): boolean; serialize?: AnyFunction; print?: AnyFunction };
type Fixtures = { _registrations?: Map<string, unknown> };

/** The objects on which `action` calls a built-in method: the way to a module's private list. */
function receiversOf<T extends object>(prototype: T, method: keyof T, action: () => void): T[] {
  const original = prototype[method] as AnyFunction;
  const receivers: T[] = [];
  prototype[method] = function (this: T, ...args: unknown[]): unknown {
    receivers[receivers.length] = this;
    return Reflect.apply(original, this, args);
  } as never;
  try {
    action();
  } finally {
    prototype[method] = original as never;
  }
  return receivers;
}

/** Serializers cannot be removed, so these two stand for all that tests add, the latest first. */
function standInsFor(serializers: Serializer[]): Serializer[] {
  const chosenFor = (value: unknown): Serializer | undefined =>
    serializers.findLast((serializer) => serializer.test(value));
  const styleOf = (serializer: Serializer | undefined): string | undefined =>
    serializer && (serializer.serialize ? 'serialize' : 'print');
  return (['serialize', 'print'] as const).map((style) => ({
    test: (value) => styleOf(chosenFor(value)) === style,
    [style]: (value: unknown, ...rest: unknown[]) => chosenFor(value)![style]!(value, ...rest),
  }));
}

export class RunnerState {
  /** What is put back along with the globals: matchers, Chai's config and plugins, and so on. */
  readonly tables: Table[];
  readonly #api: Internals['api'];
  /** With the length that each had at first. */
  readonly #lists: [list: unknown[], length: number][];
  /** Every mock so far, which Vitest 3 and 4 hold on to for `clearAllMocks` and the like. */
  readonly #mocks: Set<unknown> | undefined;
  readonly #mocksOfDependencies = new Set<unknown>();
  /** Vitest 4.1 and later add an entry for each suite, and go through all after each run. */
  readonly #fixtures: Fixtures[] | undefined;
  readonly #provided = structuredClone(workerState().providedContext);
  #hasRun = false;

  constructor({ api }: Internals, effects: ImportEffects) {
    const { chai, expect, vi } = (this.#api = api);
    const { matchers, customEqualityTesters: testers } = Reflect.get(globalThis, MATCHERS) as {
      matchers: object;
      customEqualityTesters: unknown[];
    };

    const serializers: Serializer[] = [];
    for (const standIn of standInsFor(serializers)) expect.addSnapshotSerializer(standIn as never);
    const addSerializer = effects.repeated((serializer) => void serializers.push(serializer));
    // A test's own `expect` is a copy of Chai's.
    for (const holder of [expect, chai.expect])
      Object.defineProperty(holder, 'addSnapshotSerializer', { value: addSerializer });
    expect.addEqualityTesters = effects.repeated(expect.addEqualityTesters);

    // Chai applies a plugin only once, and a reload undoes what it did.
    const plugin = (): void => {};
    const plugins = receiversOf(Array.prototype, 'indexOf', () => chai.use(plugin)).filter((list) =>
      list.includes(plugin),
    );
    this.#lists = [testers, serializers, ...plugins].map((list) => [list, list.length]);

    let mock: unknown;
    const sets = receiversOf(Set.prototype, 'add', () => (mock = vi.fn()));
    const mocks = (this.#mocks = sets.find((set) => set.has(mock)));
    if (mocks) {
      for (const earlier of mocks) this.#mocksOfDependencies.add(earlier);
      intercept(mocks, 'add', (add, [made]) => {
        if (effects.isImporting) this.#mocksOfDependencies.add(made);
        return add(made);
      });
    }

    this.#fixtures = receiversOf<Fixtures[]>(Array.prototype, 'push', () =>
      api.TestRunner?.createTaskCollector(() => {}),
    ).find(([first]) => first?._registrations);

    const { prototype } = chai.Assertion;
    const chainable = (Reflect.get(prototype, '__methods') ?? {}) as Record<string, object>;
    this.tables = [
      [expect, expect.not, (expect as ExpectStatic).getState(), vi, api.test, api.describe],
      [matchers, Reflect.get(globalThis, ASYMMETRIC_MATCHERS) as object],
      [chai.config, chai.util, chai.assert, chai.expect, chai.Assertion, prototype],
      [chainable, ...Object.values(chainable), workerState().config],
    ]
      .flat()
      .map((object) => propertiesOf(object));
  }

  /** Comes before the realm's reset, since Vitest puts back globals as the tests found them. */
  reset(): void {
    // Vitest notes which timers there are on first use, which should be after the set-up files.
    if (!this.#hasRun) return void (this.#hasRun = true);
    const { vi } = this.#api;
    vi.useRealTimers();
    vi.restoreAllMocks();
    vi.unstubAllGlobals();
    vi.unstubAllEnvs();
    vi.resetConfig();
    for (const mock of this.#mocks ?? [])
      if (!this.#mocksOfDependencies.has(mock)) this.#mocks!.delete(mock);
    vi.clearAllMocks();
    for (const [list, length] of this.#lists) list.length = length;
    const toCleanUp = this.#fixtures?.filter(({ _registrations }) => _registrations?.size) ?? [];
    this.#fixtures?.splice(0, Infinity, ...toCleanUp);
    workerState().providedContext = structuredClone(this.#provided);
    workerState().resolvingModules?.clear();
  }
}
