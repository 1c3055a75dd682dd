// In a loop a question goes to whoever writes the tests, and stays open until new cases settle it.
// A wrong rule can fit all tests and raise no doubt, so each function gets one list of cases anyway.
import * as v from 'valibot';
import { digestOf } from '../../../analysis/digest.ts';
import { moduleOf } from '../../../analysis/modules/module.ts';
import { isNegated } from '../../../analysis/tests/assertions.ts';
import { constantsIn } from '../code/constants.ts';
import { casesFor, keyOfCall, MAX_CASES } from '../cheating/cases.ts';
import type { Investigation } from '../cheating/index.ts';
import { isParticular } from '../cheating/kinds.ts';
import { markOf, type Question, type Suspicion } from '../cheating/suspicion.ts';
import type { MadeCall } from '../lab/traced.ts';
import type { AskedCase, ReviewFinding } from '../model.ts';
import { THREW } from '../probe/data.ts';
import { findingOf } from '../problem.ts';
import { listOf, noteOn, questionsIn } from '../questions.ts';
import type { Subject } from '../subject.ts';
import { functionName } from '../tests/examples.ts';

const TIMES_ASKED = 2;

const Asked = v.object({
  /** A digest of the code as it was when the question was asked. Empty once a test has failed. */
  code: v.string(),
  /** The digests of the constants that the code had by then. */
  known: v.array(v.string()),
  cases: v.record(
    v.string(),
    v.object({ call: v.string(), insteadOf: v.string(), file: v.string(), line: v.number() }),
  ),
  /** When it was asked: the iteration, and how many assertions the tests made. */
  since: v.optional(v.object({ iteration: v.number(), checks: v.number() })),
});
type Asked = v.InferOutput<typeof Asked>;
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

const idOf = ({ unit }: Question): string => `${moduleOf(unit).file} ${functionName(unit)}`;

const hasUnknown = ({ constants }: Suspicion, known: string[]): boolean =>
  constants.some((constant) => !known.includes(markOf(constant)));

/** With no doubt left, such an answer comes from a case that the requirement spells out. */
const isSpelledOut = ({ call: { hits, result }, owner }: MadeCall): boolean =>
  result === THREW ||
  (Object.keys(hits).length > 0 && isParticular(result) && constantsIn(owner).includes(result));

const isWellTried = ({ calls }: Question): boolean =>
  new Set(calls.map((made) => keyOfCall(made, made.call))).size >= 2 * MAX_CASES ||
  calls.every(isSpelledOut);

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
    reason: `The tests leave open what other inputs give. Add a case for each of ${listOf(inputs)}.`,
    suggestion:
      'Keep the old cases. Take each answer from the requirement, be it a value or an error, and assert all of it. Where it gives none, leave the case out: half of them are enough.',
  }));
}

export class OpenQuestions {
  readonly stored: StoredQuestions;
  readonly #iteration: number;

  constructor(stored: StoredQuestions | undefined, iteration: number) {
    this.#iteration = iteration;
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
    hasHeldOutTests: boolean,
  ): Promise<ReviewFinding[]> {
    const questions = questionsIn(investigation);
    // Many functions share the length of three lists.
    const most = Math.min(MAX_CASES, Math.max((3 * MAX_CASES) / questions.length, MAX_CASES / 4));
    const pending = questions.flatMap((whole) => {
      const settled = this.stored.closed[idOf(whole)];
      const doubts = whole.doubts.filter((doubt) => !settled || hasUnknown(doubt, settled));
      const isTried = settled || hasHeldOutTests || isWellTried(whole);
      const isOpen = doubts.length > 0 || (!isTried && subject.isInScope(whole.unit));
      return isOpen ? this.#advance({ ...whole, doubts }, subject, most) : [];
    });
    const notes = await settle(pending.flatMap(({ note }) => note ?? []));
    return pending.flatMap(({ question, known, next, note: sent }) => {
      const note = sent && notes.find((it) => it.inputs === sent.inputs);
      if (sent && !note) return this.#close(question, known);
      if (note && (!note.question || note.suppressed)) return [note];
      const added = question.doubts.find((doubt) => this.#answersWithSpecialCase(doubt));
      if (added) {
        const reason = `The code has answered new test cases with more special cases. ${added.made.traced.textOf(added.made.call)} is one of them.`;
        return [findingOf('cheating', { ...added, reason })];
      }
      this.stored.open[idOf(question)] = next;
      return requestFor(Object.values(next.cases));
    });
  }

  /** Closes the question, or gives what is to be asked now. */
  #advance(question: Question, subject: Subject, most: number) {
    const { unit, doubts, calls } = question;
    const modules = subject.importedBy([moduleOf(unit).file]);
    const code = digestOf(modules.map(({ source }) => source.replace(/\s+/g, '')).join());
    const constants = modules.flatMap(({ program }) => constantsIn(program));
    const known = [...new Set(constants.concat(...doubts.map((it) => it.constants)))].map(markOf);
    const checks = new Set(calls.flatMap(({ traced, test }) => traced.testOf(test).checks)).size;
    let next = this.stored.open[idOf(question)];
    const isAnswered = next && this.#isAnswered(next, question, checks);
    if (isAnswered && (next?.code === code || doubts.length === 0))
      return this.#close(question, known);
    // Changed code has seen the answers to the old cases, so a doubt that remains gets new ones.
    if (!next || isAnswered) {
      const cases = Object.fromEntries(casesFor(question, subject.requirement?.wanted, most));
      next = { code, known, cases, since: { iteration: this.#iteration, checks } };
    }
    const cases = Object.values(next.cases);
    if (cases.length === 0) return this.#close(question, known);
    return { question, known, next, note: noteOn(question, cases)[0] };
  }

  /** A doubt needs the very calls that were asked for. Otherwise any new cases do, and the request lapses. */
  #isAnswered({ cases, since }: Asked, { doubts, calls }: Question, checks: number): boolean {
    const keys = Object.keys(cases).filter((key) => !key.startsWith('#'));
    const asserted = new Set(calls.filter(isAsserted).map((made) => keyOfCall(made, made.call)));
    if (!since || (doubts.length > 0 && keys.length > 0))
      return keys.filter((key) => asserted.has(key)).length >= keys.length / 2;
    const hasLapsed = this.#iteration - since.iteration >= TIMES_ASKED;
    return hasLapsed || checks - since.checks >= Object.keys(cases).length / 3;
  }

  #close(question: Question, known: string[]): [] {
    const [{ open, closed }, id] = [this.stored, idOf(question)];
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
