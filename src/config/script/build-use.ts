// Whether a project's tests run what its build writes, rather than its sources.
import fs from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { entriesOf, outputFoldersOf, topOf } from '../packaging.ts';
import { findUp, readManifest } from '../project.ts';

const CODE = '{js,jsx,ts,tsx,mjs,cjs,mts,cts}';
const TESTS = [`**/{test,tests,__tests__,spec,specs}/**/*.${CODE}`, `**/{*.,}{test,spec}.${CODE}`];

const PATH_OR_NAME = /(from\s*|(?:require|import)\s*\(?)?['"`]([\w@./-]+)['"`]/g;
const STARTS_SCRIPTS = /\b(?:spawn|exec|execFile|fork|execa\w*|Worker)(?:Sync)?\(/;

/** The first test file that names the build, or the runner's argument that does. */
export function useOfBuild(root: string, runnerArgs: string[]): string | undefined {
  const outputs = outputFoldersOf(root);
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
      if (findUp(path.join(root, path.dirname(file)), 'package.json') !== root) return false;
      const source = read(file);
      const startsScripts = STARTS_SCRIPTS.test(source);
      return [...source.matchAll(PATH_OR_NAME)].some(([, isImport, text]) => {
        const target = path.posix.join(path.posix.dirname(file), text!);
        const isInBuild = text!.startsWith('.') && outputs.includes(topOf(target));
        if (!isImport)
          return (
            startsScripts && (isInBuild || (text!.includes('/') && outputs.includes(topOf(text!))))
          );
        if (text === name) return isEntryBuilt && !isAliased;
        return /^\.\/?$/.test(target) ? isEntryBuilt : isInBuild;
      });
    });
}
