// Looks for scenarios that tell mutants apart: first the project's tests as they are, then with one
// value changed, and only then with more.
import { nodesIn } from '../../../analysis/path.ts';
import { cached } from '../../../model/memoized.ts';
import type { Catalog } from '../inputs/catalog.ts';
import type { Random } from '../inputs/random.ts';
import { Values } from '../inputs/values.ts';
import { varyString } from '../inputs/vary-text.ts';
import { isFailure } from '../worker/differences.ts';
import { encode } from '../worker/observation.ts';
import type { Ending } from '../worker/protocol.ts';
import type { Bench } from './bench.ts';
import { scenariosOf } from './cut.ts';
import { limitsBetween, type Condition } from './limits.ts';
import { sitesOf, type Site } from './sites.ts';
import { compare, runOriginals, type Aim, type Run } from './trials.ts';
import { around, SuiteValues, wordsOf } from './values.ts';
import { isContrived, variationsOf, withValue, type Variation } from './variations.ts';

const MAX_CHANGES = 3;
const ROUNDS = { all: 9, beforeText: 2 };
const AIMS_AT_ONCE = 40;
const PARENTS_PER_ROUND = 2;
const MAX_VARIATIONS = 90;
const TEXT_VARIATIONS = 100;
const MAX_LIMITS = 6;
/** For one mutant in one round: the scenarios that were made for it, and the others. */
const MAX_COMPARED = { own: 120, others: 20 };
/** A mutant that acts at load takes a run of its own for each test file. */
const MAX_LOADS = 2;
const MAX_KEYS = 8;
/** The oddness up to which a value is tried in the first round. */
const LIKELY = 1;
/** A killer that costs more is worth another round. */
const GOOD_ENOUGH = 210;
/** So many scenarios are tried with a mutant before it is known that more are needed. */
const FIRST_COMPARED = 5;

type Planned = Variation & { parent: Run; aim: Aim };

const outcomeOf = ({ seen }: Run): string => encode({ ...seen, variables: new Map() });
const pathOf = cached(
  ({ trace, seen }: Run): string =>
    `${seen.ending} ${trace.probes.map(([probe]) => probe).join()} ${trace.reached.length}`,
);

/** The strings of a scenario, whole and word by word. */
const stringsIn = cached(({ scenario }: Run): string[] =>
  nodesIn(scenario.root).flatMap((it) =>
    it.type === 'StringLiteral' ? [it.value, ...wordsOf(it.value)] : [],
  ),
);

/** The items in their order, but each that is the first of its kind before all the others. */
function variedFirst<Item>(items: Item[], kindOf: (item: Item) => unknown): Item[] {
  const kinds = new Set<unknown>();
  const first = new Set(items.filter((it) => !kinds.has(kindOf(it)) && kinds.add(kindOf(it))));
  return [...first, ...items.filter((it) => !first.has(it))];
}

export class Explorer {
  readonly #aims: Aim[];
  readonly #bench: Bench;
  readonly #catalog: Catalog;
  readonly #random: Random;
  readonly #conditionOf: (mutant: number) => Condition | undefined;
  readonly #suiteValues = new SuiteValues();
  /** The project's own scenarios, and each variation that reached something new. */
  readonly #corpus: Run[] = [];
  readonly #features = new Set<string>();
  readonly #made = new Map<string, Run | undefined>();
  readonly #sites = cached<Run, Map<string, Site[]>>(() => new Map());
  readonly #expanded = new Map<Aim, Run[]>();
  /** The slots whose strings the code takes apart, as other strings there have shown. */
  readonly #parsed = new Map<string, Set<string>>();

  constructor(
    aims: Aim[],
    bench: Bench,
    catalog: Catalog,
    random: Random,
    conditionOf: (mutant: number) => Condition | undefined,
  ) {
    this.#aims = aims;
    this.#bench = bench;
    this.#catalog = catalog;
    this.#random = random;
    this.#conditionOf = conditionOf;
  }

