// Whether a project's tests run what its build writes, rather than its sources.
import fs from 'node:fs';
import path from 'node:path';
import { getTsconfig } from 'get-tsconfig';
import { globSync } from 'tinyglobby';
import { readManifest } from '../project.ts';

const CODE = '{js,jsx,ts,tsx,mjs,cjs,mts,cts}';
const TESTS = [`**/{test,tests,__tests__,spec,specs}/**/*.${CODE}`, `**/{*.,}{test,spec}.${CODE}`];

const stringsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn);

/** The files that a package names as its ways in, relative to it. They may hold a `*`. */
export function entriesOf(folder: string): string[] {
  const { main, module, browser, exports, bin } = readManifest(folder);
  return stringsIn([main, module, browser, exports, bin]).map((file) => path.posix.normalize(file));
}

/** The folders of a package that a build writes to, by name. */
export function outputFoldersOf(folder: string): string[] {
  const names = ['dist', 'build', 'out'];
  try {
    const outDir = getTsconfig(folder)?.config.compilerOptions?.outDir;
    if (outDir) names.push(path.posix.normalize(outDir).split('/')[0]!);
  } catch {
    // The compiler will say what is wrong with its config.
  }
  if (fs.existsSync(path.join(folder, 'src'))) {
    const tops = entriesOf(folder).map((file) => file.split('/')[0]!);
    names.push(...tops.filter((top) => /^(?:lib|esm?|cjs|umd|distribution)$/.test(top)));
  }
  return [...new Set(names)].filter((name) => /^\.?\w[\w.-]*$/.test(name) && name !== 'src');
}

/** The first test file that names the build, or the runner's argument that does. */
export function useOfBuild(root: string, runnerArgs: string[]): string | undefined {
  const outputs = outputFoldersOf(root);
  const topOf = (file: string): string => path.posix.normalize(file).split('/')[0]!;
  const argument = runnerArgs.find((word) => outputs.includes(topOf(word)));
  if (argument) return argument;
  const { name } = readManifest(root);
  const isEntryBuilt = entriesOf(root).some((file) => outputs.includes(topOf(file)));
  const ignore = ['**/node_modules/**', '**/fixtures/**'];
  const configs = globSync(`{vite,vitest,jest}.config.*`, { cwd: root });
  const read = (file: string): string => fs.readFileSync(path.join(root, file), 'utf8');
  const isAliased = ['package.json', ...configs].some((file) =>
    /\balias\b|moduleNameMapper|[tT]sconfigPaths|conditions/.test(read(file)),
  );
  return globSync(TESTS, { cwd: root, ignore })
    .toSorted()
    .find((file) => {
      if (outputs.includes(topOf(file))) return true;
      const strings = [
        ...read(file).matchAll(/(from\s*|(?:require|import)\()?['"`]([\w@./-]+)['"`]/g),
      ];
      return strings.some(([, isImport, text]) => {
        if (isImport && text === name) return isEntryBuilt && !isAliased;
        const target = path.posix.join(path.posix.dirname(file), text!);
        if (isImport && /^\.\/?$/.test(target)) return isEntryBuilt;
        if (text!.startsWith('.') && outputs.includes(topOf(target))) return true;
        return !isImport && /\/.*\.[cm]?js$/.test(text!) && outputs.includes(topOf(text!));
      });
    });
}
