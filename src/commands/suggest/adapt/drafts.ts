// Turns examples into drafts that edit the test files they come from.
import path from 'node:path';
import type { Import } from '../../../analysis/imports.ts';
import { endOf, startOf } from '../../../analysis/path.ts';
import { applyEdits } from '../../../analysis/text.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { memoized } from '../../../model/memoized.ts';
import type { Edit } from '../../../model/mutant.ts';
import type { Proposal } from '../../../store/suggestions.ts';
import type { Catalog } from '../inputs/catalog.ts';
import { moved } from '../inputs/imports.ts';
import type { Draft } from '../write/drafts.ts';
import { formatterFor } from '../write/formatter.ts';
import type { Check } from './check.ts';
import type { Example, Form } from './examples.ts';
import type { Condition } from './limits.ts';
import { fitsIntoTest, Placer, rowOf } from './placement.ts';
import { SPELLINGS, type Spelling } from './statements.ts';
import type { Suite, TestCase } from './suite.ts';
import { titleOf } from './title.ts';
import type { Run } from './trials.ts';

/** More than this in one test, and it is no longer about one thing. */
const MAX_ADDED_ASSERTIONS = 4;
const MAX_LINES = 30;

/** One proposal, in each of its spellings. */
export interface Drafted {
  examples: Example[];
  spellings: Draft[];
}

const withoutMargin = (text: string): string => {
  const [margin] = /^[ \t]*/.exec(text)!;
  return text
    .split(/\r?\n/)
    .map((line) => (line.startsWith(margin) ? line.slice(margin.length) : line))
    .join('\n');
};

export class Drafter {
  readonly #catalog: Catalog;
  readonly #conditionOf: (mutant: number) => Condition | undefined;
  readonly #placerOf: (suite: Suite) => Promise<Placer>;
  /** Of earlier runs, and those proven in this one. */
  readonly #taken: Pick<Proposal, 'file' | 'title' | 'origin'>[];
  readonly #failed = new Map<Run, Set<Form>>();
  #count = 0;

