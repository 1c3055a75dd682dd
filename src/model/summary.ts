import { groupedBy } from './grouped-by.ts';
import type { JudgedMutant, ReportedRun, Summary } from './result.ts';
import { countStatuses, isDetected, isUndetected, SAME_VALUE, scoreOf } from './verdict.ts';

export const mutantsOf = ({ files }: { files: { mutants: JudgedMutant[] }[] }): JudgedMutant[] =>
  files.flatMap(({ mutants }) => mutants);

export const isJudged = ({ status }: JudgedMutant): boolean =>
  isDetected(status) || isUndetected(status);

/** Whether the mutant needs no run or goes first, so that even a short run has its verdict. */
const isSettledFirst = ({ status, statusReason, early }: JudgedMutant): boolean =>
  early || status === 'NoCoverage' || statusReason === SAME_VALUE;

/**
 * Where a run was cut short, its plain ratio would be too low. The mutants that were run then stand
 * for those that were left, and without any of them there is no score.
 */
export function verdictsOf(mutants: JudgedMutant[]): Omit<Summary, 'coverage'> {
  const counts = countStatuses(mutants);
  const unfinished = mutants.filter((mutant) => mutant.unfinished).length;
  if (unfinished === 0) return { counts, score: scoreOf(counts) };
  const judged = mutants.filter(isJudged);
  const ran = judged.filter((mutant) => !isSettledFirst(mutant));
  const rate = scoreOf(countStatuses(ran));
  const early = judged.filter((mutant) => mutant.early && isDetected(mutant.status)).length;
  const score =
    rate === null
      ? null
      : (rate * (ran.length + unfinished) + 100 * early) / (judged.length + unfinished);
  return { counts, score, unfinished };
}

export function summaryOf(mutants: JudgedMutant[], coverages: Summary['coverage'][]): Summary {
  const sum = (kind: keyof Summary['coverage']) => ({
    covered: coverages.reduce((all, coverage) => all + coverage[kind].covered, 0),
    total: coverages.reduce((all, coverage) => all + coverage[kind].total, 0),
  });
  const coverage = { statements: sum('statements'), functions: sum('functions') };
  return { ...verdictsOf(mutants), coverage };
}

export const summaryOfFiles = (files: (Summary & { mutants: JudgedMutant[] })[]): Summary =>
  summaryOf(
    mutantsOf({ files }),
    files.map(({ coverage }) => coverage),
  );

/** By folder, the figures of each package of a workspace. A file belongs to the innermost one. */
export function packagesOf({
  files,
  invocation,
}: ReportedRun): Record<string, Summary> | undefined {
  const folders = invocation?.packages?.toSorted((a, b) => b.length - a.length);
  if (!folders) return undefined;
  const groups = groupedBy(
    files,
    ({ file }) => folders.find((folder) => file.startsWith(`${folder}/`)) ?? '.',
  );
  return Object.fromEntries([...groups].map(([folder, own]) => [folder, summaryOfFiles(own)]));
}

/** Leaves out the parts that have no score. */
export const weakestFirst = <Part extends Summary>(parts: Part[]): Part[] =>
  parts.filter(({ score }) => score !== null).toSorted((a, b) => (a.score ?? 0) - (b.score ?? 0));
