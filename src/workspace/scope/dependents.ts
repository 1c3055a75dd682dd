import fs from 'node:fs';
import path from 'node:path';
import { candidatesFor, isFile, specifiersIn } from '../../analysis/import-scan.ts';

/** As in `@/cart` or `~app/cart`. */
const ALIAS = /^[@~#$][\w-]*\//;

/** The modules that import the changed ones, directly or through others. Paths are relative. */
export function dependentsOf(root: string, changed: string[], modules: Set<string>): string[] {
  if (changed.length === 0) return [];
  // An alias is taken to stand for some folder, so it is matched by the rest of the path.
  const bySuffix = new Map(
    [...modules].flatMap((file) =>
      file.split('/').map((_, depth, parts) => [parts.slice(depth).join('/'), file]),
    ),
  );
  const resolve = (from: string, specifier: string): string | undefined =>
    specifier.startsWith('.')
      ? candidatesFor(path.posix.join(path.posix.dirname(from), specifier))
          .map(path.posix.normalize)
          .find((file) => modules.has(file))
      : specifier.includes('/')
        ? candidatesFor(specifier.replace(ALIAS, ''))
            .map((suffix) => bySuffix.get(suffix))
            .find(Boolean)
        : undefined;

  const importers = new Map<string | undefined, string[]>();
  for (const file of [...modules].filter((module) => isFile(path.join(root, module)))) {
    for (const specifier of specifiersIn(fs.readFileSync(path.join(root, file), 'utf8'))) {
      const imported = resolve(file, specifier);
      if (imported) importers.set(imported, [...(importers.get(imported) ?? []), file]);
    }
  }
  const found = new Set(changed);
  for (const file of found) for (const importer of importers.get(file) ?? []) found.add(importer);
  return [...found].slice(changed.length).toSorted();
}
