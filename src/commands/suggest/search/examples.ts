// Turns what the search found into few and small examples.
import type { Catalog } from '../inputs/catalog.ts';
import type { Program } from '../inputs/program.ts';
import { simplificationsOf } from '../inputs/simplify.ts';
import type { Site } from '../site.ts';
import type { Target } from '../targets.ts';
import type { Ending, Evaluation, Fact } from '../worker/protocol.ts';
import { offencesOf } from './breed.ts';
import type { Laboratory } from './laboratory.ts';
import type { Hunt, Killer } from './search.ts';

const MAX_SHRINK_ROUNDS = 25;
const MAX_FACTS = 3;
const MAX_TRIES = 3;

export interface Example {
  site: Site;
  program: Program;
  ending: Ending;
  facts: Fact[];
  /** The first is the one that it was made for. */
  kills: Target[];
  /** Its paths need `?.` to pass the type check. */
  isCautious?: boolean;
}

const keyOf = ({ on, path, expected, match }: Fact): string =>
  JSON.stringify([on, path, expected, match]);
const indexOf = ({ target }: Hunt): number => target.mutant.index;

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
  readonly #hunts: Hunt[];

  constructor(laboratory: Laboratory, catalog: Catalog, hunts: Hunt[]) {
    this.#laboratory = laboratory;
    this.#catalog = catalog;
    // Natural inputs first, so that a strained one is left with only what nothing else kills.
    this.#hunts = hunts
      .filter(({ killers }) => killers.length > 0)
      .toSorted((a, b) => Math.sign(a.killers[0]!.strain) - Math.sign(b.killers[0]!.strain));
  }

  /** `screen` returns the examples that may be used. The others' mutants get another try. */
  async makeAll(screen: (examples: Example[]) => Promise<Example[]>): Promise<Example[]> {
    const examples: Example[] = [];
    for (let attempt = 0; attempt < MAX_TRIES; attempt++) {
      const made: Example[] = [];
      const covered = new Set(examples.flatMap(({ kills }) => kills));
      for (const hunt of this.#hunts) {
        if (covered.has(hunt.target) || attempt > hunt.killers.length) continue;
        const siblings = this.#hunts.filter(
          ({ target }) => target.finding === hunt.target.finding && !covered.has(target),
        );
        // Shrinking may be what broke the types, so the last try goes without.
        const shrinks = attempt < Math.min(hunt.killers.length, MAX_TRIES - 1);
        const killer = hunt.killers[shrinks ? attempt : 0]!;
        const example = await this.#make(killer, hunt, siblings, shrinks);
        if (example) made.push(example);
        for (const target of example?.kills ?? []) covered.add(target);
      }
      if (made.length > 0) examples.push(...(await screen(made)));
    }
    return withoutRedundant(examples);
  }

  async #evaluate(
    site: Site,
    programs: Program[],
    hunts: Hunt[],
    fresh = false,
  ): Promise<Evaluation[]> {
    const targets = hunts.map(indexOf);
    return (await this.#laboratory.run(site, programs, { targets, focus: targets, fresh }))
      .evaluations;
  }

  async #make(
    killer: Killer,
    hunt: Hunt,
    siblings: Hunt[],
    shrinks: boolean,
  ): Promise<Example | undefined> {
    const { site } = killer;
    const [first] = await this.#evaluate(site, [killer.program], siblings);
    const own = siblings.filter((it) => first?.kills.some(({ mutant }) => mutant === indexOf(it)));
    if (!first || !own.includes(hunt)) return undefined;
    const program = shrinks ? await this.#shrink(killer, first, own) : killer.program;

    // On new modules, since earlier programs may have left something in the shared ones.
    const [final] = await this.#evaluate(site, [program], [hunt, ...own], true);
    const kills = final?.kills.toSorted(
      (a, b) => Number(b.mutant === indexOf(hunt)) - Number(a.mutant === indexOf(hunt)),
    );
    if (!final || kills?.[0]?.mutant !== indexOf(hunt)) return undefined;
    const facts = new Map(
      [...new Map(kills.map(({ fact }) => [keyOf(fact), fact]))].slice(0, MAX_FACTS),
    );
    const [wide] = await this.#evaluate(site, [program], this.#hunts);
    const killed = new Set(
      [...kills, ...(wide?.kills ?? [])]
        .filter(({ fact }) => facts.has(keyOf(fact)))
        .map(({ mutant }) => mutant),
    );
    const asserted = [...facts.values()];
    if (final.error && !asserted.some(({ on }) => on.kind === 'error' || on.kind === 'result'))
      asserted.push(final.error);
    const targets = [hunt, ...this.#hunts].filter((it) => killed.delete(indexOf(it)));
    return {
      site,
      program,
      ending: final.ending,
      facts: asserted,
      kills: targets.map(({ target }) => target),
    };
  }

  async #shrink(
    { site, program: start }: Killer,
    first: Evaluation,
    own: Hunt[],
  ): Promise<Program> {
    const costOf = ({ text }: Program, { kills, isAwkward }: Evaluation): number =>
      text.length + 200 * (Number(isAwkward) + kills.filter(({ hangs }) => hangs).length);
    let [program, cost] = [start, costOf(start, first)];
    for (let round = 0; round < MAX_SHRINK_ROUNDS; round++) {
      const candidates = simplificationsOf(program).filter(
        (it) => it.callsSomething && offencesOf(it, this.#catalog) === 0,
      );
      const [best] = (await this.#evaluate(site, candidates, own))
        .filter(({ kills, ending }) => kills.length === own.length && ending === first.ending)
        .map((it) => [candidates[it.position]!, costOf(candidates[it.position]!, it)] as const)
        .toSorted((a, b) => a[1] - b[1]);
      if (!best || best[1] >= cost) break;
      [program, cost] = best;
    }
    return program;
  }
}
