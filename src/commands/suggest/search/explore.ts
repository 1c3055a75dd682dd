// Looks for scenarios that tell mutants apart: first the tests as they are, then with one value
// changed, and only then with more.
import { cached, memoized } from '../../../model/memoized.ts';
import { limitsBetween, type ConditionFinder } from '../code/limits.ts';
import type { Cut } from '../scenario/cut.ts';
import type { Random } from '../vary/random.ts';
import { sitesOf, type Site } from '../vary/sites.ts';
import { around, SuiteValues } from '../vary/values.ts';
import { isContrived, variationsOf, withValue, type Variation } from '../vary/variations.ts';
import { scrambled } from '../vary/words.ts';
import { Corpus, pathTakenBy, REACHES, stringsIn, variedFirst } from './corpus.ts';
import type { ScenarioRunner } from './runner.ts';
import { compare, runOriginals, type MutantSearch, type Run } from './runs.ts';

const MAX_CHANGES = 3;
const ROUNDS = { all: 9, beforeScrambling: 2 };
const MUTANTS_AT_ONCE = 40;
const PARENTS_PER_ROUND = 2;
const MAX_VARIATIONS = 90;
const SCRAMBLED = { parents: 12, texts: 100 };
const MAX_LIMITS = 6;
/** For one mutant in one round: the scenarios that were made for it, and the others. */
const MAX_COMPARED = { own: 120, others: 20 };
/** A mutant that acts at load takes a run of its own for each test file. */
const MAX_LOADS = 2;
const MAX_KEYS = 8;
/** The oddness up to which a value is tried in the first round, and as a further change. */
const MAX_ODDNESS = { firstRound: 1, furtherChange: 2 };
/** A killer that costs more is worth another round. */
const GOOD_ENOUGH = 210;
/** So many scenarios are tried with a mutant before it is known that more are needed. */
const FIRST_COMPARED = 5;

