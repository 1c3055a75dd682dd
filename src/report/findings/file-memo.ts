import { digestOf } from '../../analysis/digest.ts';
import type { FileResult } from '../../model/result.ts';

export type JudgedFile = Pick<FileResult, 'file' | 'source' | 'mutants'>;

/** A save ranks a file as its run and as the standing report have it, each as a whole and by kind. */
const KEPT_PER_FILE = 8;

/** Keeps the last few values that were computed from a file's source and verdicts. */
export function fileMemo<Value>() {
  const byFile = new Map<string, [key: string, value: Value][]>();
  return (
    { file, source, mutants }: JudgedFile,
    settings: unknown,
    compute: () => Value,
  ): Value => {
    const verdicts = mutants.map((it) => [it.id, it.status, it.statusReason, it.differs]);
    const key = digestOf(JSON.stringify([settings, source, verdicts]));
    const kept = byFile.get(file) ?? [];
    const entry = kept.find(([own]) => own === key) ?? [key, compute()];
    byFile.set(file, [entry, ...kept.filter((it) => it !== entry)].slice(0, KEPT_PER_FILE));
    return entry[1];
  };
}
