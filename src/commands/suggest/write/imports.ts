// Writes imports, moves them between folders, and adds them to a file.
import path from 'node:path';
import type { Node } from '@babel/types';
import { importsIn, importsOfFile, type Import } from '../../../analysis/imports.ts';
import type { Module } from '../../../analysis/modules/module.ts';
import { endOf } from '../../../analysis/path.ts';
import { createResolver, isRelative } from '../../../analysis/resolve.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import type { Edit } from '../../../model/mutant.ts';
import { relativeTo } from '../../../model/paths.ts';
import type { ProjectExport } from '../code/catalog.ts';
import type { Suite } from '../scenario/suite.ts';
import { declaratorsIn, insertion, insertionAfterItem } from '../scenario/syntax.ts';
import { layOut, withLineBreaksOf } from './layout.ts';
import { isFromRunner, type Layout } from './style.ts';

export const isSameImport = (a: Import, b: Import): boolean =>
  a.imported === b.imported && a.specifier === b.specifier;

function specifierOf(file: string, folder: string): string {
  const relative = relativeTo(folder, file);
  return isRelative(relative) ? relative : `./${relative}`;
}

/** The same module, as a file in another folder names it. */
export const moved = (specifier: string, from: string, to: string): string =>
  from === to || !isRelative(specifier)
    ? specifier
    : specifierOf(path.resolve(from, specifier), to);

function bracedList(items: Import[]): string {
  const names = items.map(({ local, imported, by }) =>
    local === imported ? local : `${imported}${by === 'import' ? ' as' : ':'} ${local}`,
  );
  return `{ ${[...new Set(names)].toSorted().join(', ')} }`;
}

/** A module's named imports share a statement. */
export function importStatements(imports: Import[]): string[] {
  const isWhole = ({ imported, by }: Import): boolean =>
    imported === '*' || (imported === 'default' && by === 'import');
  const groups = groupedBy(imports, (it) => `${it.by} ${it.specifier} ${isWhole(it) && it.local}`);
  return [...groups.values()].map((group) => {
    const [first] = group as [Import];
    const [names, source] = [
      isWhole(first) ? first.local : bracedList(group),
      JSON.stringify(first.specifier),
    ];
    if (first.by === 'require') return `const ${names} = require(${source});`;
    return `import ${first.imported === '*' ? '* as ' : ''}${names} from ${source};`;
  });
}

const rankOf = (item: Import): number =>
  isFromRunner(item) ? 0 : isRelative(item.specifier) ? 2 : 1;

export const importText = (imports: Import[], layout: Layout): string =>
  layOut(importStatements(imports.toSorted((a, b) => rankOf(a) - rankOf(b))).join('\n'), layout);

/** How a test in `folder` imports an export: as the model does, or else directly and in its style. */
export function importFor(
  { file, name, imported: own }: ProjectExport,
  { imports, style, host }: Suite,
  folder: string,
): Import {
  const { by, extension } = style;
  const [resolve, home] = [createResolver(), path.dirname(host.path)];
  const known = imports.find(({ specifier }) => resolve(home, specifier) === file);
  const direct = specifierOf(file, folder).replace(/\.([cm]?)[jt]sx?$/, (real, kind: string) =>
    extension === 'real' ? real : extension === 'js' || kind ? `.${kind}js` : '',
  );
  const imported = by === 'import' && own === '*' ? 'default' : own;
  return {
    local: name,
    imported,
    by,
    specifier: known ? moved(known.specifier, home, folder) : direct,
  };
}

/** The names between the braces of an `import` or a `require`. */
function bracedNamesIn(statement: Node): Node[] {
  if (statement.type === 'ImportDeclaration')
    return statement.importKind === 'type'
      ? []
      : statement.specifiers.filter((it) => it.type === 'ImportSpecifier');
  return declaratorsIn([statement]).flatMap(({ id }) =>
    id.type === 'ObjectPattern' ? id.properties : [],
  );
}

/** The edits that give a file those of some imports that it lacks. */
export function importEdits(
  { program, source }: Module,
  imports: Import[],
  layout: Layout,
): Edit[] {
  const statements = program.body.filter((it) => importsIn(it).length > 0);
  const present = new Set(importsOfFile(program).map(({ local }) => local));
  const apart: Import[] = [];
  const edits = imports.flatMap((item) => {
    if (present.has(item.local)) return [];
    present.add(item.local);
    const same = statements.filter((it) => importsIn(it)[0]?.specifier === item.specifier);
    const last = item.local === item.imported ? same.flatMap(bracedNamesIn).at(-1) : undefined;
    if (!last) apart.push(item);
    const edit = last && insertionAfterItem(last, item.local);
    return edit ? { ...edit, text: withLineBreaksOf(source, edit.text) } : [];
  });
  if (apart.length === 0) return edits;
  const [text, last] = [importText(apart, layout), statements.at(-1)];
  const start = last ? endOf(last) : (program.body[0]?.start ?? source.length);
  return [...edits, insertion(start, withLineBreaksOf(source, last ? `\n${text}` : `${text}\n`))];
}
