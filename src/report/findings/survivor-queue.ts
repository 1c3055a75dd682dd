// Chooses the survivors to print while a run is under way, so that the few places go to the best.
import type { Finding } from '../../model/finding.ts';
import type { JudgedMutant } from '../../model/result.ts';
import { rankedFindingsOf, type FindingOptions } from './index.ts';
import { Worth } from './worth.ts';

/** The findings at the end rank all of them. */
const SURVIVORS_SHOWN = 10;
/** A long run goes on to find better ones, so each batch takes only a few places. */
const BATCH_SIZE = 2;

export class SurvivorQueue {
  readonly #sources: Map<string, string>;
  readonly #options: FindingOptions;
  readonly #judged = new Map<string, JudgedMutant[]>();
  readonly #survivors = new Map<string, JudgedMutant>();
  readonly #taken = new Set<string>();
  /** The files that may have a survivor for the next batch. */
  #files = new Set<string>();

  constructor(sources: Map<string, string>, options: FindingOptions) {
    this.#sources = sources;
    this.#options = options;
  }

  get hasBatch(): boolean {
    return this.#files.size > 0 && this.#taken.size < SURVIVORS_SHOWN;
  }

  get hasTooMany(): boolean {
    return this.#survivors.size > SURVIVORS_SHOWN;
  }

  add(mutant: JudgedMutant): void {
    const { file } = mutant;
    this.#judged
      .set(file, this.#judged.get(file) ?? [])
      .get(file)!
      .push(mutant);
    if (mutant.status !== 'Survived') return;
    this.#survivors.set(mutant.id, mutant);
    this.#files.add(file);
  }

  /** The best of those that cannot wait, one for each gap. */
  takeBatch(): JudgedMutant[] {
    const files = [...this.#files].map((file) => ({
      file,
      source: this.#sources.get(file)!,
      mutants: this.#judged.get(file)!,
    }));
    const urgent = rankedFindingsOf(files, this.#options)
      .filter(({ worth, finding }) => worth >= Worth.detail && this.#isUnseen(finding))
      .map(({ finding }) => finding);
    this.#files = new Set(urgent.slice(BATCH_SIZE).map(({ file }) => file));
    return this.#take(urgent.slice(0, BATCH_SIZE).map(({ id }) => id));
  }

  /** In the order of the run's findings: all if there is room, and else one for each gap. */
  takeRest(findings: Finding[]): JudgedMutant[] {
    return this.#take(
      this.hasTooMany
        ? findings.filter((finding) => this.#isUnseen(finding)).map(({ id }) => id)
        : findings.flatMap(({ mutants }) => mutants),
    );
  }

  #isUnseen({ status, mutants }: Finding): boolean {
    return status === 'Survived' && !mutants.some((id) => this.#taken.has(id));
  }

  #take(ids: string[]): JudgedMutant[] {
    const mutants = ids
      .flatMap((id) => (this.#taken.has(id) ? [] : (this.#survivors.get(id) ?? [])))
      .slice(0, SURVIVORS_SHOWN - this.#taken.size);
    for (const { id } of mutants) this.#taken.add(id);
    return mutants;
  }
}
