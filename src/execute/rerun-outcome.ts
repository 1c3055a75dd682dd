// Turns what a runner and the switch tell of one rerun into the outcome that the policy reads.
import { repositoryOf } from '../copy/repository.ts';
import { relativeTo } from '../model/paths.ts';
import type { Failure, Finished, Reach, RunRequest, TestError } from '../model/run.ts';
import type { TestFile } from '../model/test-file.ts';
import { OUT_OF_FUEL } from '../worker/fuel.ts';
import { namedIn, type PlainEvent } from '../worker/plain-order.ts';
import type { RerunAnswer } from '../worker/rerun/driver.ts';
import { WorkerUnusable } from './worker.ts';

/** The runners throw plain errors at their time limits, so only the text tells. */
const TIMED_OUT =
  /^(?:Test|Hook) timed out in \d+ms|^.{0,30}(?:Exceeded timeout of|Async callback was not invoked)/;

/** A key is a test's name, numbered where it comes twice. In a group it starts with the file. */
export function nameOfKey(key: string, { members = [] }: TestFile): string {
  const member = members.find((each) => key.startsWith(`${each} > `));
  return key.slice(member ? `${member} > `.length : 0).replace(/ \[#\d+\]$/, '');
}

const joined = (parts: Reach[]): Reach => ({
  reached: [...new Set(parts.flatMap(({ reached }) => reached))],
  infected: [...new Set(parts.flatMap(({ infected }) => infected))],
});

export function outcomeOf(
  { file, record, mutant }: RunRequest,
  { tests, errors, reports, inBrowser = false, hasLeftovers, residentBytes }: RerunAnswer,
  events: PlainEvent[],
  root: string,
): Omit<Finished, 'milliseconds'> {
  const ranElsewhere = namedIn(events, 'elsewhere').length > 0;
  const [server] = namedIn(events, 'server');
  const taken = namedIn(events, 'took');
  const late = events.flatMap((event) => (event[0] === 'mutant' ? event[1] : []));
  const stretches = [
    ...reports.flatMap((report) => report.stretches),
    { tests: [], reached: late, infected: late },
  ];
  const isReached = reports.some((it) => it.mutantReached) || late.includes(mutant?.index ?? -1);
  const seen = new Map<string, number>();
  const failures: Failure[] = [];
  const fail = (error: TestError, test?: string): number =>
    failures.push({ test, error, timedOut: TIMED_OUT.test(error.message) });
  const records = tests.map(({ id, error, file: own, ...test }) => {
    const member = file.members && relativeTo(root, own);
    const name = member ? `${member} > ${test.name}` : test.name;
    const occurrence = (seen.get(name) ?? 0) + 1;
    seen.set(name, occurrence);
    const key = occurrence === 1 ? name : `${name} [#${occurrence}]`;
    if (error) fail(error, key);
    return { ...test, key, ...joined(stretches.filter((each) => each.tests.includes(id))) };
  });
  for (const error of errors) fail(error);
  const hasFailed = failures.length > 0;
  if (!hasFailed && reports.length < (file.members?.length ?? 1))
    throw new WorkerUnusable('The runner passes on no coverage from its tests');

  const probes = new Map<number, number>();
  for (const [probe, count] of reports.flatMap((report) => report.probes))
    probes.set(probe, count + (probes.get(probe) ?? 0));
  for (const event of events)
    if (event[0] === 'probe') probes.set(event[1], probes.get(event[1]) ?? 1);
  return {
    kind: 'finished',
    testsRun: tests.filter(({ state }) => state !== 'skipped').length,
    failures,
    unhandled: [],
    // A file that fails to load has no report. Where a pass is in doubt, a plain run decides.
    mutantReached: hasFailed ? mutant !== undefined : !ranElsewhere && !hasLeftovers && isReached,
    outOfFuel:
      reports.find((report) => report.outOfFuel)?.outOfFuel ??
      (errors.some(({ message }) => message.includes(OUT_OF_FUEL)) && 'long'),
    steps: reports.reduce((sum, { steps }) => sum + steps, 0),
    testMilliseconds: tests.reduce((sum, test) => sum + test.milliseconds, 0),
    skippedWaits: false,
    // What a page sends to a server is out of sight, as it is for a child process.
    hadChildren: inBrowser,
    taken,
    wrote: taken.some((permit) => permit.startsWith('write ')),
    blocked: namedIn(events, 'blocked')[0],
    shared: server || namedIn(events, 'listens').length > 0 ? { server } : undefined,
    residentBytes,
    // Reads are not watched, so all the project's files and all variables count.
    inputs: [`tree:${repositoryOf(root)}`, 'env:*', server ? 'unknown:files' : 'unknown:functions'],
    recording: record && {
      tests: records,
      ...joined(stretches),
      reachedOutsideTests: joined(stretches.filter((each) => each.tests.length === 0)).reached,
      probes: [...probes],
      exclusive: false,
      loadedElsewhere: [],
      bypassed: [],
      stringified: [],
      needsPlainBecause: ranElsewhere
        ? 'a source runs in a global set-up, or in another process or thread'
        : hasLeftovers && !hasFailed
          ? 'its tests leave something running in Jest'
          : undefined,
    },
  };
}
