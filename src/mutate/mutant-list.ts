import type { Lines } from '../analysis/text.ts';
import type { Location, PlacedMutant } from '../model/mutant.ts';
import type { Candidate } from './candidates.ts';
import type { Origin } from './operators/selection.ts';

export interface Selection {
  selects(origin: Origin): boolean;
  isInRange?(location: Location): boolean;
  /** Told of every edit, selected or not. */
  onCandidate?(
    candidate: Candidate,
    as: Pick<PlacedMutant, 'id' | 'functionName' | 'location'>,
  ): void;
}

type Details = Partial<Pick<PlacedMutant, 'ignored' | 'isEdit' | 'readByCompiler' | 'setsUp'>>;

/** Selects and numbers the mutants of one file. */
export class MutantList {
  readonly mutants: PlacedMutant[] = [];
  readonly #file: string;
  readonly #lines: Lines;
  readonly #selection: Selection;
  readonly #nextIndex: () => number;

  constructor(file: string, lines: Lines, selection: Selection, nextIndex: () => number) {
    this.#file = file;
    this.#lines = lines;
    this.#selection = selection;
    this.#nextIndex = nextIndex;
  }

  /** Returns the number of the switch that the mutant needs, or zero if it needs none. */
  add(candidate: Candidate, id: string, functionName: string, detailsOf: () => Details): number {
    const { edit, operators } = candidate;
    const [start, end] = [this.#lines.positionAt(edit.start), this.#lines.positionAt(edit.end)];
    const location = { start, end };
    this.#selection.onCandidate?.(candidate, { id, location, functionName });
    if (!this.#selection.selects(candidate) || this.#selection.isInRange?.(location) === false)
      return 0;
    const details = detailsOf();
    const index = details.ignored ? 0 : this.#nextIndex();
    this.mutants.push({
      id,
      file: this.#file,
      operator: operators[0].name,
      category: operators[0].category,
      location,
      replacement: edit.text,
      functionName,
      index,
      edit,
      setsUp: [],
      ...details,
    });
    return details.isEdit ? 0 : index;
  }

  /** Takes the reasons why some mutants could not be embedded, by index. */
  reject(reasons: Map<number, string>): void {
    if (reasons.size === 0) return;
    for (const mutant of this.mutants) mutant.ignored ??= reasons.get(mutant.index);
  }
}
