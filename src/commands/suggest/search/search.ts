import path from 'node:path';
import type { InstrumentedFile } from '../../../mutate/instrument.ts';
import type { Catalog, Export } from '../inputs/catalog.ts';
import type { Program } from '../inputs/program.ts';
import { Random } from '../inputs/random.ts';
import { Values } from '../inputs/values.ts';
import { MAX_CALLERS, Neighbourhood } from '../inputs/vocabulary.ts';
import type { TestGroup } from '../test-group.ts';
import type { Target } from '../targets.ts';
import type { Reply } from '../worker/protocol.ts';
import { breed, violationsOf, startFrom } from './breed.ts';
import { Corpus } from './corpus.ts';
import type { Laboratory } from './laboratory.ts';
import { memoized } from '../../../model/memoized.ts';

/** A mutant that this many inputs do not kill is hard to kill. */
const QUOTA = 4000;
/** How long to look for a natural input, once there is an unnatural one. */
const QUOTA_FOR_BETTER = 1200;
const BATCH_SIZE = 200;
/** Fixed, so that the number of workers does not change what is found. */
const BATCHES_PER_ROUND = 4;
const MAX_KILLERS = 4;
/** A callback that fails shows that it was called, but a spy says so more plainly. */
const FAILS_ON_PURPOSE = /\bthrow |\.reject\(/;

/** A program whose outcome differs with the mutant. */
export interface Killer {
  group: TestGroup;
  program: Program;
  /** Above zero for an odd or senseless input, an inner module, or a kill by hanging. */
  penalty: number;
}

/** Where the search for one mutant stands. */
export interface Goal {
  target: Target;
  /** Counts towards the quota, even where a small input space had fewer to offer. */
  effort: number;
  inputs: number;
  /** The inputs that ran both with and without the mutant. */
  compared: number;
  /** Why an input that reached it could not be used, such as "uses the network". */
  obstacle?: string;
  /** The best first. */
  killers: Killer[];
}

const costOf = ({ program, penalty }: Killer): number => program.text.length + 100 * penalty;

/** No input has reached it, and more are not likely to. */
const isBlocked = ({ obstacle, compared, effort }: Goal): boolean =>
  compared === 0 && effort >= (obstacle ? 2 * BATCH_SIZE : QUOTA / 2);

export function isOpen(goal: Goal): boolean {
  const [best] = goal.killers;
  if (best) return best.penalty > 0 && goal.effort < QUOTA_FOR_BETTER;
  return goal.effort < QUOTA && !isBlocked(goal);
}

export class Search {
  readonly #root: string;
  readonly #goals: Goal[];
  readonly #byIndex: Map<number, Goal>;
  readonly #laboratory: Laboratory;
  readonly #catalog: Catalog;
  readonly #random: Random;
  readonly #corpora = new Map<TestGroup, Corpus>();
  readonly #neighbourhoodOf = memoized((source: InstrumentedFile) => new Neighbourhood(source));
  readonly #vocabularyOf = memoized(({ source, mutant }: Target) =>
    this.#neighbourhoodOf(source).vocabularyOf(mutant, this.#random),
  );
  readonly #seen = new Map<Goal, Set<string>>();

  constructor(root: string, goals: Goal[], laboratory: Laboratory, catalog: Catalog, seed: number) {
    this.#root = root;
    this.#goals = goals;
    this.#byIndex = new Map(goals.map((goal) => [goal.target.mutant.index, goal]));
    this.#laboratory = laboratory;
    this.#catalog = catalog;
    this.#random = new Random(seed);
  }

  /** Goes over the open mutants in their order, a batch each, again and again. */
  async run(deadline: number, onRound: () => void): Promise<void> {
    for (const goal of this.#goals) if (!this.#hasWayIn(goal)) goal.effort = QUOTA;
    const canGoOn = (goal: Goal): boolean =>
      isOpen(goal) && !this.#laboratory.breakdowns.has(goal.target.group);
    for (let level = 0; this.#goals.some(canGoOn); level += BATCH_SIZE) {
      for (const waiting = this.#goals.filter(({ effort }) => effort <= level); waiting[0];) {
        const round: Goal[] = [];
        while (waiting[0] && round.length < BATCHES_PER_ROUND) {
          if (performance.now() > deadline) return;
          const goal = waiting.shift()!;
          if (canGoOn(goal)) await this.#seedCorpus(goal.target.group, deadline);
          if (canGoOn(goal)) round.push(goal);
        }
        await this.#runRound(round);
        onRound();
      }
    }
  }

  /** False for code that no export of its file leads to. */
  #hasWayIn(goal: Goal): boolean {
    const { callers } = this.#vocabularyOf(goal.target);
    const leadsThere = ({ name, imported }: Export): boolean =>
      imported !== name ||
      callers.length === 0 ||
      callers.length > MAX_CALLERS ||
      callers.includes(name);
    return this.#exportsFor(goal).some(leadsThere);
  }

  #valuesFor({ target }: Goal): Values {
    const vocabulary = this.#vocabularyOf(target);
    return new Values(this.#random, vocabulary, this.#catalog, target.group.importOf);
  }

  #exportsFor({ target }: Goal): ReturnType<Catalog['exportsOf']> {
    return this.#catalog.exportsOf(path.join(this.#root, target.mutant.file));
  }

  #wanted(): number[] {
    return this.#goals
      .filter(({ killers: [best] }) => !best || best.penalty > 0)
      .map(({ target }) => target.mutant.index);
  }

  /** Runs the calls of a group's tests, and a few of each export. */
  async #seedCorpus(group: TestGroup, deadline: number): Promise<void> {
    if (this.#corpora.has(group)) return;
    this.#corpora.set(group, new Corpus());
    const own = this.#goals.filter(({ target }) => target.group === group);
    const starts = [...new Map(own.map((goal) => [goal.target.source, goal])).values()].flatMap(
      (goal) => {
        const values = this.#valuesFor(goal);
        return this.#exportsFor(goal).flatMap((item) =>
          [false, true, true, true].flatMap((calls) => startFrom(item, values, calls) ?? []),
        );
      },
    );
    const seeds = [...new Map([...starts, ...group.seeds].map((it) => [it.text, it])).values()];
    for (let from = 0; from < seeds.length && performance.now() < deadline; from += BATCH_SIZE) {
      const programs = seeds.slice(from, from + BATCH_SIZE);
      const reply = await this.#laboratory.run(group, programs, {
        targets: this.#wanted(),
        focus: [],
      });
      this.#absorb(group, programs, reply, true);
    }
  }

  async #runRound(round: Goal[]): Promise<void> {
    const targets = this.#wanted();
    const batches = [];
    for (const goal of round) {
      const { group, mutant, finding } = goal.target;
      const corpus = this.#corpora.get(group)!;
      const values = this.#valuesFor(goal);
      const near = corpus.nearTo(mutant.index, values.words, this.#random);
      const seen = this.#seen.get(goal) ?? new Set<string>();
      this.#seen.set(goal, seen);
      const population = {
        values,
        near,
        all: corpus.entries,
        exports: this.#exportsFor(goal),
        mockApi: group.style.dialect.mockApi,
      };
      const programs = breed(BATCH_SIZE, population, seen);
      goal.effort += BATCH_SIZE;
      goal.inputs += programs.length;
      const siblings = targets.filter((it) => this.#byIndex.get(it)!.target.finding === finding);
      const focus = [mutant.index, ...siblings.slice(0, 6)];
      const reply = this.#laboratory.run(group, programs, {
        targets,
        focus,
        known: [...corpus.features],
      });
      // It is awaited below, but may fail while the next batch is being made.
      reply.catch(() => {});
      batches.push({ group, programs, reply });
      // Lets this batch leave for its worker.
      await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
    }
    for (const { group, programs, reply } of batches)
      this.#absorb(group, programs, await reply, false);
    for (const goal of round) if (!isOpen(goal)) this.#seen.delete(goal);
  }

  #absorb(group: TestGroup, programs: Program[], reply: Reply, areSeeds: boolean): void {
    for (const [index, count] of Object.entries(reply.compared))
      this.#byIndex.get(Number(index))!.compared += count;
    for (const [index, obstacle] of Object.entries(reply.obstacles))
      this.#byIndex.get(Number(index))!.obstacle ??= obstacle;
    for (const evaluation of reply.evaluations) {
      const program = programs[evaluation.position]!;
      this.#corpora.get(group)!.add(program, evaluation, areSeeds);
      if (!program.callsSomething || (areSeeds && violationsOf(program, this.#catalog) > 0))
        continue;
      const penalty =
        (program.oddness + Number(FAILS_ON_PURPOSE.test(program.text))) / 2 +
        Number(evaluation.isAwkward) +
        2 * Number(this.#laboratory.isInternal(group, program));
      for (const { mutant, hangs } of evaluation.kills) {
        const goal = this.#byIndex.get(mutant)!;
        if (goal.killers.some((killer) => killer.program.text === program.text)) continue;
        goal.killers = [...goal.killers, { group, program, penalty: penalty + Number(hangs) }]
          .toSorted((a, b) => Math.sign(a.penalty) - Math.sign(b.penalty) || costOf(a) - costOf(b))
          .slice(0, MAX_KILLERS);
      }
    }
  }
}
