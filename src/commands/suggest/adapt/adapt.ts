// Proposals that start from the project's own tests: an assertion that one lacks, or a copy of one
// with a value changed.
import { memoized } from '../../../model/memoized.ts';
import type { RunResult } from '../../../model/result.ts';
import type { InstrumentedFile } from '../../../mutate/instrument.ts';
import type { Proposal } from '../../../store/suggestions.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import type { Catalog } from '../inputs/catalog.ts';
import { Random } from '../inputs/random.ts';
import { Neighbourhood } from '../inputs/vocabulary.ts';
import type { Prover } from '../prove/prover.ts';
import type { Target } from '../targets.ts';
import type { Draft } from '../write/drafts.ts';
import { Bench } from './bench.ts';
import { Drafter } from './drafts.ts';
import { examplesFor } from './examples.ts';
import { Explorer } from './explore.ts';
import { conditionFinder, type Condition } from './limits.ts';
import { suiteFinder } from './nearest.ts';
import { shrink } from './shrink.ts';
import { standInOf } from './stand-in.ts';
import { compare, type Aim, type Run } from './trials.ts';

/** How often the mutants of drafts that fail a proof get other ones. */
const MAX_ATTEMPTS = 3;

export class Adapter {
  readonly aims: Aim[];
  /** Why a draft for a mutant was not proven. */
  readonly failures = new Map<Target, string>();
  /** Why the tests that are nearest to a mutant could not be run, if so. */
  readonly breakdowns = new Map<Target, string>();
  readonly conditionOf: (mutant: number) => Condition | undefined;
  readonly #workspace: Workspace;
  readonly #catalog: Catalog;
  readonly #random: Random;

  static async of(
    workspace: Workspace,
    result: RunResult,
    targets: Target[],
    catalog: Catalog,
    seed: number,
  ): Promise<Adapter> {
    const suitesOf = suiteFinder(result, (await workspace.open()).runner);
    const random = new Random(seed);
    const neighbourhoodOf = memoized((source: InstrumentedFile) => new Neighbourhood(source));
    const aims = targets.map((target): Aim => {
      const words = neighbourhoodOf(target.source).vocabularyOf(target.mutant, random);
      return {
        target,
        words,
        suites: suitesOf(target),
        killers: [],
        inputs: 0,
        reached: 0,
        compared: 0,
        isExhausted: false,
      };
    });
    return new Adapter(workspace, aims, catalog, random);
  }

  private constructor(workspace: Workspace, aims: Aim[], catalog: Catalog, random: Random) {
    this.aims = aims;
    this.conditionOf = conditionFinder(workspace.scope!.sources);
    this.#workspace = workspace;
    this.#catalog = catalog;
    this.#random = random;
  }

  /** Finds killers until a deadline, and makes them small. Resolves to the time that was left. */
  async explore(deadline: number, softDeadline: number, onStep: () => void): Promise<number> {
    const { aims } = this;
    const suites = new Set(aims.flatMap((aim) => aim.suites));
    for (const aim of aims) aim.isExhausted = aim.suites.length === 0;
    if (suites.size === 0) return deadline - performance.now();
    const standIns = new Map([...suites].map((suite) => [suite.file.path, standInOf(suite)]));
    return this.#workspace.withOverlays(standIns, async (pool) => {
      const methods = [...new Set(['on', ...aims.flatMap(({ words }) => words.callers)])];
      const bench = new Bench(pool, this.#workspace.root, {
        hidden: [...this.#catalog.hidden],
        methods,
      });
      bench.deadline = deadline;
      await new Explorer(aims, bench, this.#catalog, this.#random, this.conditionOf).run(
        softDeadline,
        onStep,
      );
      const left = deadline - performance.now();
      bench.deadline = Infinity;
      await shrink(bench, aims);
      // A scenario that was made for one mutant may save another's test.
      const killed = aims.filter(({ killers }) => killers[0]);
      const best = [...new Set(killed.map(({ killers }) => killers[0]!.run))];
      const mayKill = (run: Run, { target, killers, words }: Aim): boolean =>
        run.infected.has(target.mutant.index) ||
        (killers[0]!.run !== run &&
          (!words.pattern || run.scenario.text.split(/['"\s]/).some(words.pattern.differsOn)) &&
          run.scenario.suite === killers[0]!.run.scenario.suite &&
          bench.actsAtLoad(target.mutant, run.scenario.suite));
      await compare(
        bench,
        killed.flatMap((aim) =>
          best.filter((run) => mayKill(run, aim)).map((run): [Run, Aim] => [run, aim]),
        ),
      );
      for (const {
        target,
        suites: [suite],
      } of aims)
        if (suite && bench.breakdowns.has(suite))
          this.breakdowns.set(target, bench.breakdowns.get(suite)!);
      return left;
    });
  }

  /** The drafts that have passed all proofs but that of the whole suite. */
  async drafts(prover: Prover, pending: Proposal[]): Promise<Draft[]> {
    const drafter = new Drafter(this.#workspace.root, this.#catalog, this.conditionOf, pending);
    const drafts: Draft[] = [];
    let open = this.aims;
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const drafted = await drafter.draftsOf(examplesFor(open, drafter.formOf));
      const errors = await prover.types.errorsIn(drafted.flatMap(({ spellings }) => spellings));
      const chosen = drafted.map(
        ({ spellings }) => spellings.find((it) => !errors.has(it)) ?? spellings[0]!,
      );
      const rulings = await prover.screen(chosen);
      const killed = new Set<Target>();
      for (const [position, draft] of chosen.entries()) {
        const ruling = rulings.get(draft)!;
        const kills = ruling.failure === undefined ? ruling.kills : [];
        for (const target of kills) killed.add(target);
        for (const target of draft.claims)
          this.failures.set(target, ruling.failure ?? 'It passes with the mutant too');
        drafter.drop(drafted[position]!, errors.has(draft));
        if (kills.length === 0) continue;
        drafts.push(draft);
        drafter.keep(draft);
      }
      open = open.filter(({ target }) => !killed.has(target));
    }
    return drafts;
  }
}
