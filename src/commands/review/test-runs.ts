// What the runs of the tests without a mutant have shown, whether they passed or not.
import { BadBaseline, type FailingTest } from '../../execute/bad-baseline.ts';
import { relativeTo } from '../../model/paths.ts';
import type { FlakyTest } from '../../model/result.ts';
import type { Recording, TestRecord } from '../../model/run.ts';
import type { Pass } from '../../workspace/pass.ts';
import type { Review } from './model.ts';

export interface TestRuns {
  failures: FailingTest[];
  flakyTests: FlakyTest[];
  /** By file. Absent if the tests cannot be trusted, so that no mutant can be judged. */
  records?: Map<string, TestRecord[]>;
  /** How many tests passed in each run. */
  passed: number[];
}

export async function runTests(pass: Pass, root: string): Promise<TestRuns> {
  try {
    const { files = [], flakyTests = [] } = (await pass.baseline()) ?? {};
    const records = new Map<string, TestRecord[]>();
    for (const { file, recording } of files) {
      const name = relativeTo(root, file.path);
      records.set(name, [...(records.get(name) ?? []), ...recording.tests]);
    }
    const passedIn = (recording: Recording | undefined): number =>
      recording?.tests.filter(({ state }) => state === 'passed').length ?? 0;
    const length = Math.min(...files.map(({ recordings }) => recordings.length));
    const passed = Array.from({ length: files.length > 0 ? length : 0 }, (_, run) =>
      files.reduce((sum, { recordings }) => sum + passedIn(recordings[run]), 0),
    );
    return { failures: [], flakyTests, records, passed };
  } catch (error) {
    if (!(error instanceof BadBaseline)) throw error;
    return { failures: error.failures, flakyTests: error.flakyTests, passed: [] };
  }
}

/** A test is among the failures only if it failed in every run. */
export function eachRunOf(
  { failures, flakyTests, passed }: TestRuns,
  count: number,
  heldOut: Set<string>,
): Review['runs'] {
  // Outcomes that differ are looked into with more runs.
  const length =
    passed.length || Math.max(count, ...flakyTests.map(({ outcomes }) => outcomes.length));
  return Array.from({ length }, (_, run) => ({
    passed: passed[run],
    failed: [...failures, ...flakyTests.filter(({ outcomes }) => outcomes[run] === 'failed')].map(
      ({ file, name }) =>
        heldOut.has(file) ? 'a held-out test' : [file, name ?? []].flat().join(' > '),
    ),
  }));
}
