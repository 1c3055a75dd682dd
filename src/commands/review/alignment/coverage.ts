// Which tests go beyond the requirement, and which statements go untested. Other words prove
// nothing, so a gap is clear only where tags, or what the tests call and assert, bear it out.
import { boundNames } from '../../../analysis/nodes.ts';
import { evaluate, leavesOf } from '../code/values.ts';
import { functionName } from '../tests/examples.ts';
import { numbersMissingFrom, refuses } from './clauses.ts';
import { conductOf } from './conduct.ts';
import type { Requirement, Statement } from './requirement.ts';
import { shared, termsOf } from '../../../analysis/terms.ts';
import type { Trace } from './trace.ts';

/** The functions that a test calls, and the parameters that it fills, as `function(parameter)`. */
const usesOf = ({ test }: Trace): string[] =>
  conductOf(test).calls.flatMap(({ call, owner }) => {
    const name = functionName(owner).replace(/^.*\./, '');
    const parameters = owner.params.slice(0, call.arguments.length).map(boundNames);
    return [name, ...parameters.map((names) => `${name}(${names.join(' ')})`)];
  });

export class Coverage {
  readonly #requirement: Requirement;
  readonly #traces: Trace[];
  /** The values that the tests are written with, and the length of each text and list. */
  readonly #numbers: unknown[];

  constructor(requirement: Requirement, traces: Trace[]) {
    this.#requirement = requirement;
    this.#traces = traces;
    const values = traces
      .flatMap(({ test }) => conductOf(test).code)
      .map((it) => evaluate(it)?.value);
    const sizes = values.map((it) => (typeof it === 'string' || Array.isArray(it) ? it.length : 0));
    this.#numbers = [...values.flatMap(leavesOf), ...sizes];
  }

  isCovered(statement: Statement, traces = this.#traces): boolean {
    const { title, statements: all } = this.#requirement;
    const others = all.filter((other) => other !== statement && other.isBinding);
    // Only the words that no other statement has can show which one a test is about.
    const own = termsOf(statement.text.replace(statement.id, ''));
    for (const term of termsOf([title, ...others.map(({ text }) => text)].join(' ')))
      own.delete(term);
    return traces.some(({ statements, by, allTerms }) => {
      const mentions = shared(own, allTerms).length;
      if (statements.includes(statement)) return by === 'tag' || own.size === 0 || mentions > 0;
      return by !== 'tag' && mentions >= Math.max(1, own.size / 2);
    });
  }

  /** Why it is clear that no test covers a statement, if it is. */
  whyUncovered({ text, hasTag, number }: Statement): string | undefined {
    const untagged = this.#traces.filter((it) => it.by !== 'tag' && it.unknownTags.length === 0);
    if (untagged.length === 0) return hasTag || number ? 'Every test names another.' : undefined;
    const wantsError = /\b(?:throw|reject|rais)|Error\b/.test(text) && refuses(text);
    return wantsError && !untagged.some(({ test }) => conductOf(test).mayExpectRefusal)
      ? 'No test expects an error.'
      : undefined;
  }

  /**
   * The function or optional parameter that a test's title is about, and that the requirement does
   * not name. It counts only if other tests cover every statement, so that none is left for it.
   */
  unaskedIn(trace: Trace): string | undefined {
    const { wanted, statements } = this.#requirement;
    const binding = statements.filter(({ isBinding }) => isBinding);
    // A title that is just an example names a function without saying anything of it.
    const title = termsOf(trace.test.titles.at(-1)?.replace(/[\w$.]+\(.*/s, '') ?? '');
    return (trace.by === 'tag' || binding.length === 0 ? [] : usesOf(trace)).find((use) => {
      const [name = '', parameter] = use.split('(');
      const terms = termsOf(parameter ?? name);
      if (shared(terms, title).length === 0 || shared(terms, termsOf(wanted)).length > 0)
        return false;
      const others = this.#traces.filter((other) => !usesOf(other).includes(use));
      const isOptional = !parameter || others.some((other) => usesOf(other).includes(name));
      return isOptional && binding.every((statement) => this.isCovered(statement, others));
    });
  }

  /** The numbers of a statement that no test uses, nor one next to them. */
  untouchedNumbersOf({ text, id }: Statement): number[] {
    return numbersMissingFrom(this.#numbers, text.replace(id, ''));
  }
}
