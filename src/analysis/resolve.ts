// Finds the project file that an import names, without asking a test runner.
import path from 'node:path';
import { createPathsMatcher, getTsconfig } from 'get-tsconfig';
import { resolveImports } from 'resolve-pkg-maps';
import { memoized } from '../model/memoized.ts';
import { isDependencyPath } from '../model/paths.ts';
import { isFile, readText } from './files.ts';
import { specifiersIn } from './imports.ts';
import { SOURCE_EXTENSIONS } from './parse.ts';

const CONDITIONS = ['node', 'import', 'require'];

export const isRelative = (specifier: string): boolean => /^\.\.?(?:\/|$)/.test(specifier);

/** The paths that an import of `base` may mean. TypeScript files are imported as `.js`. */
export function candidatesFor(base: string): string[] {
  const stems = [base.replace(/\.[cm]?jsx?$/, ''), `${base}/index`];
  const extensions = [...SOURCE_EXTENSIONS, 'json'];
  return [base, ...stems.flatMap((stem) => extensions.map((extension) => `${stem}.${extension}`))];
}

/** Where the `imports` of the nearest `package.json` send a `#name`. */
function subpathTargets(specifier: string, folder: string): string[] {
  const manifest = path.join(folder, 'package.json');
  if (isFile(manifest))
    return resolveImports(JSON.parse(readText(manifest)).imports, specifier, CONDITIONS);
  const parent = path.dirname(folder);
  return parent === folder ? [] : subpathTargets(specifier, parent).map((it) => `../${it}`);
}

/** Where the `paths` of the nearest tsconfig.json or jsconfig.json send a specifier. */
function pathsTargets(specifier: string, folder: string, cache: Map<string, unknown>): string[] {
  const nearest = ['tsconfig.json', 'jsconfig.json']
    .flatMap((name) => getTsconfig(folder, name, cache) ?? [])
    .toSorted((a, b) => b.path.length - a.path.length)[0];
  return (nearest && createPathsMatcher(nearest)?.(specifier)) ?? [];
}

/**
 * Makes a function from a folder and a specifier in it to an absolute file. It follows relative
 * paths, the `paths` of tsconfig.json or jsconfig.json, and the `imports` of package.json, but
 * leads into no installed package. It remembers its answers, so make a new one after edits.
 */
export function createResolver(): (folder: string, specifier: string) => string | undefined {
  const configs = new Map<string, unknown>();
  const follow = (folder: string, targets: () => string[]): string | undefined => {
    try {
      const candidates = targets().flatMap((target) => candidatesFor(path.resolve(folder, target)));
      return candidates.map(path.normalize).find(isFile);
    } catch {
      return undefined; // A config that is broken, or lacks this name, is the runner's to report.
    }
  };
  const resolverIn = memoized((folder: string) =>
    memoized((specifier: string) => {
      if (isRelative(specifier)) return follow(folder, () => [specifier]);
      const file =
        follow(folder, () => pathsTargets(specifier, folder, configs)) ??
        follow(folder, () => (specifier.startsWith('#') ? subpathTargets(specifier, folder) : []));
      return file && !isDependencyPath(file) ? file : undefined;
    }),
  );
  return (folder, specifier) => resolverIn(folder)(specifier);
}

/** The project files that a module with this text imports. */
export function filesImportedBy(file: string, text: string): string[] {
  const resolve = createResolver();
  return specifiersIn(text).flatMap((specifier) => resolve(path.dirname(file), specifier) ?? []);
}
