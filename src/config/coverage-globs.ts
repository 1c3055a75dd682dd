import path from 'node:path';
import picomatch from 'picomatch';
import { relativeTo } from '../model/paths.ts';
import type { CoverageScope } from '../model/runner.ts';

/** Reads globs as Istanbul's tools and Vitest do: a folder stands for its files, and `!` turns a glob. */
export function coverageFromGlobs(
  origin: string,
  folder: string,
  include: readonly string[] = [],
  exclude: readonly string[] = [],
): CoverageScope {
  const matcherOf = (globs: readonly string[], isNegated: boolean) => {
    const own = globs
      // Vitest 3 excludes virtual modules as `**/\0*`, which picomatch reads as every file.
      .filter((glob) => glob.startsWith('!') === isNegated && !glob.includes('\0'))
      .map((glob) => relativeTo(folder, path.resolve(folder, glob.replace(/^!/, ''))) || '**');
    const matches = picomatch([...own, ...own.map((glob) => `${glob}/**`)], { dot: true });
    return (file: string): boolean => matches(relativeTo(folder, file));
  };
  const isTakenOut = matcherOf(include, true);
  const isExcluded = matcherOf(exclude, false);
  const isPutBack = matcherOf(exclude, true);
  // Vitest 3 fills in `**` where the project has said nothing.
  const saysWhich = include.some((glob) => glob !== '**' && !glob.startsWith('!'));
  return {
    origin,
    includes: saysWhich ? matcherOf(include, false) : undefined,
    excludes: (file) => isTakenOut(file) || (isExcluded(file) && !isPutBack(file)),
  };
}
