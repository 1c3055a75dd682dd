// Turns examples into tests: one for each gap, as far as they make one story.
import fs from 'node:fs';
import path from 'node:path';
import { moved } from '../inputs/imports.ts';
import { freeNames } from '../inputs/names.ts';
import { parseSnippet } from '../inputs/program.ts';
import type { Example } from '../search/examples.ts';
import type { Site } from '../site.ts';
import type { Proposal } from '../../../store/suggestions.ts';
import type { Target } from '../targets.ts';
import { bodyOf } from './assertions.ts';
import { destinationOf, nextName } from './destination.ts';
import { formatterFor } from './formatter.ts';
import { layOut } from './layout.ts';
import { clash, type Tidy } from './test-file.ts';
import { calleeOf, titleOf } from './title.ts';

const MAX_EXAMPLES = 6;

/** A proposal that is not proven yet. */
export interface Draft extends Omit<Proposal, 'id' | 'kills' | 'sources'> {
  site: Site;
  /** The mutants that it should kill. */
  claims: Target[];
}

export function draftOf(root: string, examples: Example[], title = titleOf(examples)): Draft {
  const { site, kills } = examples[0]!;
  const { testFunction, runnerImports, header, layout } = site.style;
  const body = bodyOf(examples);
  const opening = `${testFunction}(${JSON.stringify(title)}, ${/^(?:const .* = )?await /m.test(body) || examples.some(({ program }) => /\bawait\b/.test(program.text)) ? 'async ' : ''}() => {`;
  const test = layOut(`${opening}\n${body}});`, layout);
  const used = freeNames(parseSnippet(test));
  const file = destinationOf(root, kills[0]!.mutant.file, site);
  const folder = path.dirname(path.join(root, file));
  const imports = [...runnerImports, ...examples.flatMap(({ program }) => program.imports)]
    .filter(({ local }) => used.delete(local))
    .map((item) => ({ ...item, specifier: moved(item.specifier, site.folder, folder) }));
  const claims = [...new Set(examples.flatMap((example) => example.kills))];
  return { site, claims, title, file, test, origin: 'search', imports, header, layout };
}

function groupsOf(examples: Example[]): Example[][] {
  const groups: Example[][] = [];
  for (const example of examples) {
    const belongsTo = (group: Example[]): boolean =>
      group.length < MAX_EXAMPLES &&
      group[0]!.kills[0]!.finding === example.kills[0]!.finding &&
      group[0]!.site === example.site &&
      calleeOf(group[0]!) === calleeOf(example) &&
      !clash([...group, example].flatMap(({ program }) => program.imports));
    const group = groups.find(belongsTo);
    if (group) group.push(example);
    else groups.push([example]);
  }
  return groups;
}

/** `pending` are the proposals of earlier runs, whose titles are taken. */
export async function draftsOf(
  root: string,
  examples: Example[],
  pending: Proposal[],
): Promise<Draft[]> {
  const drafts: Draft[] = [];
  const formatters = new Map<string, Tidy>();
  for (const group of groupsOf(examples)) {
    let draft = draftOf(root, group);
    let { file } = draft;
    const neighbours = (): Draft[] => drafts.filter((other) => other.file === file);
    while (
      neighbours().some(
        (other) => other.site !== draft.site || clash([...other.imports, ...draft.imports]),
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
      draft = draftOf(root, group, `${title} (${count})`);
    if (!formatters.has(file)) formatters.set(file, await formatterFor(root, file));
    drafts.push({ ...draft, file, test: await formatters.get(file)!(draft.test) });
  }
  return drafts;
}
