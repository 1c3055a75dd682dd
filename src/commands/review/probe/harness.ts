// Runs the overlay of a test file with no test runner: just enough of `test` and its hooks.
import { createRequire } from 'node:module';
import { format } from 'node:util';
import { createJiti } from 'jiti';
import { isDependencyPath } from '../../../model/paths.ts';
import type { AnyFunction } from '../../../worker/patch.ts';
import { Probe } from './probe.ts';
import { HARNESS, type Experiment, type Trace } from './protocol.ts';

const TEST_MILLISECONDS = 2000;
const HOOKS = ['beforeAll', 'afterAll', 'beforeEach', 'afterEach'] as const;
const RUNNER_MODULES = ['vitest', '@jest/globals', 'node:test', 'mocha'];

type Suite = Record<(typeof HOOKS)[number], AnyFunction[]> & {
  name: string;
  children: (Suite | { name: string; body: AnyFunction })[];
};

const suiteNamed = (name: string): Suite => ({
  name,
  children: [],
  beforeAll: [],
  afterAll: [],
  beforeEach: [],
  afterEach: [],
});

function rowsOf([table, ...cells]: unknown[]): unknown[] {
  const { raw } = table as TemplateStringsArray;
  if (!raw) return table as unknown[];
  const columns = raw[0]!.split('|').map((name) => name.trim());
  return Array.from({ length: cells.length / columns.length }, (_, row) =>
    Object.fromEntries(columns.map((name, column) => [name, cells[row * columns.length + column]])),
  );
}

/** `test` or `describe`, with the modifiers that can follow it. */
function declarer(add: (name: string, body: AnyFunction) => void): AnyFunction {
  const declare: AnyFunction = (name, ...rest: unknown[]) => {
    const body = rest.find((part) => typeof part === 'function');
    if (body) add(format(name), body as AnyFunction);
  };
  const inTable =
    (spreads: boolean) =>
    (...table: unknown[]): AnyFunction =>
    (name, ...rest: unknown[]) => {
      const body = rest.find((part) => typeof part === 'function') as AnyFunction;
      for (const row of rowsOf(table))
        declare(name, () => (spreads && Array.isArray(row) ? body(...row) : body(row, {})));
    };
  const nothing: AnyFunction = new Proxy(() => nothing, { get: () => nothing });
  return Object.assign(declare, {
    each: inTable(true),
    for: inTable(false),
    only: declare,
    concurrent: declare,
    sequential: declare,
    skipIf: (condition: unknown) => (condition ? nothing : declare),
    runIf: (condition: unknown) => (condition ? declare : nothing),
    ...Object.fromEntries(['skip', 'todo', 'fails', 'failing'].map((name) => [name, nothing])),
  });
}

/** A body that fails or hangs just leaves a shorter trace. */
async function attempt(body: AnyFunction, context: object): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise((resolve) => (timer = setTimeout(resolve, TEST_MILLISECONDS)));
  await Promise.race([(async () => body(context))(), late]).catch(() => {});
  clearTimeout(timer);
}

export class Harness {
  /** What a test file imports from its runner, or finds as globals. */
  readonly api: Record<string, unknown>;
  probe: Probe | undefined;
  readonly #cache: string | false;
  #loaded: { file: string; top: Suite } | undefined;
  #suite = suiteNamed('');
  #current: string | undefined;

  /** `cache` is a folder for transformed files. */
  constructor(cache: string | false) {
    this.#cache = cache;
    const test = declarer((name, body) => this.#suite.children.push({ name, body }));
    const describe = declarer((name, body) => {
      const outer = this.#suite;
      outer.children.push((this.#suite = suiteNamed(name)));
      body();
      this.#suite = outer;
    });
    const hooks = HOOKS.map((name) => [name, (hook: AnyFunction) => this.#suite[name].push(hook)]);
    // The overlay records each assertion itself.
    const expect = Object.assign(() => {}, {
      assertions() {},
      hasAssertions() {},
    });
    this.api = { test, it: test, describe, suite: describe, expect, ...Object.fromEntries(hooks) };
    Object.defineProperty(globalThis, HARNESS, { value: this, configurable: true });
  }

  async run(file: string, experiment: Experiment): Promise<Trace> {
    this.probe = new Probe(experiment, () => this.#current);
    try {
      if (experiment.reloads || this.#loaded?.file !== file) this.#load(file);
    } catch {
      this.#loaded = undefined;
      return { tests: {}, reached: {}, isUnloaded: true };
    }
    await this.#runSuite([this.#loaded!.top], experiment.only, new Map());
    return this.probe.trace;
  }

  #load(file: string): void {
    const { cache } = createRequire(file);
    for (const name of Object.keys(cache)) if (!isDependencyPath(name)) delete cache[name];
    this.#loaded = { file, top: (this.#suite = suiteNamed('')) };
    const runner = Object.assign(declarer(this.api['test'] as AnyFunction), this.api);
    createJiti(file, {
      fsCache: this.#cache,
      tsconfigPaths: true,
      virtualModules: Object.fromEntries(RUNNER_MODULES.map((name) => [name, runner])),
    })(file);
  }

  async #runSuite(chain: Suite[], only: string | undefined, seen: Map<string, number>) {
    const suite = chain.at(-1)!;
    const runAll = async (bodies: AnyFunction[]): Promise<void> => {
      for (const body of bodies) await attempt(body, this.api);
    };
    await runAll(suite.beforeAll);
    for (const child of suite.children) {
      if ('children' in child) {
        await this.#runSuite([...chain, child], only, seen);
        continue;
      }
      const name = [...chain.slice(1), child].map((each) => each.name).join(' > ');
      const key = `${name} [#${seen.set(name, (seen.get(name) ?? 0) + 1).get(name)}]`;
      if (only !== undefined && key !== only) continue;
      this.#current = key;
      await runAll([
        ...chain.flatMap(({ beforeEach }) => beforeEach),
        child.body,
        ...chain.flatMap(({ afterEach }) => afterEach).toReversed(),
      ]);
      this.#current = undefined;
    }
    await runAll(suite.afterAll);
  }
}
