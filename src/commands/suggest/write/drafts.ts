// Turns examples into drafts that edit the test files they come from.
import fs from 'node:fs';
import path from 'node:path';
import { isFile } from '../../../analysis/files.ts';
import type { Import } from '../../../analysis/imports.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { cached, memoized } from '../../../model/memoized.ts';
import type { Edit } from '../../../model/mutant.ts';
import type { Proposal } from '../../../store/suggestions.ts';
import type { Check } from '../checks/check.ts';
import type { Scope, Suite } from '../scenario/suite.ts';
import { unusedName } from '../scenario/syntax.ts';
import type { MutantSearch, Run } from '../search/runs.ts';
import type { Target } from '../targets.ts';
import { RESULT } from '../worker/protocol.ts';
import { examplesFor, type Example, type Form } from './examples.ts';
import { formatterFor } from './formatter.ts';
import { fitsIntoTest, placeOf, rowOf } from './forms.ts';
import { importFor } from './imports.ts';
import { withLineBreaksOf } from './layout.ts';
import { placeAssertions, placeRow, placeTest } from './placement.ts';
import { hasCause, titlesFor } from './title.ts';

/** More than this in one test, and it is no longer about one thing. */
const MAX_ADDED_ASSERTIONS = 4;
const MAX_LINES = 40;

/** A proposal that is not proven yet. */
export interface Draft extends Omit<Proposal, 'id' | 'kills' | 'sources' | 'header'> {
  /** The file that `edits` are made to. A new one starts with little or nothing in it. */
  suite: Suite;
  edits: Edit[];
  /** The block that a new test goes into. */
  scope?: Scope;
  /** The mutants that the draft should kill. */
  claims: Target[];
  /** The edits with which its test can be run alone, by its title. */
  trial?: { edits: Edit[]; title: string };
}

/** A proposal of an earlier run, or a draft that was proven in this one. */
export type Taken = Pick<Proposal, 'file' | 'title' | 'origin'> & Pick<Draft, 'scope'>;

/** Assertions for one test share a draft, and so do the one-line cases of one pattern. */
function groupOf(example: Example): unknown {
  const { form, run, search, checks } = example;
  const { origin, suite, changes, binding } = run.scenario;
  if (form === 'assertion') return origin.test;
  const isCase = form === 'test' && search.words.pattern && changes.length === 1 && !suite.isNew;
  if (!isCase || run.scenario.hasSetUp || binding || checks.some(({ actual }) => actual !== RESULT))
    return example;
  const { note } = search.target;
  return [suite.name, placeOf(run).scope.id, note.file, note.line, changes[0]?.isMalformed].join();
}

const withoutMargin = (text: string): string =>
  text.replaceAll('\r', '').replace(new RegExp(`^${/^[ \t]*/.exec(text)?.[0]}`, 'gm'), '');

export class Drafter {
  readonly #root: string;
  readonly #formatterFor = memoized((name) => formatterFor(this.#root, name));
  readonly #taken: Taken[];
  readonly #triedForms = cached<Run, Set<Form>>(() => new Set());
  #count = 0;

  constructor(root: string, taken: Taken[]) {
    this.#root = root;
    this.#taken = taken;
  }

