import fs from 'node:fs';
import { digestOf } from '../analysis/digest.ts';
import type { ResultCache } from '../store/result-cache.ts';
import type { InstrumentedFile } from '../mutate/instrument.ts';
import type { PlacedMutant } from '../model/mutant.ts';
import type { Shard } from '../model/result.ts';
import { hasLineRanges } from './scope/files.ts';
import type { Session } from '../config/session.ts';

/** What `merge` needs to know of this part of a run. Undefined for a whole run. */
export function describeShard(
  { settings, invocation, runner }: Session,
  sources: InstrumentedFile[],
  chosen: PlacedMutant[],
  cache: ResultCache,
): Shard | undefined {
  if (!settings.shard) return undefined;
  const tests = runner.testFiles
    // A suite that runs only as a whole has the root as its path.
    .filter((file) => file.path !== runner.root)
    .map((file) => fs.readFileSync(file.path, 'utf8'))
    .toSorted();
  const plan = [
    // Each shard learns for itself which builds its mutants need.
    { ...invocation, builds: undefined },
    sources.map(({ file, source }) => [file, source]),
    chosen.map(({ id }) => id),
    tests,
  ];
  return {
    ...settings.shard,
    plan: digestOf(JSON.stringify(plan)),
    threshold: settings.threshold,
    operators: settings.operators,
    includeNoise: settings.includeNoise,
    listsWholeFiles: !hasLineRanges(settings.mutate),
    memory: cache.testFiles(),
  };
}
