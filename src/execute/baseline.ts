import { FlipmutError } from '../model/errors.ts';
import { relativeTo } from '../model/paths.ts';
import type { FlakyTest } from '../model/result.ts';
import type { Recording, TestFile } from '../model/runner.ts';
import { plural } from '../model/spelling.ts';
import { BadBaseline } from './bad-baseline.ts';
import { Calibration, type CalibrationSettings, type Finding } from './calibration.ts';
import {
  describeError,
  describeFailing,
  describeFlaky,
  flakyTestAt,
  type Complainant,
} from './complaints.ts';
import { allReachSameCode, failingPositions, failureAt, WHOLE_FILE } from './observations.ts';
import type { Pool } from './pool.ts';
import type { Recall } from './recall.ts';

/** What the unmutated runs showed about a test file that passes reliably. */
export interface FileBaseline {
  file: TestFile;
  /** The first run, with per-test coverage. */
  recording: Recording;
  /** All runs, for what any of them did. */
  recordings: Recording[];
  /** Why only fresh runs are faithful for this file, if so. */
  leak: string | undefined;
  /** Every run took the same path through the code. */
  isRepeatable: boolean;
  skipWaits: boolean;
  /** The keys of the flaky tests that are left out. */
  skip: string[];
  /** In real time, and as quickly as a reload can be. */
  slowestMilliseconds: number;
  quickestMilliseconds: number;
  steps: number;
  /** It comes from an earlier run. */
  isReused?: boolean;
}

export interface Baseline {
  files: FileBaseline[];
  flakyTests: FlakyTest[];
  warnings: string[];
}

export interface BaselineSettings extends CalibrationSettings, Complainant {
  flaky: 'stop' | 'exclude';
  isRelated(file: TestFile): Promise<boolean>;
  onFileDone(): void;
  recall?: Recall;
}

function summarize(
  file: TestFile,
  finding: Finding & { kind: 'sound' },
  skip: string[],
): FileBaseline {
  const { runs, leak, skipWaits } = finding;
  const times = runs.map(({ milliseconds }) => milliseconds);
  return {
    file,
    recording: runs[0]!.recording,
    recordings: runs.map(({ recording }) => recording),
    leak,
    isRepeatable: allReachSameCode(runs),
    skipWaits,
    skip,
    slowestMilliseconds: Math.max(...times),
    quickestMilliseconds: Math.min(...times),
    steps: Math.max(...runs.map(({ steps }) => steps)),
  };
}

interface Examined {
  file: TestFile;
  finding: Finding;
  skip: string[];
}

function refuseUntrustworthy(
  examined: Examined[],
  flakyTests: FlakyTest[],
  settings: BaselineSettings,
): void {
  const failing = examined.flatMap(({ file, finding }) =>
    finding.kind === 'failing' ? [{ file, ...finding }] : [],
  );
  if (failing.length > 0) {
    const failures = failing.flatMap(({ file, runs, positions: flaky }) =>
      failingPositions(runs)
        .filter((position) => !flaky.includes(position))
        .map((position) => {
          const { test, error } = failureAt(runs, position)!;
          const path = relativeTo(settings.root, file.path);
          return { file: path, name: test, ...describeError(error, settings.root, path) };
        }),
    );
    const stringified = failing.flatMap(({ runs }) => runs[0]!.recording.stringified);
    throw new BadBaseline(
      describeFailing(failures, stringified, settings.sources),
      failures,
      flakyTests,
    );
  }
  if (flakyTests.length > 0 && settings.flaky === 'stop') {
    const heading = `${plural(flakyTests.length, 'flaky test')}: the outcome differs between runs without any mutant.`;
    const wayOut = 'Fix what varies, or go on without it by passing --flaky exclude.';
    throw new BadBaseline(
      [heading, ...flakyTests.map(describeFlaky), wayOut].join('\n\n'),
      [],
      flakyTests,
    );
  }
}

/** Runs with no mutant each test file that needs it, and throws if the tests cannot be trusted. */
export async function takeBaseline(
  pool: Pool,
  testFiles: TestFile[],
  settings: BaselineSettings,
): Promise<Baseline> {
  const { recall } = settings;
  const flakyTests: FlakyTest[] = [];
  const examine = async (file: TestFile, skip: string[] = []): Promise<Examined> => {
    const finding = await pool.use([file], (slot) =>
      new Calibration(slot, file, skip, settings).run(),
    );
    if (finding.kind === 'flaky' || finding.kind === 'failing') {
      const found = finding.positions.map((position) =>
        flakyTestAt(position, file, finding.runs, settings),
      );
      const keys = found.flatMap(({ name }) => (name && !skip.includes(name) ? [name] : []));
      flakyTests.push(...found);
      // Without a flaky test the others may reach other code, so the file is examined again.
      const canGoOn =
        finding.kind === 'flaky' && keys.length > 0 && !finding.positions.includes(WHOLE_FILE);
      if (settings.flaky === 'exclude' && canGoOn) return examine(file, [...skip, ...keys]);
    }
    return { file, finding, skip };
  };
  const settle = async (
    file: TestFile,
  ): Promise<{ examined?: Examined; baseline?: FileBaseline }> => {
    const known = recall?.baselineOf(file);
    if (known && known !== 'unrelated') return { baseline: known };
    if (known && !settings.checksEveryFile) return {};
    if (!(await settings.isRelated(file))) return {};
    const examined = await examine(file);
    const { finding, skip } = examined;
    const baseline = finding.kind === 'sound' ? summarize(file, finding, skip) : undefined;
    const { failures, testsRun } = finding.runs[0]!;
    if (baseline && skip.length === 0) recall?.keepBaseline(file, baseline);
    else if (finding.kind === 'unrelated' && failures.length === 0 && testsRun > 0)
      recall?.keepBaseline(file, 'unrelated');
    return { examined, baseline };
  };
  const settled = await Promise.all(
    testFiles.map((file) => settle(file).finally(settings.onFileDone)),
  );
  const examined = settled.flatMap((each) => each.examined ?? []);
  const files = settled.flatMap(({ baseline }) => baseline ?? []);

  refuseUntrustworthy(examined, flakyTests, settings);
  const ranNothing =
    examined.every(({ finding }) => finding.runs[0]!.testsRun === 0) &&
    files.every(({ recording }) => recording.tests.every(({ state }) => state === 'skipped'));
  if (ranNothing && flakyTests.length === 0 && examined.length + files.length > 0) {
    throw new FlipmutError('No test ran: all are skipped or filtered out. Check the test filters.');
  }
  return {
    files,
    flakyTests,
    warnings: examined
      .filter(({ finding }) => finding.kind === 'unrelated' && finding.runs[0]!.failures.length > 0)
      .map(
        ({ file }) =>
          `${relativeTo(settings.root, file.path)} fails, but runs none of the mutated code and was left out.`,
      ),
  };
}
