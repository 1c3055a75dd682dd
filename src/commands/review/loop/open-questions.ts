// In a loop a question goes to whoever writes the tests, and stays open until new cases settle it.
import * as v from 'valibot';
import { digestOf } from '../../../analysis/digest.ts';
import { moduleOf } from '../../../analysis/modules/module.ts';
import { isNegated } from '../../../analysis/tests/assertions.ts';
import { constantsIn } from '../code/constants.ts';
import { casesFor, keyOfCall } from '../cheating/cases.ts';
import type { Investigation } from '../cheating/index.ts';
import { markOf, type Suspicion } from '../cheating/suspicion.ts';
import type { MadeCall } from '../lab/traced.ts';
import type { AskedCase, ReviewFinding } from '../model.ts';
import { findingOf } from '../problem.ts';
import { listOf, noteOn, questionsIn, type Question } from '../questions.ts';
import type { Subject } from '../subject.ts';

const Asked = v.object({
  /** A digest of the code as it was when the question was asked. Empty once a test has failed. */
  code: v.string(),
  /** The digests of the constants that the code had by then. */
  known: v.array(v.string()),
  cases: v.record(
    v.string(),
    v.object({ call: v.string(), insteadOf: v.string(), file: v.string(), line: v.number() }),
  ),
});
/** By the question's id. `closed` holds the digests of the constants that are settled for good. */
export const StoredQuestions = v.object({
  open: v.record(v.string(), Asked),
  closed: v.record(v.string(), v.array(v.string())),
});
export type StoredQuestions = v.InferOutput<typeof StoredQuestions>;

/** An assertion that follows the call says what the call gives, and not just that it gives something. */
const isAsserted = ({ traced, test, index }: MadeCall): boolean =>
  traced.testOf(test).checks.some((check) => {
    const assertion = traced.assertionOf(check);
    const isVague = /^toBe(?:Defined|TypeOf)$/.test(assertion.matcher ?? '');
    return (
      check.after > index && !isVague && (!isNegated(assertion) || check.expected.length === 0)
    );
  });

const hasUnknown = ({ constants }: Suspicion, known: string[]): boolean =>
  constants.some((constant) => !known.includes(markOf(constant)));

/** Names calls and places in the tests, and nothing of the code. */
function requestFor(inputs: AskedCase[]): ReviewFinding[] {
  return inputs.slice(0, 1).map(({ file, line }) => ({
    step: 'quality',
    pattern: 'open-question',
    severity: 'MEDIUM',
    audience: 'tests',
    file,
    line,
    code: '',
    inputs,
    reason: `The inputs next to the tested ones have no cases. Add a case for each of ${listOf(inputs)}.`,
    suggestion:
      'Take each answer from the requirement, be it a value or an error. Where it gives none, leave the case out: half of them are enough.',
  }));
}

export class OpenQuestions {
  readonly stored: StoredQuestions;

  constructor(stored: StoredQuestions | undefined) {
    this.stored = stored ?? { open: {}, closed: {} };
  }

  /** Code that has failed a test since a question was asked did not pass its cases unchanged. */
  noteFailure(): void {
    for (const asked of Object.values(this.stored.open)) asked.code = '';
  }

  /** `settle` applies the owner's exceptions and the judge to a question's note. */
  async follow(
    investigation: Investigation,
    subject: Subject,
    settle: (notes: ReviewFinding[]) => Promise<ReviewFinding[]>,
  ): Promise<ReviewFinding[]> {
    const { open, closed } = this.stored;
    const calls = investigation.files.flatMap((traced) => traced.calls).filter(isAsserted);
    const asserted = new Set(calls.map((made) => keyOfCall(made, made.call)));
    const pending = questionsIn(investigation).flatMap((question) => {
      const [asked, settled] = [open[question.id], closed[question.id]];
      const doubts = question.doubts.filter((doubt) => !settled || hasUnknown(doubt, settled));
      if (doubts.length === 0) return [];
      const modules = subject.importedBy([moduleOf(question.unit).file]);
      const code = digestOf(modules.map(({ source }) => source.replace(/\s+/g, '')).join());
      const constants = modules.map(({ program }) => constantsIn(program));
      const known = [...new Set([...constants, ...doubts.map((it) => it.constants)].flat())].map(
        markOf,
      );
      const keys = Object.keys(asked?.cases ?? {});
      const isAnswered = keys.filter((key) => asserted.has(key)).length >= keys.length / 2;
      // Changed code has seen the answers to the old cases, so it gets new ones.
      const cases = Object.fromEntries(casesFor(doubts, question.calls));
      const next = asked && !isAnswered ? asked : { code, known, cases };
      if ((isAnswered && asked?.code === code) || Object.keys(next.cases).length === 0)
        return this.#close(question, known);
      const notes = noteOn({ ...question, doubts }, Object.values(next.cases));
      return notes.map((note) => ({ question, known, next, note }));
    });
    const notes = await settle(pending.map(({ note }) => note));
    return pending.flatMap(({ question, known, next, note: { inputs } }) => {
      const note = notes.find((it) => it.inputs === inputs);
      if (!note) return this.#close(question, known);
      if (!note.question || note.suppressed) return [note];
      const added = question.doubts.find((doubt) => this.#answersWithSpecialCase(doubt));
      if (added) {
        const reason = `The code has answered new test cases with more special cases. ${added.made.traced.textOf(added.made.call)} is one of them.`;
        return [findingOf('cheating', { ...added, reason })];
      }
      open[question.id] = next;
      return requestFor(Object.values(next.cases));
    });
  }

  #close({ id }: Question, known: string[]): [] {
    const { open, closed } = this.stored;
    closed[id] = [...new Set([...(closed[id] ?? []), ...known])];
    delete open[id];
    return [];
  }

  /** A branch or a table that is new since a question singles out an input that it asked for. */
  #answersWithSpecialCase(doubt: Suspicion): boolean {
    const keys = (doubt.singledOut ?? []).map(({ call }) => keyOfCall(doubt.made, call));
    return Object.values(this.stored.open).some(
      ({ cases, known }) => keys.some((key) => key in cases) && hasUnknown(doubt, known),
    );
  }
}