type Planned = Variation & { parent: Run; search: MutantSearch };
type Pair = [Run, MutantSearch];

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
  readonly #random: Random;
  readonly #conditionOf: ConditionFinder;
  readonly #corpus: Corpus;
  readonly #suiteValues = new SuiteValues();
  /** Each variation so far, with its run if that made sense. */
  readonly #made = new Map<string, Run | undefined>();
  readonly #expanded = memoized<Run[], MutantSearch>(() => []);
  /** By slot, the paths that its strings have led to. Several show that the code parses them. */
  readonly #pathsOfSlot = memoized(() => new Set<string>());

  constructor(
    searches: MutantSearch[],
    runner: ScenarioRunner,
    random: Random,
    conditionOf: ConditionFinder,
  ) {
    this.#searches = searches;
    this.#runner = runner;
    this.#random = random;
    this.#conditionOf = conditionOf;
    this.#corpus = new Corpus(runner);
  }

  async run(cuts: Cut[], onStep: () => void): Promise<void> {
    await this.#runFirst(cuts);
    const hadAnotherRound = new Set<MutantSearch>();
    for (let round = 0; round < ROUNDS.all; round++) {
      const isOpen = (search: MutantSearch): boolean => {
        const [best] = search.killers;
        if (search.isExhausted || !best) return !search.isExhausted;
        // A value that was made for another mutant may kill this one, and yet not be its limit.
        if (round === 0) return !best.run.scenario.isAsWritten && !search.words.pattern;
        return best.cost > GOOD_ENOUGH && !hadAnotherRound.has(search);
      };
      for (const waiting = [...this.#searches]; waiting.length > 0; onStep()) {
        if (!this.#runner.hasTime) return;
        const some: MutantSearch[] = [];
        while (waiting[0] && some.length < MUTANTS_AT_ONCE)
          some.push(...waiting.splice(0, 1).filter(isOpen));
        for (const search of some) if (search.killers[0] && round > 0) hadAnotherRound.add(search);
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
    for (const pair of pairs) {
      const [whole, lean] = pair.map((it) => runs.get(it));
      const run = lean && (!whole || outcomeOf(lean) === outcomeOf(whole)) ? lean : whole;
      if (!run) continue;
      this.#suiteValues.learn(sitesByKeys(run)(''));
      this.#corpus.add(run, true);
    }
    await this.#compare(this.#searches.map((it) => this.#suspectsOf(it, this.#corpus.runs, [])));
    for (const search of this.#searches) search.nearest ??= this.#corpus.nearestTo(search)[0];
  }

  #actsAtLoad([run, { target }]: Pair): boolean {
    return this.#runner.actsAtLoad(target.mutant, run.scenario.suite);
  }

  /** Takes each mutant's pairs, the likeliest first. Those that could not improve on a kill are not run. */
  async #compare(lists: Pair[][]): Promise<void> {
    const isFirst = (pair: Pair, position: number): boolean =>
      position < FIRST_COMPARED || this.#actsAtLoad(pair);
    await compare(
      this.#runner,
      lists.flatMap((pairs) => pairs.filter(isFirst)),
    );
    const mayImprove = ([run, { killers }]: Pair): boolean =>
      run.scenario.cost + 20 < (killers[0]?.cost ?? Infinity);
    await compare(this.#runner, lists.flat().filter(mayImprove));
  }

  /** The runs in which the mutant may show, and with which it has not been tried. */
  #suspectsOf(search: MutantSearch, others: Run[], own: Run[]): Pair[] {
    const { target, words, killers, suites } = search;
    const isSuspect = (run: Run): boolean =>
      !run.mutated.has(search) &&
      run.scenario.cost < (killers[0]?.cost ?? Infinity) &&
      (run.infected.has(target.mutant.index) ||
        (this.#actsAtLoad([run, search]) && this.#corpus.nearnessTo(search)(run) >= REACHES)) &&
      (!words.pattern || stringsIn(run).some(words.pattern.differsOn));
    const choose = (runs: Run[], count: number): Run[] =>
      variedFirst(
        runs.filter(isSuspect).toSorted((a, b) => a.scenario.cost - b.scenario.cost),
      ).slice(0, count);
    const chosen = [
      ...new Set([...choose(own, MAX_COMPARED.own), ...choose(others, MAX_COMPARED.others)]),
    ];
    const ofChosen = chosen.map(({ scenario }) => scenario.suite);
    const loads = [...new Set([own[0]?.scenario.suite, ...suites, ...ofChosen])]
      .filter((suite) => suite && ofChosen.includes(suite))
      .slice(0, MAX_LOADS);
    return chosen
      .map((run): Pair => [run, search])
      .filter((pair) => !this.#actsAtLoad(pair) || loads.includes(pair[0].scenario.suite));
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
      const further = scenario.changes[0] ? MAX_ODDNESS.furtherChange : Infinity;
      const maxOddness = round === 0 ? MAX_ODDNESS.firstRound : further;
      return variationsOf(scenario, {
        words,
        trace,
        isReached: round < 2 && nearnessOf(parent) >= REACHES,
        ending: seen.ending,
        comparisons: trace.comparisons,
        sites: sitesFor(parent, search),
        suiteValues: this.#suiteValues,
      })
        .filter(({ change, moved }) => moved || change.oddness <= maxOddness)
        .slice(0, MAX_VARIATIONS)
        .map((it) => ({ ...it, parent, search }));
    });
    if (round >= ROUNDS.beforeScrambling) planned.push(...this.#scrambleTexts(search, nearest));
    // Changes that bring no test nearer in several rounds will not do so in further ones.
    search.isExhausted =
      !nearest[0] ||
      (planned.length === 0 && round >= ROUNDS.beforeScrambling) ||
      (round >= 3 && nearnessOf(nearest[0]) < 0.5);
    return planned;
  }

  /** Where the code parses a string, its words are changed for others of the suite and the code. */
  #scrambleTexts(search: MutantSearch, nearest: Run[]): Planned[] {
    const choices = nearest
      .slice(0, SCRAMBLED.parents)
      .flatMap((parent) =>
        sitesFor(parent, search).flatMap((site) =>
          site.value?.type === 'StringLiteral' && this.#pathsOfSlot(site.slot).size > 2
            ? { parent, site, own: site.value.value, known: this.#suiteValues.strings(site.slot) }
            : [],
        ),
      );
    const all = choices[0] ? this.#suiteValues.strings() : [];
    return Array.from({ length: choices[0] ? SCRAMBLED.texts : 0 }, () => {
      const { parent, site, own, known } = this.#random.pickEarly(choices);
      const text = JSON.stringify(scrambled(own, [known, all, search.words.strings], this.#random));
      return { ...withValue(site, { text, oddness: 2.5 }), parent, search };
    });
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
        if (!scenario || scenario.changes.length > MAX_CHANGES || isContrived(scenario)) return [];
        this.#made.set(keyOf(own), undefined);
        own.search.counts.inputs++;
        return { ...own, scenario };
      });
    const runs = await runOriginals(this.#runner, unknown, this.#searches);
    for (const [own, run] of runs) {
      this.#made.set(keyOf(own), run);
      if (own.slot) this.#pathsOfSlot(own.slot).add(pathTakenBy(run));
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
    const { file, functionName, location } = search.target.mutant;
    const distanceTo = (index: number): number => {
      const { mutant } = this.#conditionOf(index) ?? {};
      if (mutant?.file !== file) return functionName ? Infinity : 2000;
      const lines = Math.abs(mutant.location.start.line - location.start.line);
      return lines + (mutant.functionName === functionName ? 0 : 1000);
    };
    const { site, measure, amount } = moved;
    return limitsBetween(
      { amount: measure.amount, comparisons: parent.trace.comparisons },
      { amount, comparisons: trace.comparisons },
    )
      .filter(({ mutant }) => distanceTo(mutant) < Infinity)
      .toSorted((a, b) => distanceTo(a.mutant) - distanceTo(b.mutant))
      .slice(0, MAX_LIMITS)
      .flatMap((limit) => around(measure, limit.amount))
      .map((candidate) => ({ ...withValue(site, candidate), parent, search }));
  }

  async #vary(some: MutantSearch[], round: number): Promise<void> {
    const varied = await this.#runPlanned(some.flatMap((it) => this.#plan(it, round)));
    const runs = [...varied, ...(await this.#runPlanned(varied.flatMap((it) => this.#solve(it))))];
    const all = [...new Set([...runs.map(([, run]) => run), ...this.#corpus.runs])];
    const lists = this.#searches.map((search) => {
      const { killers, isExhausted, suites, target } = search;
      const own = runs.flatMap(([planned, run]) => (planned.search === search ? run : []));
      if (some.includes(search)) return this.#suspectsOf(search, all, own);
      const isCostly = suites.some((it) => this.#runner.actsAtLoad(target.mutant, it));
      return killers[0] || isExhausted || isCostly
        ? []
        : this.#suspectsOf(search, this.#corpus.runs, []);
    });
    await this.#compare(lists);
  }
}
