import { digestOf } from '../../analysis/digest.ts';
import type { FileResult, JudgedMutant } from '../../model/result.ts';

/** A save ranks a file as its run and as the standing report have it, each as a whole and by kind. */
const KEPT_PER_FILE = 8;

/** Without what differs from run to run for the same verdict. */
function essenceOf(mutant: JudgedMutant): object {
  const { coveredBy, killedBy: _killedBy, reused: _reused, severity: _severity, ...rest } = mutant;
  return { ...rest, tests: coveredBy.length };
}

/** Keeps the last few values that were computed from a file's source and verdicts. */
export class FileMemo<Value> {
  readonly #byFile = new Map<string, [key: string, value: Value][]>();

  get(
    { file, source, mutants }: Pick<FileResult, 'file' | 'source' | 'mutants'>,
    settings: unknown,
    compute: () => Value,
  ): Value {
    const key = digestOf(JSON.stringify([settings, source, mutants.map(essenceOf)]));
    const kept = this.#byFile.get(file) ?? [];
    const entry = kept.find(([own]) => own === key) ?? [key, compute()];
    this.#byFile.set(file, [entry, ...kept.filter((it) => it !== entry)].slice(0, KEPT_PER_FILE));
    return entry[1];
  }
}
