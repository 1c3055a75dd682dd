// Writes imports, moves them between folders, and adds them to a file.
import path from 'node:path';
import type { Node } from '@babel/types';
import { importsIn, importsOfFile, type Import } from '../../../analysis/imports.ts';
import type { Module } from '../../../analysis/modules/module.ts';
import { endOf, startOf } from '../../../analysis/path.ts';
import { createResolver, isRelative } from '../../../analysis/resolve.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import type { Edit } from '../../../model/mutant.ts';
import { relativeTo } from '../../../model/paths.ts';
import type { ProjectExport } from '../code/catalog.ts';
import type { Suite } from '../scenario/suite.ts';
import { declaratorsIn, insertion } from '../scenario/syntax.ts';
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

/** One statement for each module, as far as the syntax allows. */
export function importStatements(imports: Import[]): string[] {
  const isDefault = ({ imported, by }: Import): boolean =>
    imported === 'default' && by === 'import';
  // `import a, { b }` has room for one default, and `import * as a` for nothing else.
  const standsAlone = (item: Import): boolean =>
    item.imported === '*' ||
    (isDefault(item) &&
      imports.find((it) => isDefault(it) && isSameImport(it, item))!.local !== item.local);
  const groups = groupedBy(
    imports,
    (it) => `${it.by} ${it.specifier} ${standsAlone(it) && it.local}`,
  );
  return [...groups.values()].map((group) => {
    const { by, specifier, imported, local } = group[0]!;
    const source = JSON.stringify(specifier);
    if (by === 'require')
      return `const ${imported === '*' ? local : bracedList(group)} = require(${source});`;
    if (imported === '*') return `import * as ${local} from ${source};`;
    const named = group.filter((item) => !isDefault(item));
    const parts = [group.find(isDefault)?.local, named[0] && bracedList(named)];
    return `import ${parts.filter(Boolean).join(', ')} from ${source};`;
  });
}

const rankOf = (item: Import): number =>
  isFromRunner(item) ? 0 : isRelative(item.specifier) ? 2 : 1;

export const importText = (imports: Import[], layout: Layout): string =>
  layOut(importStatements(imports.toSorted((a, b) => rankOf(a) - rankOf(b))).join('\n'), layout);

/** How a test in `folder` imports an export: as the model does, or else directly and in its style. */
export function importFor(
  { file, name, imported: own }: ProjectExport,
  { imports, style, hosts }: Suite,
  folder: string,
): Import {
  const { by, extension } = style;
  const [resolve, home] = [createResolver(), path.dirname(hosts[0].path)];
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
    const space = last && /\s*$/.exec(source.slice(0, startOf(last)))?.[0];
    return last ? insertion(endOf(last), `,${space || ' '}${item.local}`) : [];
  });
  if (apart.length === 0) return edits;
  const [text, last] = [importText(apart, layout), statements.at(-1)];
  const start = last ? endOf(last) : (program.body[0]?.start ?? source.length);
  return [...edits, insertion(start, withLineBreaksOf(source, last ? `\n${text}` : `${text}\n`))];
}
