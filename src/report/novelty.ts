// Keeps new findings, old ones and those that will not be fixed apart.
import type { Finding } from '../model/finding.ts';
import type { FileResult, JudgedMutant, JudgedRun, RunResult } from '../model/result.ts';
import { isUndetected } from '../model/verdict.ts';

type Kind = 'new' | 'old' | 'wontFix';

/**
 * Labels the findings of a run. One gap may hold a new mutant beside old ones. It is then found
 * again for each kind, so that the new finding has the place and severity of what is new.
 */
export function labelledFindings(
  { files, novelty }: JudgedRun,
  all: Finding[],
  find: (files: FileResult[]) => Finding[],
): Pick<RunResult, 'findings' | 'wontFix'> {
  const mutants = new Map(files.flatMap((file) => file.mutants.map((each) => [each.id, each])));
  const mutantsOf = (finding: Finding): JudgedMutant[] =>
    finding.mutants.map((id) => mutants.get(id)!);
  const kindOf = (mutant: JudgedMutant): Kind =>
    mutant.wontFix !== undefined ? 'wontFix' : novelty && mutant.new ? 'new' : 'old';
  const only = (kind: Kind): FileResult[] =>
    files.map((file) => ({
      ...file,
      mutants: file.mutants.map((mutant) =>
        isUndetected(mutant.status) && kindOf(mutant) !== kind
          ? { ...mutant, status: 'Pending' }
          : mutant,
      ),
    }));
  const isMixed = all.some((finding) => new Set(mutantsOf(finding).map(kindOf)).size > 1);
  const apart = isMixed
    ? (['new', 'old', 'wontFix'] as const)
        .flatMap((kind) => find(only(kind)))
        .toSorted((a, b) => a.severity.localeCompare(b.severity))
    : all;
  const labelled = apart.map((finding): Finding => {
    const own = mutantsOf(finding);
    const isNew = own.some((mutant) => mutant.new);
    return {
      ...finding,
      ...((isNew || novelty) && { new: isNew }),
      ...(own.some(({ outOfDate }) => outOfDate) && { outOfDate: true }),
      ...(own[0]!.wontFix !== undefined && { wontFix: own[0]!.wontFix }),
    };
  });
  const wontFix = labelled.filter((finding) => finding.wontFix !== undefined);
  return {
    findings: labelled.filter((finding) => finding.wontFix === undefined),
    wontFix: wontFix.length > 0 ? wontFix : undefined,
  };
}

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
