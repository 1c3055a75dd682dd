// Turns examples into drafts that edit the test files they come from.
import fs from 'node:fs';
import path from 'node:path';
import { isFile } from '../../../analysis/files.ts';
import type { Import } from '../../../analysis/imports.ts';
import { Module } from '../../../analysis/modules/module.ts';
import { isTypeScript } from '../../../analysis/parse.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { cached, memoized } from '../../../model/memoized.ts';
import type { Edit } from '../../../model/mutant.ts';
import type { Proposal } from '../../../store/suggestions.ts';
import type { Check } from '../checks/check.ts';
import type { ConditionFinder } from '../code/limits.ts';
import type { Suite } from '../scenario/suite.ts';
import { namesIn, unusedName } from '../scenario/syntax.ts';
import type { MutantSearch, Run } from '../search/runs.ts';
import type { Target } from '../targets.ts';
import { examplesFor, type Example, type Form } from './examples.ts';
import { formatterFor } from './formatter.ts';
import { fitsIntoTest, rowOf } from './forms.ts';
import { importFor } from './imports.ts';
import { withLineBreaksOf } from './layout.ts';
import { Placer } from './placement.ts';
import { SPELLINGS, type Spelling } from './statements.ts';
import { titlesFor } from './title.ts';

/** More than this in one test, and it is no longer about one thing. */
const MAX_ADDED_ASSERTIONS = 4;
const MAX_LINES = 30;

/** A proposal that is not proven yet. */
export interface Draft extends Omit<Proposal, 'id' | 'kills' | 'sources' | 'header'> {
  /** The file that `edits` are made to. A new one starts with little or nothing in it. */
  suite: Suite;
  edits: Edit[];
  spelling: Spelling;
  /** The mutants that the draft should kill. */
  claims: Target[];
  /** The edits with which its test can be run alone, by a title and its position among namesakes. */
  trial?: { edits: Edit[]; title: string; position: number };
}

/** A proposal of an earlier run, or a draft that was proven in this one. */
export type Taken = Pick<Proposal, 'file' | 'title' | 'origin'>;

const withoutMargin = (text: string): string =>
  text.replaceAll('\r', '').replace(new RegExp(`^${/^[ \t]*/.exec(text)?.[0]}`, 'gm'), '');

export class Drafter {
  readonly #root: string;
  readonly #conditionOf: ConditionFinder;
  readonly #placerOf: (suite: Suite) => Promise<Placer>;
  readonly #taken: Taken[];
  readonly #triedForms = cached<Run, Set<Form>>(() => new Set());
  #count = 0;

