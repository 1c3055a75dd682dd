import path from 'node:path';
import picomatch from 'picomatch';
import { relativeTo } from '../../src/model/paths.ts';
import type { CoverageScope } from '../../src/model/runner.ts';
import type { JestProject } from './load.ts';

/** Jest's rule: a file is measured if any project has it below its roots and does not ignore it. */
export function coverageScopeOf({ globalConfig, contexts }: JestProject): CoverageScope {
  const projects = contexts.map(({ config }) => {
    const given = [globalConfig.collectCoverageFrom, config.collectCoverageFrom];
    const globs = (given.find((list) => list?.length) ?? []).map((glob) => ({
      isNegated: /^!(?!\()/.test(glob),
      matches: picomatch(glob.replace(/^(?:!(?!\())?(?:\.\/)?/, ''), { dot: true }),
    }));
    // The last glob that matches decides.
    const globFor = (file: string) =>
      globs.findLast(({ matches }) =>
        [config, globalConfig].some(({ rootDir }) => matches(relativeTo(rootDir, file))),
      );
    return {
      saysWhich: globs.some(({ isNegated }) => !isNegated),
      includes: (file: string): boolean =>
        globFor(file) !== undefined &&
        config.roots.some((root) => file.startsWith(root + path.sep)),
      excludes: (file: string): boolean =>
        globFor(file)?.isNegated === true ||
        config.coveragePathIgnorePatterns.some((pattern) => new RegExp(pattern).test(file)),
    };
  });
  return {
    origin: "Jest's coverage settings",
    includes:
      projects.length > 0 && projects.every(({ saysWhich }) => saysWhich)
        ? (file) => projects.some((each) => each.includes(file) && !each.excludes(file))
        : undefined,
    excludes: (file) => projects.length > 0 && projects.every(({ excludes }) => excludes(file)),
  };
}
