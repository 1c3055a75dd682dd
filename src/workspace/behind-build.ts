// Tests that load a build see no instrumented source, so only plain runs, which build, can judge for them.
import path from 'node:path';
import { manifestOrNothing } from '../config/packaging.ts';
import { findUp } from '../config/project.ts';
import { groupedBy } from '../model/grouped-by.ts';
import { isWithin } from '../model/paths.ts';
import type { Runner } from '../model/runner.ts';
import type { FileBaseline } from '../verdict/calibration.ts';

/** The sources that may have gone into a build which warm tests use. All paths are absolute. */
export function sourcesBehindBuild(
  { root, build }: Runner,
  baselines: FileBaseline[],
  usedFiles: string[],
  sources: string[],
): string[] {
  const warm = baselines.filter(({ file }) => file.stepDown?.tier !== 'plain');
  if (!build || warm.length === 0) return [];
  const packageOf = (file: string): string => findUp(path.dirname(file), 'package.json') ?? root;
  const byPackage = groupedBy(sources, packageOf);
  // A test that starts a program may run its package's build, and the worker does not see that.
  const starters = warm.filter(({ recordings }) => recordings.some(({ exclusive }) => exclusive));
  const built = [...usedFiles.filter(build.isOutput), ...starters.map(({ file }) => file.path)];
  // A build may hold a `package.json` of its own, so the nearest package with sources is taken.
  const folders = [...byPackage.keys()].toSorted((a, b) => b.length - a.length);
  const behind = new Set(built.flatMap((file) => folders.find((it) => isWithin(it, file)) ?? []));
  // A bundler may take in other packages of the workspace.
  for (const folder of behind) {
    const { dependencies, devDependencies } = manifestOrNothing(folder);
    const names = Object.keys({ ...dependencies, ...devDependencies });
    for (const other of folders)
      if (names.includes(manifestOrNothing(other).name ?? '')) behind.add(other);
  }
  return [...behind].flatMap((folder) => byPackage.get(folder) ?? []);
}
