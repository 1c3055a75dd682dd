import path from 'node:path';
import type { InstrumentedFile } from '../../../mutate/instrument.ts';
import type { Catalog } from '../inputs/catalog.ts';
import type { Program } from '../inputs/program.ts';
import { Random } from '../inputs/random.ts';
import { Values } from '../inputs/values.ts';
import { Neighbourhood, type Vocabulary } from '../inputs/vocabulary.ts';
import type { Site } from '../site.ts';
import type { Target } from '../targets.ts';
import type { Reply } from '../worker/protocol.ts';
import { breed, offencesOf, startFrom } from './breed.ts';
import { Corpus } from './corpus.ts';
import type { Laboratory } from './laboratory.ts';

/** A mutant that this many inputs do not kill is hard to kill. */
export const QUOTA = 4000;
/** How long to look for a natural input, once there is a strained one. */
const QUOTA_FOR_BETTER = 1200;
const BATCH_SIZE = 200;
/** Fixed, so that the number of workers does not change what is found. */
const BATCHES_PER_ROUND = 4;
const MAX_KILLERS = 4;
/** A callback that fails shows that it was called, but a spy says so more plainly. */
const FAILS_ON_PURPOSE = /\bthrow |\.reject\(/;

export interface Killer {
  site: Site;
  program: Program;
  /** Above zero for an odd or senseless input, an inner module, or a kill by hanging. */
  strain: number;
}

/** Where the search for one mutant stands. */
export interface Hunt {
  target: Target;
  /** Counts towards the quota, even where a small input space had fewer to offer. */
  effort: number;
  inputs: number;
  compared: number;
  obstacle?: string;
  /** The best first. */
  killers: Killer[];
}

const costOf = ({ program, strain }: Killer): number => program.text.length + 100 * strain;

const isBlocked = ({ obstacle, compared, effort }: Hunt): boolean =>
  obstacle !== undefined && compared === 0 && effort >= 2 * BATCH_SIZE;

export function isOpen(hunt: Hunt): boolean {
  const [best] = hunt.killers;
  if (best) return best.strain > 0 && hunt.effort < QUOTA_FOR_BETTER;
  return hunt.effort < QUOTA && !isBlocked(hunt);
}

export class Search {
  readonly #root: string;
  readonly #hunts: Hunt[];
  readonly #byIndex: Map<number, Hunt>;
  readonly #laboratory: Laboratory;
  readonly #catalog: Catalog;
  readonly #random: Random;
  readonly #corpora = new Map<Site, Corpus>();
  readonly #neighbourhoods = new Map<InstrumentedFile, Neighbourhood>();
  readonly #vocabularies = new Map<Hunt, Vocabulary>();
  readonly #seen = new Map<Hunt, Set<string>>();

  constructor(root: string, hunts: Hunt[], laboratory: Laboratory, catalog: Catalog, seed: number) {
    this.#root = root;
    this.#hunts = hunts;
    this.#byIndex = new Map(hunts.map((hunt) => [hunt.target.mutant.index, hunt]));
    this.#laboratory = laboratory;
    this.#catalog = catalog;
    this.#random = new Random(seed);
  }

  /** Goes over the open mutants in their order, a batch each, again and again. */
  async run(deadline: number, onRound: () => void): Promise<void> {
    const canGoOn = (hunt: Hunt): boolean =>
      isOpen(hunt) && !this.#laboratory.breakdowns.has(hunt.target.site);
    // Those that an earlier run left with the least effort catch up first.
    for (let level = 0; this.#hunts.some(canGoOn); level += BATCH_SIZE) {
      for (const waiting = this.#hunts.filter(({ effort }) => effort <= level); waiting[0];) {
        const round: Hunt[] = [];
        while (waiting[0] && round.length < BATCHES_PER_ROUND) {
          if (performance.now() > deadline) return;
          const hunt = waiting.shift()!;
          if (canGoOn(hunt)) await this.#settleIn(hunt.target.site, deadline);
          if (canGoOn(hunt)) round.push(hunt);
        }
        await this.#runRound(round);
        onRound();
      }
    }
  }

  #valuesFor(hunt: Hunt): Values {
    const { source, mutant, site } = hunt.target;
    if (!this.#neighbourhoods.has(source))
      this.#neighbourhoods.set(source, new Neighbourhood(source));
    if (!this.#vocabularies.has(hunt))
      this.#vocabularies.set(
        hunt,
        this.#neighbourhoods.get(source)!.vocabularyOf(mutant, this.#random),
      );
    return new Values(this.#random, this.#vocabularies.get(hunt)!, this.#catalog, (item) =>
      site.importOf(item),
    );
  }

  #exportsFor({ target }: Hunt): ReturnType<Catalog['exportsOf']> {
    return this.#catalog.exportsOf(path.join(this.#root, target.mutant.file));
  }

  #wanted(): number[] {
    return this.#hunts
      .filter(({ killers: [best] }) => !best || best.strain > 0)
      .map(({ target }) => target.mutant.index);
  }

  /** Runs the calls of a site's tests, and a few of each export. */
  async #settleIn(site: Site, deadline: number): Promise<void> {
    if (this.#corpora.has(site)) return;
    this.#corpora.set(site, new Corpus());
    const own = this.#hunts.filter(({ target }) => target.site === site);
    const starts = [...new Map(own.map((hunt) => [hunt.target.source, hunt])).values()].flatMap(
      (hunt) => {
        const values = this.#valuesFor(hunt);
        return this.#exportsFor(hunt).flatMap((item) =>
          [false, true, true, true].flatMap((calls) => startFrom(item, values, calls) ?? []),
        );
      },
    );
    const seeds = [...new Map([...starts, ...site.seeds].map((it) => [it.text, it])).values()];
    for (let from = 0; from < seeds.length && performance.now() < deadline; from += BATCH_SIZE) {
      const programs = seeds.slice(from, from + BATCH_SIZE);
      const reply = await this.#laboratory.run(site, programs, {
        targets: this.#wanted(),
        focus: [],
      });
      this.#absorb(site, programs, reply, true);
    }
  }

  async #runRound(round: Hunt[]): Promise<void> {
    const targets = this.#wanted();
    const batches = [];
    for (const hunt of round) {
      const { site, mutant, finding } = hunt.target;
      const corpus = this.#corpora.get(site)!;
      const values = this.#valuesFor(hunt);
      const near = corpus.nearTo(mutant.index, values.words, this.#random);
      const seen = this.#seen.get(hunt) ?? new Set<string>();
      this.#seen.set(hunt, seen);
      const nursery = {
        values,
        near,
        all: corpus.entries,
        exports: this.#exportsFor(hunt),
        mockApi: site.style.dialect.mockApi,
      };
      const programs = breed(BATCH_SIZE, nursery, seen);
      hunt.effort += BATCH_SIZE;
      hunt.inputs += programs.length;
      const siblings = targets.filter((it) => this.#byIndex.get(it)!.target.finding === finding);
      const focus = [mutant.index, ...siblings.slice(0, 6)];
      const reply = this.#laboratory.run(site, programs, {
        targets,
        focus,
        known: [...corpus.features],
      });
      // It is awaited below, but may fail while the next batch is being made.
      reply.catch(() => {});
      batches.push({ site, programs, reply });
      // Lets this batch leave for its worker.
      await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
    }
    for (const { site, programs, reply } of batches)
      this.#absorb(site, programs, await reply, false);
    for (const hunt of round) if (!isOpen(hunt)) this.#seen.delete(hunt);
  }

  #absorb(site: Site, programs: Program[], reply: Reply, areSeeds: boolean): void {
    for (const [index, count] of Object.entries(reply.compared))
      this.#byIndex.get(Number(index))!.compared += count;
    for (const [index, obstacle] of Object.entries(reply.obstacles))
      this.#byIndex.get(Number(index))!.obstacle ??= obstacle;
    for (const evaluation of reply.evaluations) {
      const program = programs[evaluation.position]!;
      this.#corpora.get(site)!.add(program, evaluation, areSeeds);
      if (!program.callsSomething || (areSeeds && offencesOf(program, this.#catalog) > 0)) continue;
      const strain =
        (program.oddness + Number(FAILS_ON_PURPOSE.test(program.text))) / 2 +
        Number(evaluation.isAwkward) +
        2 * Number(this.#laboratory.isInternal(site, program));
      for (const { mutant, hangs } of evaluation.kills) {
        const hunt = this.#byIndex.get(mutant)!;
        if (hunt.killers.some((killer) => killer.program.text === program.text)) continue;
        hunt.killers = [...hunt.killers, { site, program, strain: strain + Number(hangs) }]
          .toSorted((a, b) => Math.sign(a.strain) - Math.sign(b.strain) || costOf(a) - costOf(b))
          .slice(0, MAX_KILLERS);
      }
    }
  }
}
