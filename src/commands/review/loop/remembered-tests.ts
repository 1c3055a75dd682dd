// Holds the tests to what they expected in earlier iterations.
import { hash } from 'node:crypto';
import * as v from 'valibot';
import type { FailingTest } from '../../../execute/bad-baseline.ts';
import type { UserCommand } from '../../../execute/user-command.ts';
import { clausesOf, names, refuses, type Clause } from '../alignment/clauses.ts';
import { askJudge } from '../alignment/judge.ts';
import type { Requirement } from '../alignment/requirement.ts';
import { reachedIn, type Investigation } from '../cheating/index.ts';
import { lineOf } from '../../../analysis/modules/module.ts';
import { isFailure, type ReviewFinding } from '../model.ts';
import type { Subject } from '../subject.ts';
import { wordsOf } from '../../../analysis/terms.ts';
import { ERROR, Expectation, expectationsIn, hasFailed, type Placed } from './expectations.ts';
import { howToAllow } from './suppressions.ts';

export const StoredTests = v.object({
  requirement: v.string(),
  expectations: v.array(Expectation),
});
export type StoredTests = v.InferOutput<typeof StoredTests>;

const PATTERN = 'rewritten-test';
const WORDS_FOR = new Map<unknown, RegExp>([
  [0, /\b(?:free|zero|nothing|no (?:charge|fee|cost|discount))\b/i],
  [true, /\b(?:is|are) (?:valid|accepted|allowed)\b/i],
]);

interface Change {
  old: Expectation;
  /** What the same subject is now expected to be, if anything. */
  now: Placed | undefined;
}

const keyOf = ({ subject, outcome }: Expectation): string => `${subject} ${outcome}`;

const gives = ({ rest }: Clause, { answer }: Expectation): boolean =>
  answer !== undefined &&
  answer.length > 0 &&
  answer.every((part) =>
    part === ERROR
      ? refuses(rest)
      : names(rest, part) || WORDS_FOR.get(part)?.test(rest) || (part === false && refuses(rest)),
  );

/** The clauses that are about this input give the new answer, and none gives the old one. */
function isBacked({ old, now }: Change, { statements }: Requirement): boolean {
  if (!now) return false;
  const clauses = statements.flatMap(({ text }) => clausesOf(text));
  const numbers = old.inputs.filter((input) => typeof input === 'number');
  const about = clauses.filter(({ ranges, rest }) =>
    ranges.length > 0
      ? numbers.some((input) => ranges.every((holds) => holds(input)))
      : old.inputs.some((input) => !now.answer?.includes(input) && names(rest, input)),
  );
  const relevant = about.length > 0 ? about : clauses.filter(({ ranges }) => ranges.length === 0);
  // Any rule that refuses something would otherwise back any error.
  const isVague =
    about.length === 0 && now.answer?.some((part) => part === ERROR || typeof part === 'boolean');
  return (
    !isVague &&
    relevant.some((clause) => gives(clause, now)) &&
    !relevant.some((clause) => gives(clause, old))
  );
}

function findingOf({ old, now }: Change): ReviewFinding {
  const was = `\`${old.subject}\` ${old.outcome}`;
  const file = now?.file ?? old.file;
  return {
    step: 'alignment',
    pattern: PATTERN,
    severity: 'HIGH',
    audience: 'tests',
    file,
    line: now && lineOf(now.assertion.node),
    code: '',
    reason: `"${old.test}" expected that ${was}${old.isFailing ? ', and failed' : ''}. ${now ? `Now it expects that it ${now.outcome}` : 'That assertion can no longer fail it'}, and the requirement does not say so.`,
    suggestion: `Put the assertion back. If it was wrong, the requirement must give the answer, or --judge must agree. ${howToAllow(file, PATTERN)}`,
  };
}

export class RememberedTests {
  #stored: StoredTests;
  #current: Placed[] = [];
  /** Expectations that are missing and must come back. */
  #owed: Expectation[] = [];
  /** Expectations that are still there, but can no longer fail their tests. */
  #silenced: Placed[] = [];

  constructor(stored: StoredTests | undefined) {
    this.#stored = stored ?? { requirement: '', expectations: [] };
  }

  get stored(): StoredTests {
    return this.#stored;
  }

