// Proposals that edit an existing test file.
import { importsIn, type Import } from '../../../analysis/imports.ts';
import { parse } from '../../../analysis/parse.ts';
import { endOf, startOf } from '../../../analysis/path.ts';
import type { Edit } from '../../../model/mutant.ts';
import type { Proposal } from '../../../store/suggestions.ts';
import { importStatements } from '../inputs/imports.ts';
import { layOut } from './layout.ts';

/** The edits that give a file those of some imports that it lacks. */
function importEdits(
  file: string,
  text: string,
  imports: Import[],
  layout: Proposal['layout'],
): Edit[] {
  if (imports.length === 0) return [];
  const { body } = parse(file, text).program;
  const statements = body.filter((it) => importsIn(it).length > 0);
  const present = statements.flatMap((it) => importsIn(it).map(({ local }) => local));
  const lineBreak = text.includes('\r\n') ? '\r\n' : '\n';
  const missing = new Map(
    imports.filter(({ local }) => !present.includes(local)).map((it) => [it.local, it]),
  );
  return [...missing.values()].map((item) => {
    const names = statements.flatMap((it) =>
      it.type === 'ImportDeclaration' &&
      it.importKind !== 'type' &&
      it.source.value === item.specifier
        ? it.specifiers.filter(({ type }) => type === 'ImportSpecifier')
        : [],
    );
    const last = item.local === item.imported ? names.at(-1) : undefined;
    const space = last && /\s*$/.exec(text.slice(0, startOf(last)))![0];
    if (last)
      return { start: endOf(last), end: endOf(last), text: `,${space || ' '}${item.local}` };
    const statement = layOut(importStatements([item])[0]!, layout);
    const start = statements[0] ? endOf(statements.at(-1)!) : startOf(body[0]!);
    return {
      start,
      end: start,
      text: statements[0] ? lineBreak + statement : statement + lineBreak,
    };
  });
}

/** All that some proposals for one file change in it. */
export const editsOf = (
  text: string,
  contents: Pick<Proposal, 'file' | 'edits' | 'imports' | 'layout'>[],
): Edit[] => [
  ...importEdits(
    contents[0]!.file,
    text,
    contents.flatMap(({ imports }) => imports),
    contents[0]!.layout,
  ),
  ...contents.flatMap(({ edits = [] }) => edits),
];

/** An edit as it must be once others are made. Undefined if one of those changes the same text. */
export function shifted(edit: Edit, made: Edit[]): Edit | undefined {
  if (made.some(({ start, end }) => start < edit.end && edit.start < end)) return undefined;
  const growth = made
    .filter(({ end }) => end <= edit.start)
    .reduce((sum, { start, end, text }) => sum + text.length - (end - start), 0);
  return { ...edit, start: edit.start + growth, end: edit.end + growth };
}
