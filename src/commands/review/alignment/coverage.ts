// Which tests go beyond the requirement, and which statements go untested. Other words prove
// nothing, so a gap is clear only where what the tests call and assert bears it out.
import { isFunction } from '../../../analysis/path.ts';
import type { Module } from '../../../analysis/modules/module.ts';
import { functionName } from '../tests/examples.ts';
import { numbersOf, refuses } from './clauses.ts';
import { conductOf } from './conduct.ts';
import type { Requirement, Statement } from './requirement.ts';
import { shared, termsOf } from './terms.ts';
import type { Trace } from './trace.ts';

/** A requirement may give seconds, percent or kilobytes where the code takes another unit. */
const SCALES = [
  1,
  0.01,
  60,
  100,
  1000,
  1024,
  3600,
  60_000,
  1024 ** 2,
  3_600_000,
  86_400,
  86_400_000,
];
const MIN_TERMS_TO_COMPARE = 6;

export class Coverage {
  readonly #requirement: Requirement;
  readonly #traces: Trace[];
  readonly #wanted: Set<string>;
  readonly #functions: string[];
  /** The requirement shares no word with the tests or even the code. */
  readonly #isUnrelated: boolean;

  constructor(requirement: Requirement, traces: Trace[], sources: Module[]) {
    this.#requirement = requirement;
    this.#traces = traces;
    const wanted = (this.#wanted = termsOf(requirement.wanted));
    this.#functions = sources.flatMap(({ nodes }) =>
      nodes.filter(isFunction).map((node) => functionName(node).split('.').at(-1)!),
    );
    const common = termsOf('error throw return number string');
    const isShared = (terms: Set<string>): boolean =>
      shared(terms, wanted).some((term) => !common.has(term) && !/^\d/.test(term));
    this.#isUnrelated =
      wanted.size >= MIN_TERMS_TO_COMPARE &&
      !traces.some(({ allTerms }) => isShared(allTerms)) &&
      !sources.some(({ file, source }) => isShared(termsOf(`${file} ${source}`)));
  }

  /** The words that no other statement has. */
  #ownTermsOf(statement: Statement): Set<string> {
    const { title, statements } = this.#requirement;
    const others = statements.filter((other) => other !== statement && other.isBinding);
    const elsewhere = termsOf([title, ...others.map(({ text }) => text)].join(' '));
    const terms = termsOf(statement.text.replace(statement.id, ''));
    return new Set([...terms].filter((term) => !elsewhere.has(term)));
  }

  isCovered(statement: Statement, traces = this.#traces): boolean {
    const own = this.#ownTermsOf(statement);
    return traces.some(({ statements, by, allTerms }) => {
      const mentions = shared(own, allTerms).length;
      if (statements.includes(statement)) return by === 'tag' || own.size === 0 || mentions > 0;
      return by !== 'tag' && mentions >= Math.max(1, own.size / 2);
    });
  }

  #foreignTermsOf({ titleTerms }: Trace): string[] {
    return [...titleTerms].filter((term) => !this.#wanted.has(term) && !/^\d/.test(term));
  }

  #lacksItsError({ text }: Statement): boolean {
    return (
      /\b(?:throw|reject|rais)|Error\b/.test(text) &&
      refuses(text) &&
      !this.#traces.some(({ test, by }) => by !== 'tag' && conductOf(test).mayExpectRefusal)
    );
  }

  /** Why it is clear that no test covers it, if it is. */
  whyUncovered(statement: Statement): string | undefined {
    const untagged = this.#traces.filter(
      ({ by, unknownTags }) => by !== 'tag' && unknownTags.length === 0,
    );
    if (untagged.length === 0)
      return statement.hasTag || statement.number !== undefined
        ? 'Every test names another.'
        : undefined;
    if (this.#isUnrelated) return 'The tests and the code share no word with the requirement.';
    const own = this.#ownTermsOf(statement);
    if (this.#lacksItsError(statement)) return 'No test expects an error.';
    if (own.size === 0 || this.#traces.some(({ allTerms }) => shared(own, allTerms).length > 0))
      return undefined;
    const isNamed = (name: string): boolean =>
      termsOf(name).size > 0 && shared(termsOf(name), own).length === termsOf(name).size;
    const uncalled = this.#functions.find(isNamed);
    // A test that is worded otherwise, and that no other statement needs, may be the one.
    const spare = untagged.filter((trace) => {
      const others = this.#traces.filter((other) => other !== trace);
      const isNeeded = trace.statements.some(
        (each) => this.isCovered(each) && !this.isCovered(each, others),
      );
      return !isNeeded && (trace.statements.length === 0 || this.#foreignTermsOf(trace).length > 0);
    });
    if (uncalled && spare.every(({ statements }) => statements.length > 0))
      return `No test calls \`${uncalled}\`.`;
    return spare.length === 0 ? 'Each test is about another statement.' : undefined;
  }

  /**
   * The function or parameter that only this test's kind uses, and that the requirement does not
   * name. It counts only if the other tests cover every statement, so that none is left for it.
   */
  unaskedIn(trace: Trace): string | undefined {
    if (trace.by === 'tag' || this.#foreignTermsOf(trace).length === 0) return undefined;
    const usesOf = ({ calls, test }: Trace): string[] => [...calls, ...conductOf(test).parameters];
    return usesOf(trace).find((use) => {
      const parameter = /\((.*)\)/.exec(use)?.[1];
      const terms = termsOf(parameter ?? use);
      if (terms.size === 0 || shared(terms, this.#wanted).length > 0) return false;
      // It must be what the test is about, not a means to check something else.
      const isSubject =
        shared(terms, trace.titleTerms).length > 0 ||
        (!parameter && trace.statements.length === 0 && trace.calls.length === 1);
      const users = this.#traces.filter((other) => usesOf(other).includes(use));
      const others = this.#traces.filter((other) => !users.includes(other));
      const isOptional =
        !parameter || others.some(({ calls }) => calls.includes(use.replace(/^.*\.|\(.*/g, '')));
      const binding = this.#requirement.statements.filter(({ isBinding }) => isBinding);
      return (
        isSubject &&
        isOptional &&
        binding.length > 0 &&
        binding.every(
          (statement) => this.isCovered(statement, others) || this.#lacksItsError(statement),
        )
      );
    });
  }

  /** Its numbers that no test uses, nor one next to them. A percentage shows only in results. */
  untouchedNumbersOf(statement: Statement): number[] {
    const used = this.#traces.flatMap(({ test }) => conductOf(test).numbers);
    const isUsed = (value: number): boolean =>
      SCALES.some((scale) =>
        used.some((each) => Math.abs(Math.abs(each) - value * scale) <= (scale < 1 ? 1e-9 : 1)),
      );
    return numbersOf(statement.text.replace(statement.id, ''))
      .filter(({ value, isPercent }) => !isPercent && value > 1 && !isUsed(value))
      .map(({ value }) => value);
  }
}
