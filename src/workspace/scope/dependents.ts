import path from 'node:path';
import { isFile, readText } from '../../analysis/files.ts';
import { specifiersIn } from '../../analysis/imports.ts';
import { candidatesFor, createResolver, isRelative } from '../../analysis/resolve.ts';
import { relativeTo } from '../../model/paths.ts';

/** As in `@/cart` or `~app/cart`. */
const ALIAS = /^[@~#$][\w-]*\//;

/** The modules that import the changed ones, directly or through others. Paths are relative. */
export function dependentsOf(root: string, changed: string[], modules: Set<string>): string[] {
  if (changed.length === 0) return [];
  const resolve = createResolver();
  const bySuffix = new Map(
    [...modules].flatMap((file) =>
      file.split('/').map((_, depth, parts) => [parts.slice(depth).join('/'), file]),
    ),
  );
  const moduleNamed = (specifier: string, importer: string): string | undefined => {
    const file = resolve(path.dirname(path.join(root, importer)), specifier);
    if (file) return relativeTo(root, file);
    if (isRelative(specifier) || !specifier.includes('/')) return undefined;
    // An alias that only the runner's config has is matched by the rest of the path.
    const suffixes = candidatesFor(specifier.replace(ALIAS, ''));
    return suffixes.map((suffix) => bySuffix.get(suffix)).find(Boolean);
  };

  const importers = new Map<string, string[]>();
  for (const file of [...modules].filter((module) => isFile(path.join(root, module)))) {
    for (const specifier of specifiersIn(readText(path.join(root, file)))) {
      const imported = moduleNamed(specifier, file);
      if (imported) importers.set(imported, [...(importers.get(imported) ?? []), file]);
    }
  }
  const found = new Set(changed);
  for (const file of found) for (const importer of importers.get(file) ?? []) found.add(importer);
  return [...found].slice(changed.length).toSorted();
}
