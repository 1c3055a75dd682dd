// Looks for scenarios that tell mutants apart: first the tests as they are, then with one value
// changed, and only then with more.
import { cached, memoized } from '../../../model/memoized.ts';
import { limitsBetween } from '../code/limits.ts';
import type { Cut } from '../scenario/cut.ts';
import type { SuiteTest } from '../scenario/suite.ts';
import { methodOf } from '../scenario/syntax.ts';
import { sitesOf, type Site } from '../vary/sites.ts';
import { around, SuiteValues } from '../vary/values.ts';
import { isContrived, variationsOf, withValue, type Variation } from '../vary/variations.ts';
import { Corpus, REACHES, stringsIn, variedFirst } from './corpus.ts';
import { compare } from './kills.ts';
import type { ScenarioRunner } from './runner.ts';
import { runOriginals, type MutantSearch, type Run } from './runs.ts';
import { shrinkKillers } from './shrink.ts';

const MAX_ROUNDS = 7;
const MUTANTS_AT_ONCE = 40;
const PARENTS_PER_ROUND = 2;
const MAX_VARIATIONS = 90;
const MAX_LIMITS = 6;
/** For one mutant in one round: the scenarios that were made for it, and the others. */
const MAX_COMPARED = { own: 120, others: 20 };
/** A mutant that acts at load takes a run of its own for each test file. */
const MAX_LOADS = 2;
const MAX_KEYS = 8;
const MAX_FIRST_ODDNESS = 1.1;
/** By round. A value that was made for another mutant may kill this one, and yet not be its limit. */
const GOOD_ENOUGH = [100, 210];
/** So many scenarios are tried with a mutant before it is known that more are needed. */
const FIRST_COMPARED = 5;

type Planned = Variation & { parent: Run; search: MutantSearch };
type Pair = [Run, MutantSearch];

const actsAtLoad = ([run, { target }]: Pair): boolean => run.actsAtLoad(target.mutant);

const outcomeOf = ({ seen }: Run): string =>
  JSON.stringify({ ...seen, variables: undefined }, (_, it: unknown) =>
    it instanceof Map ? [...it] : it,
  );

/** The sites of a run, by the properties that its objects could have besides. */
const sitesByKeys = cached(({ scenario, trace, base }: Run) =>
  memoized((keys) => {
    const fixtures = { ...base?.trace.fixtures, ...trace.fixtures };
    return sitesOf(scenario, { ...trace, fixtures }, keys ? keys.split(' ') : []);
  }),
);

const sitesFor = (run: Run, { words }: MutantSearch): Site[] =>
  sitesByKeys(run)(words.keys.slice(0, MAX_KEYS).toSorted().join(' '));

export class Explorer {
  readonly #searches: MutantSearch[];
  readonly #runner: ScenarioRunner;
  readonly #corpus = new Corpus();
  readonly #suiteValues = new SuiteValues();
  /** Each variation so far, with its run if that made sense. */
  readonly #made = new Map<string, Run | undefined>();
  readonly #expanded = memoized<Run[], MutantSearch>(() => []);

  constructor(searches: MutantSearch[], runner: ScenarioRunner) {
    this.#searches = searches;
    this.#runner = runner;
  }