  /** After the first rounds it also stops at `softDeadline`. */
  async run(softDeadline: number, onStep: () => void): Promise<void> {
    await this.#runOwnTests();
    const hadAnotherRound = new Set<Aim>();
    for (let round = 0; round < ROUNDS.all; round++) {
      const isOpen = (aim: Aim): boolean => {
        const [best] = aim.killers;
        if (aim.isExhausted || !best) return !aim.isExhausted;
        // A value that was made for another mutant may kill this one, and yet not be its limit.
        if (round === 0) return best.run.scenario.changes.length > 0 && !aim.words.pattern;
        return best.cost > GOOD_ENOUGH && !hadAnotherRound.has(aim);
      };
      for (const waiting = [...this.#aims]; waiting.length > 0;) {
        onStep();
        if (
          !this.#bench.hasTime ||
          (round >= ROUNDS.beforeText && performance.now() > softDeadline)
        )
          return;
        const some: Aim[] = [];
        while (waiting[0] && some.length < AIMS_AT_ONCE)
          some.push(...waiting.splice(0, 1).filter(isOpen));
        for (const aim of some) if (aim.killers[0] && round > 0) hadAnotherRound.add(aim);
        await this.#vary(some, round);
      }
      for (const aim of this.#aims)
        aim.hasHadTurn = round + 1 >= ROUNDS.beforeText && this.#bench.hasTime;
    }
    if (this.#bench.hasTime) for (const aim of this.#aims) aim.isExhausted = true;
  }

  async #runOwnTests(): Promise<void> {
    const suites = new Set(this.#aims.flatMap((aim) => aim.suites));
    const cuts = [...suites].flatMap(({ tests }) => tests.flatMap(scenariosOf));
    const proposed = cuts.map(({ whole, lean }) =>
      [whole, lean].map((scenario) => scenario && { scenario }),
    );
    const runs = await runOriginals(
      this.#bench,
      proposed.flat().filter((it) => it !== undefined),
    );
    for (const pair of proposed) {
      const [whole, lean] = pair.map((it) => it && runs.get(it));
      const run = lean && (!whole || outcomeOf(lean) === outcomeOf(whole)) ? lean : whole;
      if (!run) continue;
      this.#suiteValues.learn(sitesOf(run.scenario, this.#catalog, run.trace, []));
      this.#isNovel(run);
      this.#corpus.push(run);
    }
    this.#count(this.#corpus);
    await this.#compare(this.#aims.map((aim) => this.#suspectsOf(aim, this.#corpus, [])));
    for (const aim of this.#aims) [aim.nearest] = this.#nearestTo(aim);
  }

  /** Takes each mutant's pairs, the likeliest first. Those that could not improve on a kill are not run. */
  async #compare(lists: [Run, Aim][][]): Promise<void> {
    const takesOneRun = ([run, { target }]: [Run, Aim]): boolean =>
      this.#bench.actsAtLoad(target.mutant, run.scenario.suite);
    await compare(
      this.#bench,
      lists.flatMap((pairs) =>
        pairs.filter((it, position) => position < FIRST_COMPARED || takesOneRun(it)),
      ),
    );
    await compare(
      this.#bench,
      lists.flat().filter(
        ([
          run,
          {
            killers: [best],
          },
        ]) => !best || run.scenario.cost + 20 < best.cost,
      ),
    );
  }

  #count(runs: Run[]): void {
    for (const aim of this.#aims) {
      const { mutant } = aim.target;
      aim.reached += runs.filter(
        ({ reached, scenario }) =>
          reached.has(mutant.index) || this.#bench.actsAtLoad(mutant, scenario.suite),
      ).length;
    }
  }

  #isNovel({ trace, infected, seen }: Run): boolean {
    const before = this.#features.size;
    for (const [probe, count] of trace.probes)
      this.#features.add(`${seen.ending} ${probe} ${Math.min(count, 3)}`);
    for (const mutant of trace.reached)
      this.#features.add(`${seen.ending} ${mutant} ${infected.has(mutant)}`);
    return this.#features.size > before;
  }

  /** From 2 up it reaches the mutant. At zero it has nothing to do with it. */
  readonly #nearnessOf = cached((aim: Aim) =>
    cached((run: Run): number => {
      const {
        target: { mutant, source },
        words,
      } = aim;
      const fits = words.pattern && stringsIn(run).some(words.pattern.matches) ? 1 : 0;
      // The more of a condition's parts are evaluated, the nearer a value is to deciding it.
      const depth =
        words.nearbyMutants.filter((it) => run.reached.has(it)).length /
        (words.nearbyMutants.length || 1);
      if (run.reached.has(mutant.index))
        return 2 + fits + 1.5 * depth + (run.infected.has(mutant.index) ? 0.2 : 0);
      let nearness = 0;
      for (const [probe, own] of words.nearbyProbes)
        if (own > nearness && run.probes.has(probe)) nearness = own;
      if (
        this.#bench.actsAtLoad(mutant, run.scenario.suite) &&
        (nearness > 0 || words.nearbyProbes.size === 0)
      )
        return 2 + fits + nearness + 1.5 * depth;
      const entersFile =
        nearness > 0 || run.trace.probes.some(([probe]) => probe in source.coverageMap.fnMap);
      const canCall = run.trace.receivers.some(({ methods }) =>
        methods.some(([name]) => words.callers.includes(name)),
      );
      return nearness > 0
        ? 0.5 + 0.9 * nearness + 0.5 * depth
        : (entersFile ? 0.1 : 0) + (canCall ? 0.1 : 0);
    }),
  );

