// Whether a run passes `threshold` and `failOn`. Runs, merges, reviews and reports all ask here.
import { isAtLeast, severityTally } from '../model/finding.ts';
import type { RunResult } from '../model/result.ts';
import { percent, plural } from '../model/spelling.ts';
import { scoreOf, type StatusCounts } from '../model/verdict.ts';

export type GatedRun = Pick<
  RunResult,
  'counts' | 'findings' | 'threshold' | 'failOn' | 'budget' | 'shard' | 'interrupted'
>;

export interface GateFailure {
  kind: 'nothing-judged' | 'threshold' | 'fail-on';
  /** A whole sentence. */
  reason: string;
}

/** The score that a threshold sees: a mutant that could not be judged counts against it. */
export const gatedScoreOf = (counts: StatusCounts): number | null =>
  scoreOf({ ...counts, Survived: counts.Survived + counts.RuntimeError });

/** Undefined if a mutant was judged, or if there was none to judge. */
function whyNothingWasJudged({ counts, budget, interrupted }: GatedRun): string | undefined {
  const { Killed, Timeout, Survived, NoCoverage, RuntimeError, Pending } = counts;
  if (Killed + Timeout + Survived > 0 || Pending + RuntimeError === 0) return undefined;
  // Uncovered mutants are settled before any other runs, so they do not show that a run got going.
  if (interrupted) return 'the run was interrupted';
  if (budget !== undefined) return `the budget of ${budget} s ran out`;
  if (RuntimeError > 0) return `${plural(RuntimeError, 'mutant')} ended in a RuntimeError`;
  // A sample may hold only uncovered mutants, and has then been judged in full.
  return NoCoverage > 0 ? undefined : `${plural(Pending, 'mutant')} got no verdict`;
}

/** Empty if the run passes. A threshold of 0 is no gate, since no verdicts could fail it. */
export function gateFailuresOf(run: GatedRun): GateFailure[] {
  const { counts, findings, threshold = 0, failOn, shard } = run;
  const failures: GateFailure[] = [];
  // A shard may be empty and its score is not the project's, so those two checks wait for `merge`.
  if (!shard && (threshold > 0 || failOn)) {
    const why = whyNothingWasJudged(run);
    const score = gatedScoreOf(counts) ?? 100;
    if (why) {
      const which = counts.NoCoverage > 0 ? 'mutant that a test reaches' : 'mutant';
      const reason = `The gate fails because no ${which} was judged: ${why}.`;
      failures.push({ kind: 'nothing-judged', reason });
    } else if (score < threshold) {
      const note =
        counts.RuntimeError > 0 ? ', counting the mutants that could not be judged,' : '';
      const reason = `The score of ${percent(score)}${note} is below the threshold of ${threshold}%.`;
      failures.push({ kind: 'threshold', reason });
    }
  }
  const severe = findings.filter(({ severity }) => failOn && isAtLeast(severity, failOn));
  if (severe.length > 0) {
    const reason = `--fail-on ${failOn} fails on ${plural(severe.length, 'finding')} (${severityTally(severe)}).`;
    failures.push({ kind: 'fail-on', reason });
  }
  return failures;
}
