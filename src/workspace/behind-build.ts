// Tests that load a build see no instrumented source, so only plain runs, which build, can judge for them.
import { isInOutputFolder, manifestOrNothing, packageOf, topOf } from '../config/packaging.ts';
import { groupedBy } from '../model/grouped-by.ts';
import { isWithin, relativeTo } from '../model/paths.ts';
import type { Runner } from '../model/runner.ts';
import type { TestFile } from '../model/test-file.ts';
import type { FileBaseline } from '../verdict/calibration.ts';

export interface BehindBuild {
  /** The sources that may have gone into a build which warm tests use. */
  sources: string[];
  /** The packages, from the root, whose build the tests need although the test script makes none. */
  builds: string[];
}

export const buildNotice = (folder: string): string =>
  `The tests load ${folder === '.' ? 'this package' : folder} only as a build, which the test script does not make. Its "build" script runs before them, in a copy.`;

/** All given paths are absolute. */
export function behindBuild(
  { root, build, testFiles, supportFiles }: Runner,
  baselines: FileBaseline[],
  usedFiles: string[],
  sources: string[],
): BehindBuild {
  const groups = baselines.map(({ file }) => file).filter((it) => it.stepDown?.tier === 'plain');
  const isPlain = (file: TestFile): boolean =>
    groups.some(
      ({ members, project }) =>
        members?.includes(relativeTo(root, file.path)) ?? (!project || project === file.project),
    );
  if (testFiles.every(isPlain)) return { sources: [], builds: [] };
  const byPackage = groupedBy(sources, (file) => packageOf(file, root));
  // A build may hold a `package.json` of its own, so the nearest package with sources is taken.
  const folders = [...byPackage.keys()].toSorted((a, b) => b.length - a.length);
  const foldersOf = (files: string[]): Set<string> =>
    new Set(files.flatMap((file) => folders.find((it) => isWithin(it, file)) ?? []));
  const sourcesIn = (some: Iterable<string>): string[] =>
    [...some].flatMap((folder) => byPackage.get(folder) ?? []);

  if (!build) {
    // Where tests also load the sources, the verdicts stay those of the script as it is.
    const hasLoadedSource = (folder: string): boolean => {
      const tops = new Set(sourcesIn([folder]).map((file) => topOf(relativeTo(folder, file))));
      return usedFiles.some(
        (it) => !supportFiles.has(it) && tops.has(topOf(relativeTo(folder, it))),
      );
    };
    const unbuilt = [...foldersOf(usedFiles.filter(isInOutputFolder(root)))].filter(
      (folder) => manifestOrNothing(folder).scripts?.['build'] && !hasLoadedSource(folder),
    );
    return {
      sources: sourcesIn(unbuilt),
      builds: unbuilt.map((it) => relativeTo(root, it) || '.'),
    };
  }
  // A test that starts a program may run its package's build, and the worker does not see that.
  const starters = baselines
    .filter(
      ({ file, recordings }) => !groups.includes(file) && recordings.some((it) => it.exclusive),
    )
    .map(({ file }) => file.path);
  const behind = foldersOf([...usedFiles.filter(build.isOutput), ...starters]);
  // A bundler may take in other packages of the workspace.
  for (const folder of behind) {
    const { dependencies, devDependencies } = manifestOrNothing(folder);
    const names = Object.keys({ ...dependencies, ...devDependencies });
    for (const other of folders)
      if (names.includes(manifestOrNothing(other).name ?? '')) behind.add(other);
  }
  return { sources: sourcesIn(behind), builds: [] };
}
