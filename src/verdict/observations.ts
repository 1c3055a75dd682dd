// Comparisons between unmutated runs of one test file.
import type { Failure, Finished, Recording, TestRecord } from '../model/run.ts';

export type Observation = Finished & { recording: Recording };

/** The position that stands for the file as a whole. */
export const WHOLE_FILE = -1;

export function stateOf(
  { recording, failures }: Observation,
  position: number,
): TestRecord['state'] {
  if (position !== WHOLE_FILE) return recording.tests[position]?.state ?? 'skipped';
  return failures.some(({ test }) => test === undefined) ? 'failed' : 'passed';
}

export function failureAt(runs: Observation[], position: number): Failure | undefined {
  return runs.flatMap(({ failures, recording }) =>
    failures.filter(({ test }) => test === recording.tests[position]?.key),
  )[0];
}

function positionsIn(runs: Observation[]): number[] {
  const count = Math.max(...runs.map(({ recording }) => recording.tests.length));
  return Array.from({ length: count + 1 }, (_, index) => index - 1);
}

/** Tests go by position here, because a name may hold a random value or the time. */
export const varyingPositions = (runs: Observation[]): number[] =>
  positionsIn(runs).filter(
    (position) => new Set(runs.map((run) => stateOf(run, position))).size > 1,
  );

export const failingPositions = (runs: Observation[]): number[] =>
  positionsIn(runs).filter((position) => runs.some((run) => stateOf(run, position) === 'failed'));

export const allPassAlike = (runs: Observation[]): boolean =>
  runs.every(({ failures }) => failures.length === 0) && varyingPositions(runs).length === 0;

/** All the code that a run reached: probes as they are, and mutants negated. */
const traceOf = ({ recording }: Observation): Set<number> =>
  new Set([
    ...recording.probes.map(([probe]) => probe),
    ...recording.reached.map((mutant) => -mutant),
  ]);

/** Whether some code is reached by every run of one group and by no run of the other. */
export function reachDifferentCode(group: Observation[], otherGroup: Observation[]): boolean {
  const [traces, otherTraces] = [group.map(traceOf), otherGroup.map(traceOf)];
  const hasOwnCode = (own: Set<number>[], others: Set<number>[]): boolean =>
    [...own[0]!].some(
      (point) =>
        own.every((trace) => trace.has(point)) && !others.some((trace) => trace.has(point)),
    );
  return hasOwnCode(traces, otherTraces) || hasOwnCode(otherTraces, traces);
}

export const allReachSameCode = ([first, ...rest]: Observation[]): boolean =>
  rest.every((run) => !reachDifferentCode([first!], [run]));

export const infectedOutsideTests = (recording: Recording): number[] =>
  recording.infectedOutsideTests ?? recording.reachedOutsideTests;

export const statefulPackagesOf = (recordings: Recording[]): string[] => [
  ...new Set(recordings.flatMap(({ statefulPackages = [] }) => statefulPackages)),
];