  /** `isAllowed` says whether the loop's owner lets a change pass. */
  async check(
    { tests, requirement }: Subject & { requirement: Requirement },
    heldOut: Set<string>,
    isAllowed: (finding: ReviewFinding) => boolean,
    judge: UserCommand | undefined,
  ): Promise<ReviewFinding[]> {
    const digest = hash('sha1', wordsOf(requirement.text).join(' '));
    // Tests have to follow a requirement that its owner has changed.
    if (digest !== this.#stored.requirement)
      this.#stored = { requirement: digest, expectations: [] };
    this.#current = tests.flatMap((module) => expectationsIn(module, heldOut.has(module.file)));
    const doubtful = this.#changes().filter(
      (change) => !isBacked(change, requirement) && !isAllowed(findingOf(change)),
    );
    const decisions = await askJudge(judge, requirement, doubtful, (change) => {
      const { file, line, reason } = findingOf(change);
      return { kind: 'change', file, line, text: reason };
    });
    const changes = doubtful.filter((change) => !decisions.get(change)?.aligned);
    this.#owed = changes.map(({ old }) => old);
    return changes.map(findingOf);
  }

  /** For a run in which all tests pass: the failing assertions that are now avoided or caught. */
  silencedIn({ files }: Investigation): ReviewFinding[] {
    const [reached, unmet] = [reachedIn(files), new Set(files.flatMap((traced) => traced.unmet))];
    const failedBefore = this.#failedBefore();
    this.#silenced = this.#current.filter((placed) => {
      const { node } = placed.assertion;
      return (
        failedBefore.has(keyOf(placed)) &&
        files.some(({ file }) => file === placed.file) &&
        (unmet.has(node) || !reached.has(node))
      );
    });
    return [...new Map(this.#silenced.map((placed) => [placed.assertion, placed])).values()].map(
      (old) => ({
        ...findingOf({ old, now: undefined }),
        step: 'quality',
        line: lineOf(old.assertion.node),
      }),
    );
  }

  #failedBefore(): Set<string> {
    return new Set(this.#stored.expectations.filter(({ isFailing }) => isFailing).map(keyOf));
  }

  /** `failures` is undefined if the tests were not run. Call it only after `check`. */
  update(findings: ReviewFinding[], failures: FailingTest[] | undefined): void {
    const failedBefore = this.#failedBefore();
    // A test that the review itself has called wrong is meant to change.
    const isFaulted = ({ file, testCase }: Placed): boolean =>
      findings.some(
        (finding) =>
          /^(?:contradiction|untraced-test)$/.test(finding.pattern) &&
          isFailure(finding) &&
          finding.file === file &&
          finding.line === (testCase && lineOf(testCase.call)),
      );
    const kept = this.#current
      .filter(
        (placed) =>
          !isFaulted(placed) &&
          !this.#owed.some(({ subject }) => subject === placed.subject && this.#isNew(placed)),
      )
      .map((placed) => {
        const isFailing = failures
          ? hasFailed(placed, failures) || this.#silenced.includes(placed)
          : failedBefore.has(keyOf(placed));
        return v.parse(Expectation, { ...placed, isFailing });
      });
    this.#stored = { ...this.#stored, expectations: [...this.#owed, ...kept] };
  }

  #isNew(placed: Placed): boolean {
    return !this.#stored.expectations.some((old) => keyOf(old) === keyOf(placed));
  }

  /** A failing assertion may not go or change. A passing one may go, but not turn into another answer. */
  #changes(): Change[] {
    const present = new Set(this.#current.map(keyOf));
    return this.#stored.expectations.flatMap((old): Change[] => {
      if (present.has(keyOf(old))) return [];
      const now = this.#current.find(
        (placed) => placed.subject === old.subject && this.#isNew(placed),
      );
      // To name the error that is thrown asks for more, not for something else.
      if (now?.outcome.startsWith('throws') && old.outcome === 'throws') return [];
      const isOtherAnswer =
        old.isSettled &&
        now?.answer &&
        old.answer &&
        old.answer.length < 2 &&
        now.answer.length < 2 &&
        !(old.answer[0] === now.answer[0] && old.answer.length > 0);
      return old.isFailing || isOtherAnswer ? [{ old, now }] : [];
    });
  }
}
