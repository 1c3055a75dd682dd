// Turns what the experiments have seen into findings: evidence as it is, and doubts as questions.
import type { Node } from '@babel/types';
import { isWithin, moduleOf } from '../../analysis/modules/module.ts';
import type { UserCommand } from '../../execute/user-command.ts';
import { groupedBy } from '../../model/grouped-by.ts';
import { askJudge, judged } from './alignment/judge.ts';
import type { Requirement } from './alignment/requirement.ts';
import { casesFor, isDoubt, keyOfCall, type Doubt } from './cheating/doubt.ts';
import type { Investigation } from './cheating/index.ts';
import type { AskedCase, ReviewFinding } from './model.ts';
import { findingOf, findingsOf, type Problem } from './problem.ts';
import { functionName } from './tests/examples.ts';

/** All that is in doubt about one function. */
export interface Question {
  /** The file and the function's name. */
  id: string;
  owner: Node;
  doubts: Doubt[];
}

export const listOf = (cases: AskedCase[]): string =>
  [...groupedBy(cases, ({ insteadOf, file, line }) => `\`${insteadOf}\` at ${file}:${line}`)]
    .map(([old, own]) => `${own.map(({ call }) => `\`${call}\``).join(', ')} in place of ${old}`)
    .join('; ');

export const keysOfCalls = ({ files }: Investigation): Set<string> =>
  new Set(files.flatMap(({ calls }) => calls.map((made) => keyOfCall(made, made.call))));

export function evidenceIn({ observed }: Investigation): ReviewFinding[] {
  const byNode = groupedBy(
    observed.filter((each) => !isDoubt(each)),
    ({ node }) => node,
  );
  const surest = (own: Problem[]): Problem[] =>
    own.toSorted((a, b) => Number(a.question ?? 0) - Number(b.question ?? 0)).slice(0, 1);
  return findingsOf('cheating', [...byNode.values()].flatMap(surest));
}

export function questionsIn({ observed }: Investigation): Question[] {
  const isProven = (owner: Node): boolean =>
    observed.some((each) => !isDoubt(each) && isWithin(each.node, owner));
  return [...groupedBy(observed.filter(isDoubt), ({ owner }) => owner)]
    .filter(([owner]) => !isProven(owner))
    .map(([owner, doubts]) => ({
      id: `${moduleOf(owner).file} ${functionName(owner)}`,
      owner,
      doubts,
    }));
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
export function notesOn(investigation: Investigation): ReviewFinding[] {
  const tested = keysOfCalls(investigation);
  return questionsIn(investigation).flatMap((question) =>
    noteOn(question, [...casesFor(question.doubts, tested).values()]),
  );
}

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
