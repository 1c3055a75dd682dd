// The project's mutants as a run has left them: judged in some files, and only on disk in others.
import { groupedBy } from '../../model/grouped-by.ts';
import { memoized } from '../../model/memoized.ts';
import { isDetected, isUndetected, type Status } from '../../model/verdict.ts';
import { DiskState } from '../standing/disk-state.ts';
import { inventoryOf, type Identified } from './inventory.ts';

export interface JudgedSource {
  file: string;
  source: string;
  mutants: { id: string; status: Status }[];
}

export type Detection = 'undetected' | 'unjudged' | 'detected';

export class Codebase {
  /** The files to which code may have moved. */
  readonly files: string[];
  readonly #disk: DiskState;
  readonly #judged: Map<string, JudgedSource>;
  readonly #statuses: Map<string, Status>;

  constructor(root: string, judged: JudgedSource[], scope: Iterable<string> = []) {
    this.#disk = new DiskState(root);
    this.#judged = new Map(judged.map((each) => [each.file, each]));
    this.#statuses = new Map(
      judged.flatMap(({ mutants }) => mutants.map(({ id, status }) => [id, status])),
    );
    this.files = [...new Set([...this.#judged.keys(), ...scope])];
  }

  /** Undefined if there is no such file. */
  sourceOf(file: string): string | undefined {
    return this.#judged.get(file)?.source ?? this.#disk.textOf(file);
  }

  /** The mutants by the name of their function. Undefined if the file does not parse. */
  readonly functionsIn = memoized((file) => {
    const source = this.sourceOf(file);
    try {
      const mutants = source === undefined ? [] : inventoryOf(this.#disk.root, file, source);
      return groupedBy(mutants, ({ functionName }) => functionName);
    } catch {
      return undefined;
    }
  });

  /** The mutants of one function, or without a name, of the whole file. */
  mutantsIn(file: string, functionName?: string): Identified[] {
    const functions = this.functionsIn(file) ?? new Map<string, Identified[]>();
    return functionName === undefined
      ? [...functions.values()].flat()
      : (functions.get(functionName) ?? []);
  }

  isJudged(file: string): boolean {
    return this.#judged.has(file);
  }

  outcomeOf({ id }: { id: string }): Detection {
    const status = this.#statuses.get(id) ?? 'Pending';
    return isDetected(status) ? 'detected' : isUndetected(status) ? 'undetected' : 'unjudged';
  }

  undetected(): Identified[] {
    return [...this.#judged.values()]
      .filter(({ mutants }) => mutants.some(({ status }) => isUndetected(status)))
      .flatMap(({ file }) => this.mutantsIn(file))
      .filter((mutant) => this.outcomeOf(mutant) === 'undetected');
  }
}
