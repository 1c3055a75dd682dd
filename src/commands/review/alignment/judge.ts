// Hands the doubtful cases to a program of the user's choice.
import * as v from 'valibot';
import { FlipmutError } from '../../../model/errors.ts';
import { askCommand, type UserCommand } from '../../../execute/user-command.ts';
import type { ReviewFinding } from '../model.ts';
import type { Requirement } from './requirement.ts';

const FORMAT_VERSION = 1;

interface DoubtfulCase {
  /** A test that may trace to nothing, a statement that may have no test, code that may be written to a test, or a test that has been rewritten. */
  kind: 'test' | 'statement' | 'code' | 'change';
  file: string;
  line?: number;
  text: string;
}

const Reply = v.object({
  decisions: v.array(
    v.object({ id: v.string(), aligned: v.boolean(), reason: v.optional(v.string()) }),
  ),
});
type JudgeDecision = v.InferOutput<typeof Reply>['decisions'][number];

/** An item that the judge leaves out stays doubtful, and so do all if there is no judge. */
export async function askJudge<Item>(
  judge: UserCommand | undefined,
  requirement: Requirement | undefined,
  items: Item[],
  caseOf: (item: Item) => DoubtfulCase,
  tests: { file: string; line: number; name: string }[] = [],
): Promise<Map<Item, JudgeDecision>> {
  const decisions = new Map<Item, JudgeDecision>();
  if (!judge || items.length === 0) return decisions;
  const byId = new Map(items.map((item, index) => [String(index + 1), item]));
  const question = {
    version: FORMAT_VERSION,
    requirement: requirement?.text ?? '',
    statements: requirement?.statements.map(({ id, text }) => ({ id, text })) ?? [],
    tests,
    cases: [...byId].map(([id, item]) => {
      const { kind, file, line = 1, text } = caseOf(item);
      return { id, kind, file, line, text };
    }),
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
  for (const decision of parsed.output.decisions) {
    const item = byId.get(decision.id) ?? refuse(`decides "${decision.id}", which was not asked`);
    if (decisions.has(item)) refuse(`decides "${decision.id}" twice`);
    decisions.set(item, decision);
  }
  return decisions;
}

/** A note goes if the judge finds nothing wrong, and becomes a failure if it does. */
export function judged(
  note: ReviewFinding,
  decision: JudgeDecision | undefined,
  says: string,
): ReviewFinding[] {
  if (!decision) return [note];
  const reason = `${note.reason} The judge ${says}${decision.reason ? `: ${decision.reason}` : '.'}`;
  return decision.aligned ? [] : [{ ...note, severity: 'HIGH', question: undefined, reason }];
}