  #nearestTo(aim: Aim): Run[] {
    const merits = this.#corpus.flatMap((run) => {
      const nearness = this.#nearnessOf(aim)(run);
      const isOwnFile = run.scenario.suite === aim.suites[0];
      return nearness > 0
        ? {
            run,
            merit:
              400 * nearness -
              run.scenario.cost +
              (isOwnFile ? 30 : 0) -
              (isFailure(run.seen.ending) ? 30 : 0),
          }
        : [];
    });
    return merits.toSorted((a, b) => b.merit - a.merit).map(({ run }) => run);
  }

  /** The runs in which the mutant may show, and with which it has not been tried. */
  #suspectsOf(aim: Aim, others: Run[], own: Run[]): [Run, Aim][] {
    const { mutant } = aim.target;
    const actsAtLoad = (run: Run): boolean => this.#bench.actsAtLoad(mutant, run.scenario.suite);
    const { pattern } = aim.words;
    const limit = aim.killers[0]?.cost ?? Infinity;
    const choose = (runs: Run[], count: number): Run[] => {
      const suspects = runs.filter(
        (run) =>
          !run.mutated.has(aim) &&
          run.scenario.cost < limit &&
          (run.infected.has(mutant.index) ||
            (actsAtLoad(run) && this.#nearnessOf(aim)(run) >= 2)) &&
          (!pattern || stringsIn(run).some(pattern.differsOn)),
      );
      return variedFirst(
        suspects.toSorted((a, b) => a.scenario.cost - b.scenario.cost),
        pathOf,
      ).slice(0, count);
    };
    const chosen = [
      ...new Set([...choose(own, MAX_COMPARED.own), ...choose(others, MAX_COMPARED.others)]),
    ];
    const loads = [
      ...new Set([...aim.suites, ...chosen.map(({ scenario }) => scenario.suite)]),
    ].filter((suite) => chosen.some(({ scenario }) => scenario.suite === suite));
    if (own[0]) loads.unshift(own[0].scenario.suite);
    return chosen
      .filter((run) => !actsAtLoad(run) || loads.slice(0, MAX_LOADS).includes(run.scenario.suite))
      .map((run) => [run, aim]);
  }

  #sitesOf(run: Run, { words }: Aim): Site[] {
    const { scenario, trace, base } = run;
    const keys = words.keys.slice(0, MAX_KEYS).toSorted();
    const known = this.#sites(run);
    const fixtures = new Map([...(base?.trace.fixtures ?? []), ...trace.fixtures]);
    if (!known.has(keys.join()))
      known.set(
        keys.join(),
        sitesOf(scenario, this.#catalog, { fixtures, answers: trace.answers }, keys),
      );
    return known.get(keys.join())!;
  }

  #plan(aim: Aim, round: number): Planned[] {
    const { words } = aim;
    const expanded = this.#expanded.get(aim) ?? [];
    const nearest = this.#nearestTo(aim);
    const done = new Set(expanded.map(pathOf));
    const fresh = variedFirst(
      nearest.filter((it) => !expanded.includes(it)),
      pathOf,
    );
    const parents = [
      ...fresh.filter((it) => !done.has(pathOf(it))),
      ...fresh.filter((it) => done.has(pathOf(it))),
    ].slice(0, PARENTS_PER_ROUND);
    // The first round tries only the likeliest values, so its parents come up again.
    if (round > 0 || words.pattern) this.#expanded.set(aim, [...expanded, ...parents]);
    const planned = parents.flatMap((parent): Planned[] => {
      const { scenario, trace, seen } = parent;
      const isReached = round < 2 && this.#nearnessOf(aim)(parent) >= 2;
      const context = {
        words,
        trace,
        isReached,
        ending: seen.ending as Ending,
        comparisons: trace.comparisons,
        sites: this.#sitesOf(parent, aim),
        catalog: this.#catalog,
        suiteValues: this.#suiteValues,
      };
      const variations = variationsOf(scenario, context).filter(
        ({ change, moved }) =>
          moved || change.oddness <= (round === 0 ? LIKELY : scenario.changes[0] ? 2 : Infinity),
      );
      return variations.slice(0, MAX_VARIATIONS).map((it) => ({ ...it, parent, aim }));
    });
    if (round >= ROUNDS.beforeText) planned.push(...this.#textVariations(aim, nearest));
    // Changes that bring no test nearer in several rounds will not do so in further ones.
    aim.isExhausted =
      (planned.length === 0 && (round >= ROUNDS.beforeText || !nearest[0])) ||
      (round >= 3 && (nearest[0] ? this.#nearnessOf(aim)(nearest[0]) : 0) < 0.5);
    return planned;
  }

  /** Where the code parses a string, its words are changed for others of the suite and the code. */
  #textVariations(aim: Aim, nearest: Run[]): Planned[] {
    const random = this.#random;
    const values = new Values(random, aim.words, this.#catalog);
    const isParsed = ({ slot, value }: Site): boolean =>
      value?.node.type === 'StringLiteral' && (this.#parsed.get(slot)?.size ?? 0) > 2;
    const choices = nearest.slice(0, 12).flatMap((parent) =>
      this.#sitesOf(parent, aim)
        .filter(isParsed)
        .map((site) => ({ parent, site })),
    );
    if (choices.length === 0) return [];
    const all = this.#suiteValues.strings();
    return Array.from({ length: TEXT_VARIATIONS }).flatMap(() => {
      const { parent, site } = random.pickEarly(choices);
      const own = this.#suiteValues.strings(site.slot);
      const borrow = (): string | undefined =>
        random.pick(own[0] && random.chance(0.6) ? own : all);
      let text = (site.value!.node as { value: string }).value;
      const steps = random.pick([1, 1, 1, 2, 2, 3]);
      for (let step = 0; step < steps; step++) text = varyString(text, values, borrow);
      return { ...withValue(site, { text: JSON.stringify(text), oddness: 2.5 }), parent, aim };
    });
  }

  /** Runs those that are new. One that was made before gives its earlier run, if that was kept. */
  async #runPlanned(planned: Planned[]): Promise<Map<Planned, Run>> {
    const keyOf = ({ parent: { scenario }, text }: Planned): string =>
      `${scenario.suite.name} ${scenario.origin.test.scope.id} ${text}`;
    const costOf = ({ parent, change }: Planned): number =>
      parent.scenario.changes.length + change.oddness / 4;
    const unknown = planned
      .toSorted((a, b) => costOf(a) - costOf(b))
      .flatMap((own) => {
        if (this.#made.has(keyOf(own))) return [];
        const scenario = own.parent.scenario.changed(own.text, own.change);
        if (!scenario || scenario.changes.length > MAX_CHANGES || isContrived(scenario)) return [];
        this.#made.set(keyOf(own), undefined);
        own.aim.inputs++;
        return { ...own, scenario };
      });
    const runs = await runOriginals(this.#bench, unknown);
    for (const [own, run] of runs) {
      const { slot, change } = own;
      this.#made.set(keyOf(own), run);
      if (slot)
        this.#parsed.set(slot, (this.#parsed.get(slot) ?? new Set<string>()).add(pathOf(run)));
      if (this.#isNovel(run) || change.oddness === 0) this.#corpus.push(run);
    }
    this.#count([...runs.values()]);
    return new Map(
      planned.flatMap((it) =>
        this.#made.get(keyOf(it)) ? [[it, this.#made.get(keyOf(it))!]] : [],
      ),
    );
  }

  /** For each value that was moved, those that put a comparison near the mutant on its limit. */
  #solve(runs: Map<Planned, Run>): Planned[] {
    return [...runs].flatMap(([{ moved, parent, aim }, { trace }]) => {
      if (!moved) return [];
      const { file, functionName, location } = aim.target.mutant;
      const distanceTo = (index: number): number => {
        const { mutant } = this.#conditionOf(index) ?? {};
        if (mutant?.file !== file) return functionName ? Infinity : 2000;
        return (
          Math.abs(mutant.location.start.line - location.start.line) +
          (mutant.functionName === functionName ? 0 : 1000)
        );
      };
      const { site, measure, amount } = moved;
      const limits = limitsBetween(
        { amount: measure.amount, comparisons: parent.trace.comparisons },
        { amount, comparisons: trace.comparisons },
      );
      return limits
        .filter(({ mutant }) => distanceTo(mutant) < Infinity)
        .toSorted((a, b) => distanceTo(a.mutant) - distanceTo(b.mutant))
        .slice(0, MAX_LIMITS)
        .flatMap((limit) => around(measure, limit.amount))
        .map((candidate) => ({ ...withValue(site, candidate), parent, aim }));
    });
  }

  async #vary(aims: Aim[], round: number): Promise<void> {
    const varied = await this.#runPlanned(aims.flatMap((aim) => this.#plan(aim, round)));
    const runs = [...varied, ...(await this.#runPlanned(this.#solve(varied)))];
    const all = [...new Set([...runs.map(([, run]) => run), ...this.#corpus])];
    const isWanted = (aim: Aim): boolean =>
      aims.includes(aim) ||
      (!aim.killers[0] &&
        !aim.isExhausted &&
        !aim.suites.some((it) => this.#bench.actsAtLoad(aim.target.mutant, it)));
    const pairs = this.#aims.filter(isWanted).map((aim) => {
      const own = runs.flatMap(([planned, run]) => (planned.aim === aim ? run : []));
      return this.#suspectsOf(aim, aims.includes(aim) ? all : this.#corpus, own);
    });
    await this.#compare(pairs);
  }
}
