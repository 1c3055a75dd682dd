// Turns examples into tests: those for one finding and one function share a test.
import fs from 'node:fs';
import path from 'node:path';
import { moved } from '../inputs/imports.ts';
import { parseSnippet } from '../inputs/program.ts';
import type { Example } from '../search/examples.ts';
import type { TestGroup } from '../test-group.ts';
import type { Proposal } from '../../../store/suggestions.ts';
import type { Target } from '../targets.ts';
import { bodyOf } from './assertions.ts';
import { destinationOf, nextName } from './destination.ts';
import { formatterFor } from './formatter.ts';
import { layOut } from './layout.ts';
import { clash } from './test-file.ts';
import { calleeOf, titleOf } from './title.ts';
import { freeNames } from '../../../analysis/bindings.ts';
import type { Edit } from '../../../model/mutant.ts';
import type { TestFile } from '../../../model/test-file.ts';
import { memoized } from '../../../model/memoized.ts';

const MAX_EXAMPLES = 6;

/** A proposal that is not proven yet. */
export interface Draft extends Omit<Proposal, 'id' | 'kills' | 'sources'> {
  group: TestGroup;
  /** The mutants that it should kill. */
  claims: Target[];
  /** For one with `edits`: the file that they are made to, and its text. */
  host?: {
    file: TestFile;
    source: string;
    /** Two spellings of one draft must not meet in one text. */
    spelling: number;
    /** The edits with which it can be run alone, by a title and its position among namesakes. */
    trial: { edits: Edit[]; title: string; position: number };
  };
}

export function draftOf(root: string, examples: Example[], title = titleOf(examples)): Draft {
  const { group, kills } = examples[0]!;
  const { testFunction, runnerImports, header, layout } = group.style;
  const body = bodyOf(examples);
  const opening = `${testFunction}(${JSON.stringify(title)}, ${/^(?:const .* = )?await /m.test(body) || examples.some(({ program }) => /\bawait\b/.test(program.text)) ? 'async ' : ''}() => {`;
  const test = layOut(`${opening}\n${body}});`, layout);
  const used = freeNames(parseSnippet(test));
  const file = destinationOf(root, kills[0]!.mutant.file, group);
  const folder = path.dirname(path.join(root, file));
  const imports = [...runnerImports, ...examples.flatMap(({ program }) => program.imports)]
    .filter(({ local }) => used.delete(local))
    .map((item) => ({ ...item, specifier: moved(item.specifier, group.folder, folder) }));
  const claims = [...new Set(examples.flatMap((example) => example.kills))];
  return { group, claims, title, file, test, origin: 'search', imports, header, layout };
}

function testsOf(examples: Example[]): Example[][] {
  const tests: Example[][] = [];
  for (const example of examples) {
    const belongsTo = (test: Example[]): boolean =>
      test.length < MAX_EXAMPLES &&
      test[0]!.kills[0]!.finding === example.kills[0]!.finding &&
      test[0]!.group === example.group &&
      calleeOf(test[0]!) === calleeOf(example) &&
      !clash([...test, example].flatMap(({ program }) => program.imports));
    const test = tests.find(belongsTo);
    if (test) test.push(example);
    else tests.push([example]);
  }
  return tests;
}

/** `pending` are the proposals of earlier runs, whose titles are taken. */
export async function draftsOf(
  root: string,
  examples: Example[],
  pending: Proposal[],
): Promise<Draft[]> {
  const drafts: Draft[] = [];
  const formatterOf = memoized((file) => formatterFor(root, file));
  for (const test of testsOf(examples)) {
    let draft = draftOf(root, test);
    let { file } = draft;
    const neighbours = (): Draft[] => drafts.filter((other) => other.file === file);
    while (
      neighbours().some(
        (other) => other.group !== draft.group || clash([...other.imports, ...draft.imports]),
      )
    )
      file = nextName(file);
    const existing = fs.existsSync(path.join(root, file))
      ? fs.readFileSync(path.join(root, file), 'utf8')
      : '';
    const isTaken = (title: string): boolean =>
      existing.includes(title) || [...drafts, ...pending].some((other) => other.title === title);
    const { title } = draft;
    for (let count = 2; isTaken(draft.title); count++)
      draft = draftOf(root, test, `${title} (${count})`);
    drafts.push({ ...draft, file, test: await (await formatterOf(file))(draft.test) });
  }
  return drafts;
}
