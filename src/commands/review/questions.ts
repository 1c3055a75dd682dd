// Hands the questions that the experiments leave open to the judge.
import type { UserCommand } from '../../execute/user-command.ts';
import { askJudge } from './alignment/judge.ts';
import type { Requirement } from './alignment/requirement.ts';
import type { ReviewFinding } from './model.ts';

export async function settleQuestions(
  findings: ReviewFinding[],
  requirement: Requirement | undefined,
  judge: UserCommand | undefined,
): Promise<ReviewFinding[]> {
  const open = findings.filter(({ question, suppressed }) => question && !suppressed);
  if (!judge || open.length === 0) return findings;
  const cases = open.map(({ file, line, code, reason }, index) => ({
    id: String(index + 1),
    kind: 'code' as const,
    file,
    line: line!,
    text: `${code}\n\n${reason}`,
  }));
  const decisions = await askJudge(judge, requirement ?? { text: '', statements: [] }, [], cases);
  return findings.flatMap((finding): ReviewFinding[] => {
    const decision = decisions.get(String(open.indexOf(finding) + 1));
    if (!decision) return [finding];
    const reason = `${finding.reason} The judge says no${decision.reason ? `: ${decision.reason}` : '.'}`;
    return decision.aligned ? [] : [{ ...finding, severity: 'HIGH', question: undefined, reason }];
  });
}
