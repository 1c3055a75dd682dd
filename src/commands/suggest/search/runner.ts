// The main process's end of running scenarios in workers.
import path from 'node:path';
import type { Import } from '../../../analysis/imports.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import type { PlacedMutant } from '../../../model/mutant.ts';
import type { Experiments } from '../../../workspace/experiments.ts';
import { compile } from '../scenario/compile.ts';
import type { Scenario } from '../scenario/scenario.ts';
import type { Suite } from '../scenario/suite.ts';
import { isDate } from '../scenario/syntax.ts';
import type { Batch, Job, JobResult, OwnWords } from '../worker/protocol.ts';
import { moved } from '../write/imports.ts';
import { isFromRunner } from '../write/style.ts';

const TASK = new URL('../worker/run-scenarios.js', import.meta.url).href;
/** A runner keeps every mock until its file is loaded again, and resetting them all gets ever slower. */
const MAX_JOBS = { plain: 1500, withMocks: 60 };
/** Past a batch's own time, only what fuel cannot stop takes this long. */
const GRACE_MILLISECONDS = 60_000;

export interface Order extends Pick<Job, 'known' | 'patience'> {
  scenario: Scenario;
  on: 'original' | 'elsewhere' | PlacedMutant;
}

/** What a new file's tests import, as the file that stands in for it must name it. */
function importsToLoad({ isNew, imports, name, host }: Suite, root: string): Import[] {
  const [from, to] = [path.dirname(path.join(root, name)), path.dirname(host.path)];
  const own = isNew ? imports.filter((it) => !isFromRunner(it)) : [];
  return own.map((it) => ({ ...it, specifier: moved(it.specifier, from, to) }));
}

export class ScenarioRunner {
  /** Why a file's stand-in did not run, if it did not. */
  readonly breakdowns = new Map<Suite, string>();
  /** Jobs that would start later are not run. */
  deadline = Infinity;
  readonly #experiments: Experiments;
  readonly #root: string;
  readonly #own: OwnWords;
  readonly #atLoad = new Map<Suite, Set<number>>();

  constructor(experiments: Experiments, root: string, own: OwnWords) {
    this.#experiments = experiments;
    this.#root = root;
    this.#own = own;
  }

  get hasTime(): boolean {
    return performance.now() < this.deadline;
  }

  /** Whether a mutant must be on while a file loads, which takes a run of its own. */
  actsAtLoad(mutant: PlacedMutant, suite: Suite): boolean {
    return mutant.isEdit === true || this.#atLoad.get(suite)?.has(mutant.index) === true;
  }

  /** An order has no result if the time ran out, or if its batch ended the worker. */
  async run<Own extends Order>(orders: Own[]): Promise<[Own, JobResult][]> {
    const loadedWith = ({ on, scenario }: Order): PlacedMutant | undefined =>
      typeof on !== 'string' && this.actsAtLoad(on, scenario.suite) ? on : undefined;
    const batches: Promise<[Own, JobResult][]>[] = [];
    for (const [suite, own] of groupedBy(orders, ({ scenario }) => scenario.suite))
      for (const [mutant, list] of groupedBy(own, loadedWith))
        for (const size = MAX_JOBS[suite.usesMocks ? 'withMocks' : 'plain']; list.length > 0;)
          batches.push(this.#runBatch(suite, list.splice(0, size), mutant));
    return (await Promise.all(batches)).flat();
  }

  async #runBatch<Own extends Order>(
    suite: Suite,
    orders: Own[],
    mutant: PlacedMutant | undefined,
  ): Promise<[Own, JobResult][]> {
    const scenarios = [...new Set(orders.map(({ scenario }) => scenario))];
    const milliseconds = Math.min(this.deadline - performance.now(), 10 * GRACE_MILLISECONDS);
    const input: Batch = {
      scenarios: scenarios.map(compile),
      jobs: orders.map(({ scenario, on, known, patience }) => ({
        scenario: scenarios.indexOf(scenario),
        on: typeof on === 'string' ? on : on.index,
        known,
        patience,
      })),
      imports: importsToLoad(suite, this.#root),
      own: this.#own,
      readByTests: [...suite.properties],
      hasLocalDates: suite.isNew || suite.module.nodes.some((it) => isDate(it) && it.arguments[1]),
      isPlain: suite.isPlain,
      deadline: performance.timeOrigin + performance.now() + milliseconds,
    };
    const outcome = await this.#experiments.run({
      file: suite.host,
      mutant,
      records: true,
      task: { url: TASK, input },
      limitMilliseconds: milliseconds + GRACE_MILLISECONDS,
      isWanted: () => this.hasTime && !this.breakdowns.has(suite),
    });
    if (outcome?.kind !== 'finished') return [];
    const reply = (outcome.reply ?? []) as (JobResult | null)[];
    if (!this.#atLoad.has(suite)) {
      this.#atLoad.set(suite, new Set(outcome.recording?.reachedOutsideTests));
      const [failure] = outcome.failures;
      if (reply.length === 0 && failure) this.breakdowns.set(suite, failure.error.message);
    }
    return orders.flatMap((order, position) => {
      const result = reply[position];
      return result ? [[order, result]] : [];
    });
  }
}
