// Turns what the search found into few and small examples.
import type { Catalog } from '../inputs/catalog.ts';
import type { Program } from '../inputs/program.ts';
import { simplificationsOf } from '../inputs/simplify.ts';
import type { TestGroup } from '../test-group.ts';
import type { Target } from '../targets.ts';
import { SENSELESS } from '../worker/differences.ts';
import type { Ending, Evaluation, Fact } from '../worker/protocol.ts';
import { violationsOf } from './breed.ts';
import type { Laboratory } from './laboratory.ts';
import type { Goal, Killer } from './search.ts';

const MAX_SHRINK_ROUNDS = 25;
const MAX_FACTS = 3;
const MAX_TRIES = 3;

export interface Example {
  group: TestGroup;
  program: Program;
  ending: Ending;
  facts: Fact[];
  /** The mutants that it kills, starting with the one that it was made for. */
  kills: Target[];
  /** Its paths need `?.` to pass the type check. */
  isCautious?: boolean;
}

const keyOf = ({ on, path, expected, match }: Fact): string =>
  JSON.stringify([on, path, expected, match]);
const indexOf = ({ target }: Goal): number => target.mutant.index;

/** Drops each example whose kills the others make as well, the last first. */
function withoutRedundant(examples: Example[]): Example[] {
  const kept = new Set(examples);
  for (const example of examples.toReversed()) {
    const isCovered = (target: Target): boolean =>
      [...kept].some((other) => other !== example && other.kills.includes(target));
    if (example.kills.every(isCovered)) kept.delete(example);
  }
  return [...kept];
}

export class ExampleMaker {
  readonly #laboratory: Laboratory;
  readonly #catalog: Catalog;
  readonly #goals: Goal[];

  constructor(laboratory: Laboratory, catalog: Catalog, goals: Goal[]) {
    this.#laboratory = laboratory;
    this.#catalog = catalog;
    // Natural inputs first, so that an unnatural one is left with only what nothing else kills.
    this.#goals = goals
      .filter(({ killers }) => killers.length > 0)
      .toSorted((a, b) => Math.sign(a.killers[0]!.penalty) - Math.sign(b.killers[0]!.penalty));
  }

  /** `screen` returns the examples that may be used. The others' mutants get another try. */
  async makeAll(screen: (examples: Example[]) => Promise<Example[]>): Promise<Example[]> {
    const examples: Example[] = [];
    for (let attempt = 0; attempt < MAX_TRIES; attempt++) {
      const made: Example[] = [];
      const covered = new Set(examples.flatMap(({ kills }) => kills));
      for (const goal of this.#goals) {
        if (covered.has(goal.target) || attempt > goal.killers.length) continue;
        const siblings = this.#goals.filter(
          ({ target }) => target.finding === goal.target.finding && !covered.has(target),
        );
        // Shrinking may be what broke the types, so the last try goes without.
        const shrinks = attempt < Math.min(goal.killers.length, MAX_TRIES - 1);
        const killer = goal.killers[shrinks ? attempt : 0]!;
        const example = await this.#make(killer, goal, siblings, shrinks);
        if (example) made.push(example);
        for (const target of example?.kills ?? []) covered.add(target);
      }
      if (made.length > 0) examples.push(...(await screen(made)));
    }
    return withoutRedundant(examples);
  }

  async #evaluate(
    group: TestGroup,
    programs: Program[],
    goals: Goal[],
    fresh = false,
  ): Promise<Evaluation[]> {
    const targets = goals.map(indexOf);
    return (await this.#laboratory.run(group, programs, { targets, focus: targets, fresh }))
      .evaluations;
  }

  async #make(
    killer: Killer,
    goal: Goal,
    siblings: Goal[],
    shrinks: boolean,
  ): Promise<Example | undefined> {
    const { group } = killer;
    const [first] = await this.#evaluate(group, [killer.program], siblings);
    const own = siblings.filter((it) => first?.kills.some(({ mutant }) => mutant === indexOf(it)));
    if (!first || !own.includes(goal)) return undefined;
    const program = shrinks ? await this.#shrink(killer, first, own) : killer.program;

    // On new modules, since earlier programs may have left something in the shared ones.
    const [final] = await this.#evaluate(group, [program], [goal, ...own], true);
    const kills = final?.kills.toSorted(
      (a, b) => Number(b.mutant === indexOf(goal)) - Number(a.mutant === indexOf(goal)),
    );
    if (!final || kills?.[0]?.mutant !== indexOf(goal)) return undefined;
    const facts = new Map(
      [...new Map(kills.map(({ fact }) => [keyOf(fact), fact]))].slice(0, MAX_FACTS),
    );
    const [wide] = await this.#evaluate(group, [program], this.#goals);
    const killed = new Set(
      [...kills, ...(wide?.kills ?? [])]
        .filter(({ fact }) => facts.has(keyOf(fact)))
        .map(({ mutant }) => mutant),
    );
    const asserted = [...facts.values()];
    if (final.error && !asserted.some(({ on }) => on.kind === 'error' || on.kind === 'result'))
      asserted.push(final.error);
    if (asserted.some(({ expected }) => expected !== 'NaN' && SENSELESS.test(expected)))
      return undefined;
    const targets = [goal, ...this.#goals].filter((it) => killed.delete(indexOf(it)));
    return {
      group,
      program,
      ending: final.ending,
      facts: asserted,
      kills: targets.map(({ target }) => target),
    };
  }

  async #shrink(
    { group, program: start }: Killer,
    first: Evaluation,
    own: Goal[],
  ): Promise<Program> {
    const costOf = ({ text }: Program, { kills, isAwkward }: Evaluation): number =>
      text.length + 200 * (Number(isAwkward) + kills.filter(({ hangs }) => hangs).length);
    let [program, cost] = [start, costOf(start, first)];
    for (let round = 0; round < MAX_SHRINK_ROUNDS; round++) {
      const candidates = simplificationsOf(program).filter(
        (it) => it.callsSomething && violationsOf(it, this.#catalog) === 0,
      );
      const [best] = (await this.#evaluate(group, candidates, own))
        .filter(({ kills, ending }) => kills.length === own.length && ending === first.ending)
        .map((it) => [candidates[it.position]!, costOf(candidates[it.position]!, it)] as const)
        .toSorted((a, b) => a[1] - b[1]);
      if (!best || best[1] >= cost) break;
      [program, cost] = best;
    }
    return program;
  }
}