  async run(cuts: Cut[], onStep: () => void): Promise<void> {
    await this.#runFirst(cuts);
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const isOpen = ({ isExhausted, killers: [best] }: MutantSearch): boolean =>
        !isExhausted && (!best || best.cost > (GOOD_ENOUGH[round] ?? Infinity));
      for (const waiting = [...this.#searches]; waiting.length > 0; onStep()) {
        if (!this.#runner.hasTime) return;
        const some: MutantSearch[] = [];
        while (waiting[0] && some.length < MUTANTS_AT_ONCE)
          some.push(...waiting.splice(0, 1).filter(isOpen));
        await this.#vary(some, round);
      }
    }
    if (this.#runner.hasTime) for (const search of this.#searches) search.isExhausted = true;
  }

  async #runFirst(cuts: Cut[]): Promise<void> {
    const pairs = cuts.map(({ whole, lean }) =>
      (lean ? [whole, lean] : [whole]).map((scenario) => ({ scenario })),
    );
    const runs = await runOriginals(this.#runner, pairs.flat(), this.#searches);
    const firstCallers = memoized<Map<string, SuiteTest>, string>(() => new Map());
    for (const pair of pairs) {
      const [whole, lean] = pair.map((it) => runs.get(it));
      const run = lean && (!whole || outcomeOf(lean) === outcomeOf(whole)) ? lean : whole;
      if (!run) continue;
      const { origin, subject, suite } = run.scenario;
      const callers = firstCallers(`${suite.name} ${methodOf(subject)}`);
      for (const [mock, [call]] of run.seen.calls) {
        if (call && !callers.has(mock)) callers.set(mock, origin.test);
        if (callers.get(mock) === origin.test) run.firstCalled.add(mock);
      }
      this.#suiteValues.learn(sitesByKeys(run)(''));
      this.#corpus.add(run, true);
    }
    await this.#compare(this.#searches.map((it) => this.#suspectsOf(it, this.#corpus.runs, [])));
    for (const search of this.#searches) search.nearest ??= this.#corpus.nearestTo(search)[0];
  }

  /** Takes each mutant's pairs, the likeliest first. Those that could not improve on a kill are not run. */
  async #compare(lists: Pair[][]): Promise<void> {
    const isFirst = (pair: Pair, position: number): boolean =>
      position < FIRST_COMPARED || actsAtLoad(pair);
    await compare(
      this.#runner,
      lists.flatMap((pairs) => pairs.filter(isFirst)),
    );
    const mayImprove = ([run, { killers }]: Pair): boolean =>
      run.scenario.cost + 20 < (killers[0]?.cost ?? Infinity);
    await compare(this.#runner, lists.flat().filter(mayImprove));
  }

  #mayShow(run: Run, search: MutantSearch): boolean {
    const { target, words } = search;
    const isUsed = (): boolean =>
      run.actsAtLoad(target.mutant) && this.#corpus.nearnessTo(search)(run) >= REACHES;
    return (
      !run.mutated.has(search) &&
      (run.infected.has(target.mutant.index) || isUsed()) &&
      (!words.pattern || stringsIn(run).some(words.pattern.differsOn))
    );
  }

  /** Shares the best killers, since one test may do for several mutants, and readies them. */
  async finish(): Promise<void> {
    const best = [...new Set(this.#searches.flatMap(({ killers }) => killers[0]?.run ?? []))];
    const killed = this.#searches.filter(({ killers }) => killers[0]);
    await compare(
      this.#runner,
      killed.flatMap((it) => this.#suspectsOf(it, [], best, Infinity)),
    );
    await shrinkKillers(this.#runner, killed);
    for (const { run } of killed.flatMap(({ killers }) => killers))
      run.neighbour ??= this.#corpus.mostLike(run)?.scenario;
  }

  /** The runs that cost less than `limit`, and in which the mutant may show. */
  #suspectsOf(
    search: MutantSearch,
    others: Run[],
    own: Run[],
    limit = search.killers[0]?.cost,
  ): Pair[] {
    const isSuspect = (run: Run): boolean =>
      run.scenario.cost < (limit ?? Infinity) && this.#mayShow(run, search);
    const choose = (runs: Run[], count: number): Run[] =>
      variedFirst(
        runs.filter(isSuspect).toSorted((a, b) => a.scenario.cost - b.scenario.cost),
      ).slice(0, count);
    const chosen = [
      ...new Set([...choose(own, MAX_COMPARED.own), ...choose(others, MAX_COMPARED.others)]),
    ];
    const ofChosen = chosen.map(({ scenario }) => scenario.suite);
    const loads = [...new Set([own[0]?.scenario.suite, ...search.suites, ...ofChosen])]
      .filter((suite) => suite && ofChosen.includes(suite))
      .slice(0, MAX_LOADS);
    return chosen
      .map((run): Pair => [run, search])
      .filter((pair) => !actsAtLoad(pair) || loads.includes(pair[0].scenario.suite));
  }

  #plan(search: MutantSearch, round: number): Planned[] {
    const { words } = search;
    const [expanded, nearnessOf] = [this.#expanded(search), this.#corpus.nearnessTo(search)];
    const nearest = this.#corpus.nearestTo(search);
    search.isReached ||= nearest.some((it) => nearnessOf(it) >= REACHES);
    const parents = variedFirst(
      nearest.filter((it) => !expanded.includes(it)),
      expanded,
    ).slice(0, PARENTS_PER_ROUND);
    // The first round tries only the likeliest values, so its parents come up again.
    if (round > 0 || words.pattern) expanded.push(...parents);
    const planned = parents.flatMap((parent): Planned[] => {
      const { scenario, trace, seen } = parent;
      return variationsOf(scenario, {
        words,
        trace,
        isReached: round < 2 && nearnessOf(parent) >= REACHES,
        ending: seen.ending,
        comparisons: trace.comparisons,
        sites: sitesFor(parent, search),
        suiteValues: this.#suiteValues,
      })
        .filter(({ change, moved }) => round > 0 || moved || change.oddness <= MAX_FIRST_ODDNESS)
        .slice(0, MAX_VARIATIONS)
        .map((it) => ({ ...it, parent, search }));
    });
    // Changes that bring no test nearer in several rounds will not do so in further ones.
    const isFar = !nearest[0] || (round >= 3 && nearnessOf(nearest[0]) < 0.5);
    search.isExhausted = isFar || parents.length === 0;
    return planned;
  }

  /** Runs the variations that are new. The others give their earlier run. */
  async #runPlanned(planned: Planned[]): Promise<[Planned, Run][]> {
    const keyOf = ({ parent: { scenario }, text }: Planned): string =>
      `${scenario.suite.name} ${scenario.origin.test.scope.id} ${text}`;
    const costOf = ({ parent, change }: Planned): number =>
      parent.scenario.changes.length + change.oddness / 4;
    const unknown = planned
      .toSorted((a, b) => costOf(a) - costOf(b))
      .flatMap((own) => {
        const scenario =
          !this.#made.has(keyOf(own)) && own.parent.scenario.changed(own.text, own.change);
        if (!scenario || isContrived(scenario)) return [];
        this.#made.set(keyOf(own), undefined);
        own.search.counts.inputs++;
        return { ...own, scenario };
      });
    const runs = await runOriginals(this.#runner, unknown, this.#searches);
    for (const [own, run] of runs) {
      this.#made.set(keyOf(own), run);
      this.#corpus.add(run, own.change.oddness === 0);
    }
    return planned.flatMap((it) => {
      const run = this.#made.get(keyOf(it));
      return run ? [[it, run]] : [];
    });
  }

  /** For a value that was moved, the values that put a comparison near the mutant on its limit. */
  #solve([{ moved, parent, search }, { trace }]: [Planned, Run]): Planned[] {
    if (!moved) return [];
    const nearnessOf = (index: number): number => search.words.nearbyMutants.get(index) ?? 0;
    const { site, measure, amount } = moved;
    // A longer text or list changes much besides, so the code must compare the length itself.
    const comparisons = parent.trace.comparisons.filter(
      ({ left, right }) => !measure.unit || [left, right].includes(measure.amount),
    );
    return limitsBetween(
      { amount: measure.amount, comparisons },
      { amount, comparisons: trace.comparisons },
    )
      .toSorted((a, b) => nearnessOf(b.mutant) - nearnessOf(a.mutant))
      .slice(0, MAX_LIMITS)
      .flatMap((limit) =>
        around(measure, limit.amount).map((it) => ({
          ...it,
          limitOf: limit.mutant,
          isTargeted: true,
        })),
      )
      .map((candidate) => ({ ...withValue(site, candidate), parent, search }));
  }

  async #vary(some: MutantSearch[], round: number): Promise<void> {
    const varied = await this.#runPlanned(some.flatMap((it) => this.#plan(it, round)));
    const runs = [...varied, ...(await this.#runPlanned(varied.flatMap((it) => this.#solve(it))))];
    const all = [...new Set([...runs.map(([, run]) => run), ...this.#corpus.runs])];
    const ownRuns = (search: MutantSearch): Run[] =>
      runs.flatMap(([planned, run]) => (planned.search === search ? run : []));
    await this.#compare(some.map((it) => this.#suspectsOf(it, all, ownRuns(it))));
  }
}
