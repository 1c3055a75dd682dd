import type { Finding } from '../model/finding.ts';
import type { RunResult } from '../model/result.ts';

/** In the order in which every report lists them. A report of version 0.1 has only its history. */
export function newFirst({
  findings,
  history,
}: Pick<RunResult, 'findings' | 'history'>): Finding[] {
  const ids = new Set(history.newlyUndetected);
  return findings
    .map((finding) =>
      finding.new === undefined && finding.mutants.some((id) => ids.has(id))
        ? { ...finding, new: true }
        : finding,
    )
    .toSorted((a, b) => Number(b.new ?? false) - Number(a.new ?? false));
}

export const newAmong = (findings: Finding[]): Finding[] =>
  findings.filter((finding) => finding.new);
