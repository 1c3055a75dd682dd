// Whether a run passes its thresholds and `failOn`. Runs, merges, reviews and reports all ask here.
import { isAtLeast, severityTally, type Finding } from '../model/finding.ts';
import type { FileResult, RunResult, Summary } from '../model/result.ts';
import { percent, plural } from '../model/spelling.ts';
import { verdictsOf } from '../model/summary.ts';
import { scoreOf, type StatusCounts } from '../model/verdict.ts';

export type GatedRun = Pick<
  RunResult,
  | 'counts'
  | 'score'
  | 'unfinished'
  | 'files'
  | 'findings'
  | 'novelty'
  | 'threshold'
  | 'folderThresholds'
  | 'failOn'
  | 'onlyNew'
  | 'budget'
  | 'shard'
  | 'interrupted'
  | 'blindSpots'
>;

export interface GateFailure {
  kind: 'nothing-judged' | 'threshold' | 'fail-on';
  /** A whole sentence. */
  reason: string;
  /** The user's text that `reason` has after " in ". */
  folder?: string;
}

/** The score that a threshold sees: a mutant that could not be judged counts against it. */
export const gatedScoreOf = (counts: StatusCounts): number | null =>
  scoreOf({ ...counts, Survived: counts.Survived + counts.RuntimeError });

/** Undefined if a mutant was judged, or if there was none to judge. */
function whyNothingWasJudged(run: GatedRun): string | undefined {
  const { counts, score, budget, interrupted } = run;
  const { Killed, Timeout, Survived, NoCoverage, RuntimeError, Pending } = counts;
  // Survivors that need no run leave a run that is cut short without a score.
  if ((Killed + Timeout + Survived > 0 && score !== null) || Pending + RuntimeError === 0)
    return undefined;
  // Uncovered mutants are settled before any other runs, so they do not show that a run got going.
  if (interrupted) return 'the run was interrupted';
  if (budget !== undefined) return `the budget of ${budget} s ran out`;
  if (RuntimeError > 0) return `${plural(RuntimeError, 'mutant')} ended in a RuntimeError`;
  // A sample may hold only uncovered mutants, and has then been judged in full.
  return NoCoverage > 0 ? undefined : `${plural(Pending, 'mutant')} got no verdict`;
}

/** Undefined if the score meets the threshold, or if there is none. */
function shortfallOf(
  { counts, score, unfinished }: Omit<Summary, 'coverage'>,
  threshold: number,
  folder?: string,
): GateFailure | undefined {
  const [plain, gated] = [scoreOf(counts), gatedScoreOf(counts)];
  // An estimate loses the same share to mutants that could not be judged as a plain score does.
  const seen = unfinished ? score && (score * gated!) / plain! : gated;
  if (seen === null || seen >= threshold) return undefined;
  const note = counts.RuntimeError > 0 ? ', counting the mutants that could not be judged,' : '';
  const where = folder ? ` in ${folder}` : '';
  const reason = `The score of ${percent(seen)}${where}${note} is below the threshold of ${threshold}%.`;
  return { kind: 'threshold', reason, ...(folder && { folder }) };
}

/** A file counts for the innermost folder that has a threshold, so that one can be held lower. */
function folderShortfallsOf({ files, folderThresholds = {} }: GatedRun): GateFailure[] {
  const folders = Object.keys(folderThresholds).toSorted((a, b) => b.length - a.length);
  const folderOf = ({ file }: FileResult): string | undefined =>
    folders.find((folder) => `${file}/`.startsWith(`${folder}/`)) ??
    folders.find((folder) => folder === '.');
  return Object.entries(folderThresholds).flatMap(([folder, threshold]) => {
    const own = files.filter((file) => folderOf(file) === folder).flatMap(({ mutants }) => mutants);
    return shortfallOf(verdictsOf(own), threshold, folder) ?? [];
  });
}

/** The findings that `failOn` fails on. With nothing to tell new from old, all of them count. */
export const failingFindingsOf = ({ findings, failOn, onlyNew, novelty }: GatedRun): Finding[] =>
  findings.filter(
    (finding) =>
      failOn && isAtLeast(finding.severity, failOn) && (!onlyNew || !novelty || finding.new),
  );

/** Empty if the run passes. A threshold of 0 is no gate, since no verdicts could fail it. */
export function gateFailuresOf(run: GatedRun): GateFailure[] {
  const { counts, threshold = 0, folderThresholds = {}, failOn, onlyNew, novelty, shard } = run;
  const failures: GateFailure[] = [];
  // A shard may be empty and its score is not the project's, so these checks wait for `merge`.
  if (!shard && (failOn || [threshold, ...Object.values(folderThresholds)].some(Boolean))) {
    for (const spot of run.blindSpots ?? [])
      failures.push({ kind: 'nothing-judged', reason: `The gate fails: ${spot}` });
    const why = whyNothingWasJudged(run);
    if (why) {
      const which = counts.NoCoverage > 0 ? 'mutant that a test reaches' : 'mutant';
      const reason = `The gate fails because no ${which} was judged: ${why}.`;
      failures.push({ kind: 'nothing-judged', reason });
    } else failures.push(...[shortfallOf(run, threshold) ?? []].flat(), ...folderShortfallsOf(run));
  }
  const severe = failingFindingsOf(run);
  if (severe.length > 0) {
    const found = plural(severe.length, onlyNew && novelty ? 'new finding' : 'finding');
    const advice =
      onlyNew && !novelty
        ? ' All count as new without --since or flipmut-known.json, which "flipmut known --update" makes.'
        : '';
    const reason = `--fail-on ${failOn} fails on ${found} (${severityTally(severe)}).${advice}`;
    failures.push({ kind: 'fail-on', reason });
  }
  return failures;
}
