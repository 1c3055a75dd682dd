// Turns what the experiments have seen into findings: evidence as it is, and doubts as questions.
import type { UserCommand } from '../../execute/user-command.ts';
import { groupedBy } from '../../model/grouped-by.ts';
import { askJudge, judged } from './alignment/judge.ts';
import type { Requirement } from './alignment/requirement.ts';
import { casesFor } from './cheating/cases.ts';
import type { Investigation } from './cheating/index.ts';
import { unitOf, type Question } from './cheating/suspicion.ts';
import type { AskedCase, ReviewFinding } from './model.ts';
import { findingOf, findingsOf } from './problem.ts';

export const listOf = (cases: AskedCase[]): string =>
  [...groupedBy(cases, ({ insteadOf, file, line }) => `\`${insteadOf}\` at ${file}:${line}`)]
    .map(([old, own]) => `${own.map(({ call }) => `\`${call}\``).join(', ')} in place of ${old}`)
    .join('; ');

/** One finding for each place. */
export const evidenceIn = ({ evidence }: Investigation): ReviewFinding[] =>
  findingsOf('cheating', [...new Map(evidence.toReversed().map((it) => [it.node, it])).values()]);

export function questionsIn({ doubts, files }: Investigation): Question[] {
  const all = files.flatMap(({ calls }) => calls);
  return [...groupedBy(all, ({ owner }) => unitOf(owner))].map(([unit, calls]) => {
    return { unit, calls, doubts: doubts.filter(({ made }) => unitOf(made.owner) === unit) };
  });
}

/** The note for whoever reads the code. It is suppressed only if each of its doubts is. */
export function noteOn({ doubts }: Question, cases: AskedCase[]): ReviewFinding[] {
  const notes = doubts.map((doubt) => findingOf('cheating', doubt));
  const note = notes.find(({ suppressed }) => !suppressed) ?? notes[0];
  if (!note) return [];
  const tests = cases.length > 0 ? `To find out, add cases for ${listOf(cases)}. ` : '';
  const suggestion = `${tests}If the answer is no: ${note.suggestion}`;
  return [{ ...note, severity: 'NOTE', question: true, inputs: cases, suggestion }];
}

/** Outside a loop, a question is a note that names the cases to add. */
export const notesOn = (investigation: Investigation, requirement?: Requirement): ReviewFinding[] =>
  questionsIn(investigation)
    .filter(({ doubts }) => doubts.length > 0)
    .flatMap((it) => noteOn(it, [...casesFor(it, requirement?.wanted).values()]));

/** The judge removes a question, makes it a failure, or leaves it. */
export async function settleQuestions(
  findings: ReviewFinding[],
  requirement: Requirement | undefined,
  judge: UserCommand | undefined,
): Promise<ReviewFinding[]> {
  const open = findings.filter(({ question, suppressed }) => question && !suppressed);
  const decisions = await askJudge(judge, requirement, open, ({ file, line, code, reason }) => ({
    kind: 'code',
    file,
    line,
    text: `${code}\n\n${reason}`,
  }));
  return findings.flatMap((finding) => judged(finding, decisions.get(finding), 'says no'));
}
