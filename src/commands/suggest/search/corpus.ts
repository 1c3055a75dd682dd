import type { Program } from '../inputs/program.ts';
import type { Random } from '../inputs/random.ts';
import type { Vocabulary } from '../inputs/vocabulary.ts';
import type { Ending, Evaluation, Receiver } from '../worker/protocol.ts';

const MAX_PARENTS = 80;

export interface CorpusEntry {
  program: Program;
  ending: Ending;
  receivers: Receiver[];
  probes: Set<number>;
  reached: Set<number>;
  infected: Set<number>;
}

/** The programs that each reached something new. The search makes further ones from them. */
export class Corpus {
  readonly entries: CorpusEntry[] = [];
  readonly features = new Set<number>();

  add(program: Program, evaluation: Evaluation, isSeed: boolean): void {
    const { features, ending, receivers, probes, reached, infected } = evaluation;
    if (!isSeed && features.every((feature) => this.features.has(feature))) return;
    for (const feature of features) this.features.add(feature);
    this.entries.push({
      program,
      ending,
      receivers,
      probes: new Set(probes),
      reached: new Set(reached),
      infected: new Set(infected),
    });
  }

  /** The programs that come near a mutant, the nearest and smallest first, give or take. */
  nearTo(mutant: number, { nearbyProbes, callers }: Vocabulary, random: Random): CorpusEntry[] {
    const nearness = ({ probes, reached, infected, receivers }: CorpusEntry): number => {
      if (reached.has(mutant)) return infected.has(mutant) ? 2.2 : 2;
      let best = 0;
      for (const [probe, weight] of nearbyProbes)
        if (weight > best && probes.has(probe)) best = weight;
      if (best > 0) return 0.8 + best;
      return receivers.some(({ methods }) => methods.some(([name]) => callers.includes(name)))
        ? 1
        : 0;
    };
    return this.entries
      .map((entry) => ({ entry, merit: nearness(entry) }))
      .filter(({ merit }) => merit > 0)
      .map(({ entry, merit }) => {
        const { text, oddness } = entry.program;
        return { entry, merit: merit + 0.5 * random.next() - text.length / 800 - 0.25 * oddness };
      })
      .toSorted((a, b) => b.merit - a.merit)
      .slice(0, MAX_PARENTS)
      .map(({ entry }) => entry);
  }
}
