// Puts proposals into the text of a test file, new or not.
import { importsOfFile, type Import } from '../../../analysis/imports.ts';
import { Module } from '../../../analysis/modules/module.ts';
import { calleeName } from '../../../analysis/nodes.ts';
import { applyEdits } from '../../../analysis/text.ts';
import type { Edit } from '../../../model/mutant.ts';
import type { Proposal } from '../../../store/suggestions.ts';
import { declaredBy, moduleOrNone } from '../scenario/syntax.ts';
import type { Formatter } from './formatter.ts';
import { importEdits, importText, isSameImport } from './imports.ts';
import { withLineBreaksOf } from './layout.ts';

/** All that some proposals for one file change in it. */
export function editsOf(
  text: string,
  contents: Pick<Proposal, 'file' | 'edits' | 'imports' | 'layout'>[],
): Edit[] {
  const imports = contents.flatMap((it) => it.imports);
  const [first] = contents;
  const added =
    first && imports[0] ? importEdits(new Module(first.file, text), imports, first.layout) : [];
  return [...added, ...contents.flatMap(({ edits = [] }) => edits)];
}

/** An edit as it must be once others are made. Undefined if one of those changes the same text. */
export function shifted(edit: Edit, made: Edit[]): Edit | undefined {
  if (made.some(({ start, end }) => start < edit.end && edit.start < end)) return undefined;
  const growth = made
    .filter(({ end }) => end <= edit.start)
    .reduce((sum, { start, end, text }) => sum + text.length - (end - start), 0);
  return { ...edit, start: edit.start + growth, end: edit.end + growth };
}

export async function newFile(
  { origin, header, imports, layout, test }: Proposal,
  format: Formatter,
): Promise<string> {
  if (origin === 'generator') return `${test}\n`;
  return `${[header, await format(importText(imports, layout)), test].filter(Boolean).join('\n\n')}\n`;
}

/** The text with a test at its end. Undefined where the test could mean something else there. */
export function withTest(
  file: string,
  text: string,
  { origin, imports, layout, test }: Proposal,
): string | undefined {
  const module = moduleOrNone(file, text);
  const mocksModules = module?.nodes.some((it) =>
    /^(?:vi|jest)\.(?:mock|doMock|unstable_mockModule|enableAutomock)$/.test(calleeName(it)),
  );
  if (!module || mocksModules || origin === 'generator') return undefined;
  const [present, declared] = [
    importsOfFile(module.program),
    module.program.body.flatMap(declaredBy),
  ];
  const clashes = (item: Import): boolean => {
    const namesake = present.find(({ local }) => local === item.local);
    return namesake ? !isSameImport(namesake, item) : declared.includes(item.local);
  };
  if (imports.some(clashes)) return undefined;
  const start = applyEdits(text, importEdits(module, imports, layout)).trimEnd();
  return start + withLineBreaksOf(text, `\n\n${test}\n`);
}
