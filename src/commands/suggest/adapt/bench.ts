// The host's end of running scenarios in workers.
import path from 'node:path';
import { isRelative } from '../../../analysis/resolve.ts';
import type { Pool } from '../../../execute/pool.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { cached } from '../../../model/memoized.ts';
import type { PlacedMutant } from '../../../model/mutant.ts';
import type { Batch, CompiledScenario, Job, JobResult } from '../worker/observation.ts';
import { RUNNER_MODULE } from '../write/style.ts';
import type { Scenario } from './scenario.ts';
import { chainOf, type Suite, type TestCase } from './suite.ts';

const TASK = new URL('../worker/run-scenarios.js', import.meta.url).href;
/** A runner keeps every mock until its file is loaded again, and resetting them all gets ever slower. */
const MAX_JOBS = { plain: 1500, withMocks: 60 };
/** Past a batch's own time, only what fuel cannot stop takes this long. */
const GRACE_MILLISECONDS = 60_000;

export interface Order extends Omit<Job, 'scenario' | 'on'> {
  scenario: Scenario;
  on: 'original' | 'elsewhere' | PlacedMutant;
}

/** The names that a test can use without naming them, and through which it may see an effect. */
const surroundingsOf = cached(({ suite, scope }: TestCase) => {
  const setUp = chainOf(scope).flatMap((it) =>
    it.setUp.filter(({ type }) => type !== 'ImportDeclaration'),
  );
  const text = setUp.map((it) => suite.textOf(it)).join('\n');
  const mocked = [...text.matchAll(/\.(?:mock|doMock)\(\s*(?:import\()?['"]([^'"]+)/g)].map(
    ([, it]) => it,
  );
  const spied = [...text.matchAll(/\.spyOn\(\s*([\w$]+)/g)].map(([, it]) => it!);
  const all = suite.namesAt(scope);
  const isRunners = (name: string): boolean =>
    suite.imports.some((it) => it.local === name && RUNNER_MODULE.test(it.specifier));
  return {
    all: all.filter((name) => !isRunners(name)),
    fresh: all.filter((name) => suite.valueOf(name, scope)?.isFresh),
    holders: all.filter((name) => {
      const value = suite.valueOf(name, scope)?.node;
      const specifier = suite.imports.find(({ local }) => local === name)?.specifier;
      return (
        spied.includes(name) ||
        (specifier
          ? mocked.includes(specifier)
          : value && /mock|\.fn\b|spyOn|hoisted|make|create/i.test(suite.textOf(value)))
      );
    }),
  };
});

const compiledOf = cached((scenario: Scenario): CompiledScenario => {
  const { origin, outerNames, locals, suite, changes } = scenario;
  const { all, fresh, holders } = surroundingsOf(origin.test);
  const used = all.filter((name) => outerNames.has(name));
  // A library or a namespace holds nothing to assert, but a spy may be on it.
  const isData = (name: string): boolean =>
    !suite.imports.some(
      (it) => it.local === name && (it.imported === '*' || !isRelative(it.specifier)),
    );
  const watched = [...new Set([...used, ...fresh])].filter(
    (it) => isData(it) && !locals.includes(it),
  );
  const spied = scenario.text.includes('.spyOn(') ? used : [];
  return {
    scope: origin.test.scope.id,
    code: scenario.compiled(),
    watched,
    holders: [...new Set([...holders, ...spied])].filter(
      (it) => !locals.includes(it) && !watched.includes(it),
    ),
    isChanged: changes.length > 0,
  };
});

export class Bench {
  /** Why a file's stand-in did not run, if it did not. */
  readonly breakdowns = new Map<Suite, string>();
  /** Jobs that would start later are not run. */
  deadline = Infinity;
  readonly #pool: Pool;
  readonly #root: string;
  readonly #names: Pick<Batch, 'hidden' | 'methods'>;
  readonly #atLoad = new Map<Suite, Set<number>>();

  constructor(pool: Pool, root: string, names: Pick<Batch, 'hidden' | 'methods'>) {
    this.#pool = pool;
    this.#root = root;
    this.#names = names;
  }

  get hasTime(): boolean {
    return performance.now() < this.deadline;
  }

  /** Whether a mutant must be on while a file loads, which takes a run of its own. */
  actsAtLoad(mutant: PlacedMutant, suite: Suite): boolean {
    return mutant.isEdit === true || this.#atLoad.get(suite)?.has(mutant.index) === true;
  }

  /** An order has no result if the time ran out, or if its batch ended the worker. */
  async run<Own extends Order>(orders: Own[]): Promise<Map<Own, JobResult>> {
    const results = new Map<Own, JobResult>();
    const loadedWith = ({ on, scenario }: Order): PlacedMutant | undefined =>
      typeof on !== 'string' && this.actsAtLoad(on, scenario.suite) ? on : undefined;
    const lists = [...groupedBy(orders, ({ scenario }) => scenario.suite).values()].flatMap(
      (own) => [...groupedBy(own, loadedWith).values()],
    );
    const batches = lists.flatMap((list) => {
      const size = /\.(?:fn|spyOn)\(/.test(list[0]!.scenario.suite.source)
        ? MAX_JOBS.withMocks
        : MAX_JOBS.plain;
      return Array.from({ length: Math.ceil(list.length / size) }, (_, at) =>
        list.slice(at * size, (at + 1) * size),
      );
    });
    await Promise.all(
      batches.map(async (batch) => {
        const reply = await this.#runBatch(batch, loadedWith(batch[0]!));
        for (const [position, order] of batch.entries())
          if (reply[position]) results.set(order, reply[position]);
      }),
    );
    // In the order given, so that the number of workers does not change what is found.
    return new Map(
      orders.flatMap((order) => (results.has(order) ? [[order, results.get(order)!]] : [])),
    );
  }

  #runBatch(orders: Order[], loadedWith: PlacedMutant | undefined): Promise<(JobResult | null)[]> {
    const { suite } = orders[0]!.scenario;
    return this.#pool.use([suite.file], async (slot, file) => {
      if (!this.hasTime || this.breakdowns.has(suite)) return [];
      const positions = new Map(
        [...new Set(orders.map(({ scenario }) => scenario))].map((it, at) => [it, at]),
      );
      const milliseconds = Math.min(this.deadline - performance.now(), 10 * GRACE_MILLISECONDS);
      const input: Batch = {
        ...this.#names,
        scenarios: [...positions.keys()].map(compiledOf),
        jobs: orders.map(({ scenario, on, known }) => ({
          scenario: positions.get(scenario)!,
          on: typeof on === 'string' ? on : on.index,
          known,
        })),
        hasLocalDates: /new Date\(\d+,/.test(suite.source),
        isPlain: suite.isPlain,
        milliseconds,
      };
      const mutant = loadedWith && {
        index: loadedWith.index,
        edit: loadedWith.edit,
        isEdit: loadedWith.isEdit,
        path: path.join(this.#root, loadedWith.file),
      };
      // A recorded run goes on after a hook has failed.
      const request = {
        file,
        tier: 'reload',
        mutant,
        record: 'file',
        skipWaits: true,
        skipStacks: true,
        afterMutants: true,
      } as const;
      const outcome = await slot.run(
        { ...request, task: { url: TASK, input } },
        milliseconds + GRACE_MILLISECONDS,
      );
      if (outcome.kind !== 'finished') return [];
      const reply = (outcome.reply ?? []) as (JobResult | null)[];
      if (!this.#atLoad.has(suite)) {
        this.#atLoad.set(suite, new Set(outcome.recording?.reachedOutsideTests));
        if (reply.length === 0 && outcome.failures[0])
          this.breakdowns.set(suite, outcome.failures[0].error.message);
      }
      return reply;
    });
  }
}