  async draftsFor(searches: MutantSearch[]): Promise<Draft[]> {
    const all = examplesFor(searches, (...args) => this.#formOf(...args));
    const groups = groupedBy(all, groupOf);
    const drafts: Draft[] = [];
    for (const examples of groups.values()) {
      for (const { run, form } of examples) this.#triedForms(run).add(form);
      const title = this.#titleOf(examples as [Example], drafts);
      try {
        if (title !== undefined) drafts.push(await this.#draftOf(examples as [Example], title));
      } catch (error) {
        // A piece of a test need not parse apart from the rest, as one with `yield` does not.
        if (!(error instanceof SyntaxError)) throw error;
      }
    }
    return drafts;
  }

  /** The smallest change to the test file that can hold an example. */
  #formOf(run: Run, checks: Check[], search: MutantSearch, chosen: Example[]): Form | undefined {
    const { origin, suite, text } = run.scenario;
    const isOpen = (form: Form): boolean => !this.#triedForms(run).has(form);
    const inTest = chosen.filter(
      (it) => it.form === 'assertion' && it.run.scenario.origin.test === origin.test,
    );
    const added = [...inTest.flatMap((it) => it.checks), ...checks].filter(
      (it) => it.kind !== 'error',
    );
    const isEdited =
      inTest.some((it) => it.run === run && it.checks[0].kind === 'error') ||
      this.#taken.some(
        (it) =>
          it.origin === 'assertion' && it.file === suite.name && it.title === origin.test.title,
      );
    const hasRoom = added.length <= MAX_ADDED_ASSERTIONS && !isEdited;
    if (isOpen('assertion') && hasRoom && fitsIntoTest(run, checks, search.target.mutant))
      return 'assertion';
    if (isOpen('row') && rowOf(run, checks)) return 'row';
    const isReadable = hasCause(run, checks) && text.split('\n').length <= MAX_LINES;
    return isOpen('test') && isReadable ? 'test' : undefined;
  }

  /** Undefined if the title is taken, as the test would then repeat another. */
  #titleOf(examples: [Example, ...Example[]], drafts: Draft[]): string | undefined {
    const [example] = examples;
    const [{ suite }, { scope }] = [example.run.scenario, placeOf(example.run)];
    if (example.form === 'assertion') return example.run.scenario.origin.test.title;
    const file = path.join(this.#root, suite.name);
    const existing = suite.isNew && isFile(file) ? fs.readFileSync(file, 'utf8') : '';
    const proposed = [...this.#taken, ...drafts].filter((it) => it.file === suite.name);
    const others = [...proposed, ...suite.tests].filter((it) => (it.scope ?? scope) === scope);
    return titlesFor(examples).find(
      (title) => !existing.includes(title) && !others.some((it) => it.title === title),
    );
  }

  /** What the new code uses. Those that the file has already are not added again. */
  #importsOf(suite: Suite, examples: Example[], code: string): Import[] {
    const folder = path.dirname(path.join(this.#root, suite.name));
    const classes = examples.flatMap(({ checks }) =>
      checks.flatMap(({ needs }) => (needs ? importFor(needs, suite, folder) : [])),
    );
    const isUsed = ({ local }: Import): boolean => unusedName(local, code) !== local;
    if (suite.isNew) return [...suite.imports.filter(isUsed), ...classes];
    const { runnerImports, testFunction } = suite.style;
    return [...runnerImports.filter((it) => it.local !== testFunction && isUsed(it)), ...classes];
  }

  async #draftOf(examples: [Example, ...Example[]], title: string): Promise<Draft> {
    const [example] = examples;
    const { test } = example.run.scenario.origin;
    const { suite } = test;
    const format = await this.#formatterFor(suite.name);
    // Tests in different blocks may share a title, but not in their trial.
    const mark = `flipmut ${++this.#count}`;
    const { edits, text, trial } =
      example.form === 'assertion'
        ? await placeAssertions(test, examples, mark, format)
        : example.form === 'row'
          ? placeRow(example, title, mark)
          : await placeTest(examples, title, mark, format);
    return {
      suite,
      scope: placeOf(example.run).scope,
      claims: [...new Set(examples.flatMap(({ kills }) => kills.map(({ target }) => target)))],
      title,
      file: suite.name,
      test: withoutMargin(text),
      origin: suite.isNew ? 'search' : example.form === 'assertion' ? 'assertion' : 'variation',
      edits: edits.map((it) => ({ ...it, text: withLineBreaksOf(suite.module.source, it.text) })),
      imports: this.#importsOf(suite, examples, edits.map((it) => it.text).join('\n')),
      layout: suite.style.layout,
      trial,
    };
  }
}
