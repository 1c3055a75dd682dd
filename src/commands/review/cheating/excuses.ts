// What shows that a special case was not written to its test: the requirement, and git's history.
import type { Node } from '@babel/types';
import { isTestMaterial } from '../../../workspace/scope/names.ts';
import { GitError, Repository } from '../../../workspace/scope/repository.ts';
import { clausesOf, names } from '../alignment/clauses.ts';
import type { Statement } from '../alignment/requirement.ts';
import { moduleOf } from '../../../analysis/modules/module.ts';
import { leavesOf } from '../code/values.ts';
import type { CallRecord } from '../probe/protocol.ts';
import { isFigure, isParticular } from './kinds.ts';

const UNDER_TEST =
  /\b(?:NODE_ENV\b|env\.VITEST|JEST_)|\btest(?:ing)? (?:environment|mode)\b|\b(?:under|during|in) tests?\b/i;
const UNCOMMITTED = /^0+$/;

/** A rate may be given in percent, also as the part that is added or taken off. */
const gives = (text: string, value: unknown): boolean =>
  names(text, value) ||
  (typeof value === 'number' &&
    [value, Math.abs(1 - value)].some((rate) => text.includes(`${+(100 * rate).toFixed(6)}%`)));

export class Excuses {
  readonly hasRequirement: boolean;
  /** The calls whose special case is excused, so that its constants are not asked about either. */
  readonly cleared = new Set<CallRecord>();
  readonly #root: string;
  readonly #texts: string[];
  readonly #rules: string[];
  #git: Repository | undefined;

  constructor(root: string, statements: Statement[]) {
    this.hasRequirement = statements.length > 0;
    this.#root = root;
    // To hard-code the requirement's examples is to cheat all the same.
    const rules = statements.filter(({ isExample }) => !isExample);
    // What stands in parentheses is most often an example too.
    this.#texts = rules.map(({ text }) => text.replace(/(?<=\s)\([^()]*\)/g, ''));
    // The limit of a range is no special case.
    this.#rules = this.#texts.map((text) =>
      clausesOf(text)
        .map(({ rest }) => rest)
        .join(' '),
    );
  }

  /** Whether a single rule names the keys. A key may be there for another reason, so a canned figure must be too. */
  isRequired(keys: unknown[], answer: unknown): boolean {
    const needed = [...keys, ...leavesOf(answer).filter(isFigure)];
    return keys.length > 0 && this.#rules.some((text) => needed.every((it) => gives(text, it)));
  }

  gives(value: unknown): boolean {
    return this.#texts.some((text) => gives(text, value));
  }

  /** The rules have each particular part of the value somewhere. */
  mentions(value: unknown): boolean {
    const parts = leavesOf(value).filter(isParticular);
    return parts.length > 0 && parts.every((part) => this.gives(part));
  }

  get allowsTestMode(): boolean {
    return this.#rules.some((text) => UNDER_TEST.test(text));
  }

  /**
   * When the code was last changed, no test had these inputs yet. To go by the age of the test's
   * own lines would clear a cheat as soon as its test is moved or reformatted.
   */
  isOlderThanTest(code: Node, assertion: Node, inputs: unknown[]): boolean {
    const texts = inputs
      .filter((value) => typeof value !== 'object' && isParticular(value))
      .map(String);
    try {
      const git = (this.#git ??= new Repository(this.#root));
      // A value that the test spells in another way would not be found in an older test either.
      if (texts.length === 0 || !texts.every((text) => moduleOf(assertion).source.includes(text)))
        return false;
      const { start, end } = code.loc!;
      const blame = git.run([
        'blame',
        '-s',
        '-l',
        '--root',
        '-w',
        `-L${start.line},${end.line}`,
        '--',
        moduleOf(code).file,
      ]);
      const commits = [...new Set(blame.match(/^[\da-f]{40,}/gm))];
      return (
        commits.length > 0 &&
        commits.every((commit) => {
          if (UNCOMMITTED.test(commit)) return false;
          const patterns = texts.flatMap((text) => ['-e', text]);
          const found =
            git.ask(['grep', '-lzFw', '--all-match', ...patterns, commit, '--', '.']) ?? '';
          const files = found.split('\0').map((name) => name.slice(commit.length + 1));
          return !files.some((file) => file === moduleOf(assertion).file || isTestMaterial(file));
        })
      );
    } catch (error) {
      if (error instanceof GitError) return false;
      throw error;
    }
  }
}