  constructor(root: string, conditionOf: ConditionFinder, taken: Taken[]) {
    this.#root = root;
    this.#conditionOf = conditionOf;
    this.#placerOf = memoized(
      async (it: Suite) => new Placer(it, await formatterFor(root, it.name)),
    );
    this.#taken = taken;
  }

  /** Each draft in all of its spellings, the plainest first. */
  async draftsFor(searches: MutantSearch[]): Promise<Draft[][]> {
    const all = examplesFor(searches, (...args) => this.#formOf(...args));
    const groups = groupedBy(all, (it) =>
      it.form === 'assertion' ? it.run.scenario.origin.test : it,
    );
    const drafts: Draft[][] = [];
    for (const examples of groups.values()) {
      const [first] = examples as [Example];
      for (const { run, form } of examples) this.#triedForms(run).add(form);
      const title = this.#titleOf(first, drafts.flat());
      const byText = new Map<string, Draft>();
      for (const spelling of isTypeScript(first.run.scenario.suite.name)
        ? SPELLINGS
        : SPELLINGS.slice(0, 1)) {
        const draft = await this.#draftOf(first, examples, title, spelling).catch(
          (error: unknown) => {
            // A piece of a test need not parse apart from the rest, as one with `yield` does not.
            if (!(error instanceof SyntaxError)) throw error;
          },
        );
        if (draft && !byText.has(draft.test)) byText.set(draft.test, draft);
      }
      drafts.push([...byText.values()]);
    }
    return drafts;
  }

  /** The smallest change to the test file that can hold an example. */
  #formOf(run: Run, checks: Check[], search: MutantSearch, chosen: Example[]): Form | undefined {
    const { origin, suite, text, binding } = run.scenario;
    const isOpen = (form: Form): boolean => !this.#triedForms(run).has(form);
    const inTest = chosen.filter(
      (it) => it.form === 'assertion' && it.run.scenario.origin.test === origin.test,
    );
    const added = [...inTest.flatMap((it) => it.checks), ...checks].filter(
      ({ kind }) => kind !== 'error',
    );
    const rewritesCall = ({ kind }: Check): boolean =>
      kind === 'error' || (kind === 'result' && !binding);
    const isRewritten = inTest.some(
      (it) => it.run.scenario.origin.statement === origin.statement && it.checks.some(rewritesCall),
    );
    const isEdited = this.#taken.some(
      (it) => it.origin === 'assertion' && it.file === suite.name && it.title === origin.test.title,
    );
    const hasRoom =
      added.length <= MAX_ADDED_ASSERTIONS &&
      !isEdited &&
      !(isRewritten && checks.some(rewritesCall));
    if (isOpen('assertion') && hasRoom && fitsIntoTest(run, checks, search.target.mutant))
      return 'assertion';
    if (isOpen('row') && rowOf(run, checks)) return 'row';
    return isOpen('test') && text.split('\n').length <= MAX_LINES ? 'test' : undefined;
  }

  #titleOf(example: Example, drafts: Draft[]): string {
    const { suite, origin } = example.run.scenario;
    if (example.form === 'assertion') return origin.test.title ?? '';
    const file = path.join(this.#root, suite.name);
    const existing = suite.isNew && isFile(file) ? fs.readFileSync(file, 'utf8') : '';
    const others = [
      ...[...this.#taken, ...drafts].filter((it) => it.file === suite.name),
      ...suite.tests.filter(({ scope }) => scope === origin.test.scope),
    ];
    const isFree = (title: string): boolean =>
      !existing.includes(title) && !others.some((it) => it.title === title);
    const titles = titlesFor(example, this.#conditionOf);
    for (let count = 2; !titles.some(isFree); count++) titles.push(`${titles[0]} (${count})`);
    return titles.find(isFree) ?? '';
  }

  /** What the new code uses, less what an existing file has already. */
  #importsOf(suite: Suite, examples: Example[], code: string): Import[] {
    const folder = path.dirname(path.join(this.#root, suite.name));
    const classes = examples.flatMap(({ checks }) =>
      checks.flatMap(({ needs }) => (needs ? importFor(needs, suite, folder) : [])),
    );
    const isUsed = ({ local }: Import): boolean => unusedName(local, code) !== local;
    if (suite.isNew)
      return [
        ...suite.imports.filter(({ local }) =>
          namesIn(new Module(suite.name, code).program).has(local),
        ),
        ...classes,
      ];
    const ofRunner = suite.style.runnerImports.filter(
      (it) => it.local !== suite.style.testFunction,
    );
    return [...ofRunner.filter(isUsed), ...classes].filter(
      ({ local }) => !suite.importNamed(local),
    );
  }

  async #draftOf(
    example: Example,
    examples: Example[],
    title: string,
    spelling: Spelling,
  ): Promise<Draft> {
    const { test } = example.run.scenario.origin;
    const { suite } = test;
    const placer = await this.#placerOf(suite);
    // Tests in different blocks may share a title, but not in their trial.
    const mark = `flipmut ${++this.#count}`;
    const { edits, text, trial } =
      example.form === 'assertion'
        ? await placer.assertions(test, examples, spelling)
        : await placer[example.form](example, title, mark, spelling);
    return {
      suite,
      claims: [...new Set(examples.flatMap(({ kills }) => kills.map(({ target }) => target)))],
      title,
      file: suite.name,
      test: withoutMargin(text),
      origin: suite.isNew ? 'search' : example.form === 'assertion' ? 'assertion' : 'variation',
      edits: edits.map((it) => ({ ...it, text: withLineBreaksOf(suite.module.source, it.text) })),
      imports: this.#importsOf(suite, examples, edits.map((it) => it.text).join('\n')),
      layout: suite.style.layout,
      spelling,
      trial,
    };
  }
}
