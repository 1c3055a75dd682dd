// Writes imports, and moves them between folders.
import path from 'node:path';
import { relativeTo } from '../../../model/paths.ts';
import { isRelative } from '../../../analysis/resolve.ts';
import type { Import } from '../../../analysis/imports.ts';
import { groupedBy } from '../../../model/grouped-by.ts';

export const isSameImport = (a: Import, b: Import): boolean =>
  a.imported === b.imported && a.specifier === b.specifier;

export function specifierOf(file: string, folder: string): string {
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
