import { FlipmutError } from '../model/errors.ts';
import { relativeTo } from '../model/paths.ts';
import type { FlakyTest } from '../model/result.ts';
import type { TestFile } from '../model/runner.ts';
import { plural } from '../model/spelling.ts';
import { BadBaseline } from './bad-baseline.ts';
import {
  Calibration,
  type CalibrationSettings,
  type Calibrated,
  type FileBaseline,
  summarize,
} from '../verdict/calibration.ts';
import {
  describeError,
  describeFailing,
  describeFlaky,
  flakyTestAt,
  type ProjectCode,
} from './complaints.ts';
import { failingPositions, failureAt, WHOLE_FILE } from '../verdict/observations.ts';
import type { Pool } from './pool.ts';
import type { Recall } from './recall.ts';

export interface Baseline {
  files: FileBaseline[];
  flakyTests: FlakyTest[];
  warnings: string[];
}

export interface BaselineSettings extends CalibrationSettings, ProjectCode {
  flaky: 'stop' | 'exclude';
  isRelated(file: TestFile): Promise<boolean>;
  onFileDone(): void;
  recall?: Recall;
}

interface Examined {
  file: TestFile;
  calibrated: Calibrated;
  skip: string[];
}

function refuseUntrustworthy(
  examined: Examined[],
  flakyTests: FlakyTest[],
  settings: BaselineSettings,
): void {
  const failing = examined.flatMap(({ file, calibrated }) =>
    calibrated.kind === 'failing' ? [{ file, ...calibrated }] : [],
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
    const calibrated = await pool.use([file], (slot) =>
      slot.follow(new Calibration(slot, file, skip, settings).run()),
    );
    if (calibrated.kind === 'flaky' || calibrated.kind === 'failing') {
      const found = calibrated.positions.map((position) =>
        flakyTestAt(position, file, calibrated.runs, settings),
      );
      const keys = found.flatMap(({ name }) => (name && !skip.includes(name) ? [name] : []));
      flakyTests.push(...found);
      // Without a flaky test the others may reach other code, so the file is examined again.
      const canGoOn =
        calibrated.kind === 'flaky' &&
        keys.length > 0 &&
        !calibrated.positions.includes(WHOLE_FILE);
      if (settings.flaky === 'exclude' && canGoOn) return examine(file, [...skip, ...keys]);
    }
    return { file, calibrated, skip };
  };
  const settle = async (
    file: TestFile,
  ): Promise<{ examined?: Examined; baseline?: FileBaseline }> => {
    const known = recall?.baselineOf(file);
    if (known && known !== 'unrelated') return { baseline: known };
    if (known && !settings.checksEveryFile) return {};
    if (!(await settings.isRelated(file))) return {};
    const examined = await examine(file);
    const { calibrated, skip } = examined;
    const baseline = calibrated.kind === 'sound' ? summarize(file, calibrated, skip) : undefined;
    const { failures, testsRun } = calibrated.runs[0]!;
    if (baseline && skip.length === 0) recall?.keepBaseline(file, baseline);
    else if (calibrated.kind === 'unrelated' && failures.length === 0 && testsRun > 0)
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
    examined.every(({ calibrated }) => calibrated.runs[0]!.testsRun === 0) &&
    files.every(({ recording }) => recording.tests.every(({ state }) => state === 'skipped'));
  if (ranNothing && flakyTests.length === 0 && examined.length + files.length > 0) {
    throw new FlipmutError('No test ran: all are skipped or filtered out. Check the test filters.');
  }
  return {
    files,
    flakyTests,
    warnings: examined
      .filter(
        ({ calibrated }) =>
          calibrated.kind === 'unrelated' && calibrated.runs[0]!.failures.length > 0,
      )
      .map(
        ({ file }) =>
          `${relativeTo(settings.root, file.path)} fails, but runs none of the mutated code and was left out.`,
      ),
  };
}
