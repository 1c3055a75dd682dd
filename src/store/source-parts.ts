import type { InstrumentedFile } from '../mutate/instrument.ts';
import type { PlacedMutant } from '../model/mutant.ts';
import { cached, memoized } from '../model/memoized.ts';
import { Lines } from '../analysis/text.ts';
import { digestOf } from '../analysis/digest.ts';
import { Fingerprint } from '../analysis/fingerprint.ts';

export interface Part {
  /** The numbers that this part's mutants and probes have in this run, in a stable order. */
  mutants: number[];
  probes: number[];
  /** Says which mutants and probes these are, whatever their numbers. */
  layout: string[];
}

/** How much of the hash of its code a mutant's key starts with. */
const CODE_MARK = 4;

/** Sorts an instrumented file's mutants and probes into the parts of its fingerprint. */
export class SourceParts {
  readonly print: Fingerprint;
  /** The bodies with no probe to tell whether they ran. */
  readonly unwatched: number[];
  readonly part = memoized((_number: number): Part => ({ mutants: [], probes: [], layout: [] }));
  readonly #codeMarks: Set<string>;
  readonly partByProbe = new Map<number, number>();
  readonly partByMutant = new Map<number, number>();

  static readonly of = cached((instrumented: InstrumentedFile) => new SourceParts(instrumented));

  private constructor({ file, source, mutants, coverageMap }: InstrumentedFile) {
    const { statementMap, fnMap } = coverageMap;
    const print = (this.print = new Fingerprint(file, source));
    const hashes = [print.whole, ...print.bodies.map(({ hash }) => hash)];
    this.#codeMarks = new Set(hashes.map((hash) => hash.slice(0, CODE_MARK)));
    const lines = new Lines(source);
    const offsetOf = ({ line, column }: { line: number; column: number }): number =>
      lines.offsetAt({ line, column: column + 1 });
    const functionEnds = Object.entries(fnMap).map(
      ([probe, { loc }]) => [Number(probe), offsetOf(loc.end) - 1] as const,
    );
    const statements = Object.entries(statementMap).map(
      ([probe, { start }]) => [Number(probe), offsetOf(start)] as const,
    );
    for (const [probe, offset] of [...functionEnds, ...statements]) {
      const part = print.partAt(offset);
      this.partByProbe.set(probe, part);
      this.part(part).probes.push(probe);
      this.part(part).layout.push(`${print.placeAt(offset)}`);
    }
    for (const { index, edit, operator } of mutants.filter((mutant) => mutant.index > 0)) {
      const part = print.partAt(edit.start);
      this.partByMutant.set(index, part);
      this.part(part).mutants.push(index);
      this.part(part).layout.push(`${print.placeAt(edit.start)} ${operator}`);
    }
    const watched = new Set(functionEnds.map(([, last]) => last + 1));
    this.unwatched = print.bodies.flatMap(({ end }, part) => (watched.has(end) ? [] : [part]));
  }

  /** Changes with the function that holds the mutant, or outside functions with the outline. */
  surroundingsOf({ edit }: PlacedMutant): string {
    return this.print.hashOf(this.print.partAt(edit.start)) ?? '';
  }

  /** Names one exact edit, as an id does not. */
  keyOf({ edit, operator }: PlacedMutant): string {
    const part = this.print.partAt(edit.start);
    // Outside functions, a mutant may run a copy of a function, which has no probes.
    const code = this.print.bodies[part]?.hash ?? this.print.whole;
    const places = [edit.start, edit.end - 1].map((offset) => this.print.placeAt(offset));
    return (
      code.slice(0, CODE_MARK) +
      digestOf([part, code, places, operator, edit.text].join()).slice(0, 8)
    );
  }

  /** Whether the code that a key was made for is still there, whichever mutants this run has chosen. */
  hasCodeOf(key: string): boolean {
    return this.#codeMarks.has(key.slice(0, CODE_MARK));
  }
}
