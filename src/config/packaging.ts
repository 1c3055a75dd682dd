// What a package's manifest says of its layout: its entries, its build's folders, its workspaces.
import { createRequire } from 'node:module';
import path from 'node:path';
import { getTsconfig } from 'get-tsconfig';
import { globSync } from 'tinyglobby';
import { isFile, readText } from '../analysis/files.ts';
import { memoized } from '../model/memoized.ts';
import { relativeTo } from '../model/paths.ts';
import { readLooseJson } from './json-text.ts';
import { findUp, readManifest, type Manifest } from './project.ts';

export const stringsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn);

export const topOf = (file: string): string => path.posix.normalize(file).split('/')[0]!;

/** A template or a fixture may hold a `package.json` that is not JSON. */
export function manifestOrNothing(folder: string): Manifest {
  try {
    return readManifest(folder) ?? {};
  } catch {
    return {};
  }
}

/** The files that a package names as its ways in, relative to it. They may hold a `*`. */
export function entriesOf(folder: string): string[] {
  const { main, module, browser, exports, bin } = manifestOrNothing(folder);
  const named = stringsIn([main, module, browser, exports, bin]);
  // `"./*": "./*"` only lifts the ban on deep imports, and would make every config an entry.
  return named.map((file) => path.posix.normalize(file)).filter((file) => file !== '*');
}

/** The folders of a package that a build writes to, by name. */
export function outputFoldersOf(folder: string): string[] {
  const names = ['dist', 'build', 'out'];
  try {
    const outDir = getTsconfig(folder)?.config.compilerOptions?.outDir;
    if (outDir) names.push(topOf(outDir));
  } catch {
    // The compiler will say what is wrong with its config.
  }
  // `lib` is as often written by hand. It is built if a source has its entry's name.
  for (const entry of entriesOf(folder)) {
    const stem = /^(?:lib|esm?|cjs|umd|distribution)\/(?:.*\/)?([\w-]+)[^/]*$/.exec(entry)?.[1];
    if (stem && globSync(`{src,source}/${stem}.*{js,ts}{,x}`, { cwd: folder }).length > 0)
      names.push(topOf(entry));
  }
  return [...new Set(names)].filter((name) => /^\.?\w[\w.-]*$/.test(name) && name !== 'src');
}

/** The folder of the nearest package above a file. */
export const packageOf = (file: string, root: string): string =>
  findUp(path.dirname(file), 'package.json') ?? root;

/** Returns a test of whether a file lies in a folder that its package's build writes to. */
export function isInOutputFolder(root: string): (file: string) => boolean {
  const foldersOf = memoized(outputFoldersOf);
  return (file) => {
    const folder = packageOf(file, root);
    return foldersOf(folder).includes(topOf(relativeTo(folder, file)));
  };
}

/** The YAML parser is loaded on use, since it is slow to load and most projects need none. */
const readYaml = (file: string): unknown =>
  (createRequire(import.meta.url)('yaml') as typeof import('yaml')).parse(readText(file));

/** Where npm, Yarn, pnpm or Lerna is told that the packages are, or else the usual places. */
export function workspaceGlobsOf(root: string): string[] {
  const { workspaces = [] } = manifestOrNothing(root);
  const [pnpm, lerna] = [path.join(root, 'pnpm-workspace.yaml'), path.join(root, 'lerna.json')];
  const lists: unknown[] = [
    Array.isArray(workspaces) ? { packages: workspaces } : workspaces,
    isFile(pnpm) && readYaml(pnpm),
    isFile(lerna) && readLooseJson(lerna),
  ];
  const globs = lists
    .flatMap((list) => stringsIn((list as { packages?: unknown } | null)?.packages))
    .map((glob) => glob.replace(/^(!?)\.\/|\/$/g, '$1'));
  return globs.length > 0 ? globs : ['packages/*', 'libs/**', 'apps/*'];
}
