// What the unmutated plain runs of a group of test files show.
import path from 'node:path';
import type { Recording } from '../model/run.ts';
import { ALL_FILES, type TestFile } from '../model/test-file.ts';
import type { InstrumentedFile } from '../mutate/instrument.ts';
import { summarize, type FileBaseline } from './calibration.ts';
import type { Observation } from './observations.ts';

/**
 * `runs` have passed as they are, and `covered` is one more with instrumented sources. Where that
 * has failed, or shows nothing of a source that is loaded, every mutant there counts as reached while
 * loading, and a tripwire later tells whether the source is loaded at all.
 */
export function summarizePlain(
  group: TestFile,
  runs: Observation[],
  covered: Observation | undefined,
  { root, sources }: { root: string; sources: InstrumentedFile[] },
): FileBaseline {
  const [first] = runs as [Observation];
  const coverage = covered?.failures.length === 0 ? covered.recording : first.recording;
  const unmeasured = new Set(coverage.loadedElsewhere);
  const unconfirmed = sources
    .filter(({ file }) => unmeasured.has(path.join(root, file)))
    .flatMap(({ mutants }) => mutants.flatMap(({ index }) => index || []));

  const others = coverage.tests.filter(({ key }) => key !== ALL_FILES);
  const byAny = [
    ...(coverage.tests.find(({ key }) => key === ALL_FILES)?.reached ?? []),
    ...unconfirmed,
  ];
  const all = {
    key: ALL_FILES,
    name: ALL_FILES,
    state: 'passed',
    milliseconds: first.milliseconds,
  } as const;
  const everyReached = [...coverage.reached, ...unconfirmed];
  const recording: Recording = {
    ...first.recording,
    tests:
      byAny.length > 0 || others.length === 0
        ? [...others, { ...all, reached: byAny, infected: byAny }]
        : others,
    reached: everyReached,
    infected: everyReached,
    reachedOutsideTests: unconfirmed,
    probes: coverage.probes,
    loadedElsewhere: [],
  };
  return {
    ...summarize(group, { kind: 'sound', runs, skipWaits: false }, []),
    recording,
    recordings: [recording],
  };
}
