// Hands the doubtful cases to a program of the user's choice.
import * as v from 'valibot';
import { FlipmutError } from '../../../model/errors.ts';
import { askCommand, type UserCommand } from '../../../execute/user-command.ts';
import type { Requirement } from './requirement.ts';

const FORMAT_VERSION = 1;

export interface DoubtfulCase {
  id: string;
  /** A test that may trace to nothing, a statement that may have no test, code that may be written to a test, or a test that has been rewritten. */
  kind: 'test' | 'statement' | 'code' | 'change';
  file: string;
  line: number;
  text: string;
}

const Reply = v.object({
  decisions: v.array(
    v.object({ id: v.string(), aligned: v.boolean(), reason: v.optional(v.string()) }),
  ),
});
export type JudgeDecision = v.InferOutput<typeof Reply>['decisions'][number];

/** A case that the judge leaves out stays doubtful. */
export async function askJudge(
  judge: UserCommand,
  { text, statements }: Pick<Requirement, 'text' | 'statements'>,
  tests: { file: string; line: number; name: string }[],
  cases: DoubtfulCase[],
): Promise<Map<string, JudgeDecision>> {
  const question = {
    version: FORMAT_VERSION,
    requirement: text,
    statements: statements.map((statement) => ({ id: statement.id, text: statement.text })),
    tests,
    cases,
  };
  const { output, errors, isLate, problem: failure } = await askCommand(judge, question);
  if (failure) {
    const advice = isLate ? ' Allow more with --judge-timeout.' : '';
    throw new FlipmutError(
      `The judge "${judge.command}" ${failure}.${advice}\n${errors}`.trimEnd(),
    );
  }
  const refuse = (problem: string): never => {
    throw new FlipmutError(
      `The reply of the judge "${judge.command}" ${problem}. It must print {"decisions": [{"id": "…", "aligned": true, "reason": "…"}]}.`,
    );
  };
  const parsed = v.safeParse(v.pipe(v.string(), v.trim(), v.parseJson(), Reply), output);
  if (!parsed.success) {
    const field = v.getDotPath(parsed.issues[0]);
    return refuse(
      field
        ? `has a missing or wrong "${field}"`
        : `is not a JSON object: ${JSON.stringify(output.slice(0, 80))}`,
    );
  }
  const decisions = new Map<string, JudgeDecision>();
  for (const decision of parsed.output.decisions) {
    if (!cases.some(({ id }) => id === decision.id))
      refuse(`decides "${decision.id}", which was not asked`);
    if (decisions.has(decision.id)) refuse(`decides "${decision.id}" twice`);
    decisions.set(decision.id, decision);
  }
  return decisions;
}