  constructor(
    root: string,
    catalog: Catalog,
    conditionOf: (mutant: number) => Condition | undefined,
    pending: Proposal[],
  ) {
    this.#catalog = catalog;
    this.#conditionOf = conditionOf;
    this.#placerOf = memoized(
      async (suite: Suite) => new Placer(suite, await formatterFor(root, suite.name)),
    );
    this.#taken = [...pending];
  }

  keep(draft: Draft): void {
    this.#taken.push(draft);
  }

  /** `isFinal` where another form would fail for the same reason. */
  drop({ examples }: Drafted, isFinal: boolean): void {
    for (const { run, form } of examples.flatMap((it) => [it, ...(it.alike ?? [])]))
      this.#failed.set(
        run,
        new Set<Form>(
          isFinal && form !== 'assertion'
            ? ['row', 'test']
            : [...(this.#failed.get(run) ?? []), form],
        ),
      );
  }

  /** The smallest change to the test file that can hold an example. */
  readonly formOf = (run: Run, checks: Check[], chosen: Example[]): Form | undefined => {
    const {
      origin: { test, statement },
      suite,
      text,
    } = run.scenario;
    const isOpen = (form: Form): boolean => !this.#failed.get(run)?.has(form);
    if (checks.some(({ needs }) => needs && !this.#catalog.exportNamed(needs))) return undefined;
    const inTest = chosen.filter(
      (it) => it.form === 'assertion' && it.run.scenario.origin.test === test,
    );
    const isAdded = ({ kind }: Check): boolean => kind !== 'error';
    const isFull =
      [...inTest.flatMap((it) => it.checks), ...checks].filter(isAdded).length >
      MAX_ADDED_ASSERTIONS;
    const isOnCall = ({ kind }: Check): boolean =>
      kind === 'error' || (kind === 'result' && !run.scenario.binding);
    const clashes =
      checks.some(isOnCall) &&
      inTest.some(
        (it) => it.run.scenario.origin.statement === statement && it.checks.some(isOnCall),
      );
    const isEdited = this.#taken.some(
      (it) => it.origin === 'assertion' && it.file === suite.name && it.title === test.title,
    );
    if (isOpen('assertion') && !isFull && !clashes && !isEdited && fitsIntoTest(run, checks))
      return 'assertion';
    if (isOpen('row') && rowOf(run, checks)) return 'row';
    return isOpen('test') && text.split('\n').length <= MAX_LINES ? 'test' : undefined;
  };

  async draftsOf(examples: Example[]): Promise<Drafted[]> {
    const drafted: Drafted[] = [];
    const groups = groupedBy(examples, (it) =>
      it.form === 'assertion' ? it.run.scenario.origin.test : it,
    );
    for (const own of groups.values()) {
      const { suite } = own[0]!.run.scenario;
      const title = this.#titleOf(own[0]!, drafted);
      const spellings = new Map<string, Draft>();
      for (const spelling of /\.[cm]?tsx?$/.test(suite.name) ? SPELLINGS : SPELLINGS.slice(0, 1)) {
        const draft = await this.#draftOf(own, title, spelling).catch((error: unknown) => {
          // A piece of a test need not parse apart from the rest, as one with `yield` does not.
          if (!(error instanceof SyntaxError)) throw error;
        });
        if (draft && !spellings.has(draft.test)) spellings.set(draft.test, draft);
      }
      const whole = { examples: own, spellings: [...spellings.values()] };
      if (spellings.size > 0) drafted.push(whole);
      else this.drop(whole, false);
    }
    return drafted;
  }

  #titleOf(example: Example, drafted: Drafted[]): string {
    const {
      suite,
      origin: { test },
    } = example.run.scenario;
    if (example.form === 'assertion') return test.title!;
    const { scope } = test;
    const here = drafted
      .filter(({ examples }) => examples[0]!.run.scenario.origin.test.scope === scope)
      .map(({ spellings }) => spellings[0]!);
    const others = [
      ...this.#taken.filter(({ file }) => file === suite.name),
      ...here,
      ...suite.tests.filter((it) => it.scope === scope),
    ];
    const titles = new Set(others.map((it) => it.title));
    const title = titleOf(example, this.#conditionOf);
    const candidates = [
      title,
      ...example.checks
        .slice(1)
        .map((it) => titleOf({ ...example, checks: [it] }, this.#conditionOf)),
      `${title} (${test.title})`,
    ];
    let free = candidates.find((it) => !titles.has(it));
    for (let count = 2; !free; count++)
      if (!titles.has(`${title} (${count})`)) free = `${title} (${count})`;
    return free;
  }

  #importsOf({ suite }: TestCase, examples: Example[], edits: Edit[]): Import[] {
    const text = edits.map((it) => it.text).join('\n');
    const ofRunner = suite.style.runnerImports.filter(
      ({ local }) => /^(?:expect|vi|jest)$/.test(local) && new RegExp(`\\b${local}[.(]`).test(text),
    );
    const classes = examples.flatMap(({ checks, kills: [aim] }) =>
      checks.flatMap(({ needs }) => {
        const { group } = aim!.target;
        const item = needs && group.importOf(this.#catalog.exportNamed(needs)!);
        return item
          ? {
              ...item,
              specifier: moved(item.specifier, group.folder, path.dirname(suite.file.path)),
            }
          : [];
      }),
    );
    return [...ofRunner, ...classes].filter(({ local }) => !suite.isImported(local));
  }

  async #draftOf(examples: Example[], title: string, spelling: Spelling): Promise<Draft> {
    const [example] = examples as [Example];
    const { test } = example.run.scenario.origin;
    const { suite, statement } = test;
    const placer = await this.#placerOf(suite);
    // Tests in different blocks may share a title, but not in their trial.
    const mark = `flipmut ${++this.#count}`;
    const row = example.form === 'row' ? placer.row(example, title, mark) : undefined;
    const edits = row
      ? [row.edit]
      : example.form === 'test'
        ? [await placer.test(example, title, spelling)]
        : await placer.assertions(test, examples, spelling);
    const isInside =
      example.form !== 'test' &&
      edits.every(({ start }) => start >= startOf(statement) && start <= endOf(statement));
    const text = isInside
      ? suite.marginOf(statement) +
        applyEdits(suite.source.slice(0, endOf(statement)), edits).slice(startOf(statement))
      : (row?.text ?? edits[0]!.text.replace(/^\n+/, ''));
    const lineBreak = suite.source.includes('\r\n') ? '\r\n' : '\n';
    const saved = edits.map((edit) => ({ ...edit, text: edit.text.replace(/\r?\n/g, lineBreak) }));
    const namesakes =
      example.form === 'assertion'
        ? suite.tests
            .filter((it) => it.title === title)
            .toSorted((a, b) => startOf(a.statement) - startOf(b.statement))
        : [test];
    const renamed = saved.map((edit) => ({
      ...edit,
      text: edit.text.replace(/\(\s*['"`]/, `$&${mark} `),
    }));
    const trial =
      example.form === 'assertion'
        ? { edits: saved, title }
        : row
          ? { edits: [row.trial], title: mark }
          : { edits: renamed, title: `${mark} ${title}` };
    return {
      group: example.kills[0]!.target.group,
      claims: [...new Set(examples.flatMap(({ kills }) => kills.map(({ target }) => target)))],
      title,
      file: suite.name,
      test: withoutMargin(text),
      origin: example.form === 'assertion' ? 'assertion' : 'variation',
      edits: saved,
      imports: this.#importsOf(test, examples, edits),
      header: '',
      layout: suite.style.layout,
      host: {
        file: suite.file,
        source: suite.source,
        spelling: SPELLINGS.indexOf(spelling),
        trial: { ...trial, position: namesakes.indexOf(test) },
      },
    };
  }
}
