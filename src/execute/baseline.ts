import { stripVTControlCharacters } from 'node:util';
import { FlipmutError } from '../model/errors.ts';
import { relativeTo } from '../model/paths.ts';
import type { FlakyTest } from '../model/result.ts';
import type { TestFile } from '../model/test-file.ts';
import { plural } from '../model/spelling.ts';
import { BadBaseline } from './bad-baseline.ts';
import {
  Calibration,
  type CalibrationSettings,
  type Calibrated,
  type FileBaseline,
  needsChecking,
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
import type { Slot } from './slot.ts';
import { WorkerUnusable } from './worker.ts';

const MAX_CAUSE_LENGTH = 160;
const REPEATS_OF_LONE_FAILURE = 2;

export interface Baseline {
  files: FileBaseline[];
  flakyTests: FlakyTest[];
  warnings: string[];
  /** One line for each part of the project that runs on a colder tier. */
  stepDowns: string[];
  /** The files that need a colder tier than the one that was tried. */
  suspects: Suspect[];
}

export interface Suspect extends Pick<TestFile, 'openError'> {
  file: TestFile;
  /** As a clause. */
  reason: string;
  /**
   * - `fails`: on every run, so the instrumented text may be the cause
   * - `unfaithful`: the tier would not give the verdicts of plain runs
   * - `unusable`: no worker starts
   */
  kind: 'fails' | 'unfaithful' | 'unusable';
}

export interface BaselineSettings extends CalibrationSettings, ProjectCode {
  flaky: 'stop' | 'exclude';
  failing?: 'stop' | 'exclude';
  /** Whether the project's own command passes with this file, so many times in a row. */
  passesPlainly?(slot: Slot, file: TestFile, times: number): Promise<boolean>;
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
    throw new BadBaseline(describeFailing(failures), failures, flakyTests);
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

const firstLineOf = (text: string): string =>
  stripVTControlCharacters(text).trim().split('\n')[0]!.slice(0, MAX_CAUSE_LENGTH);

function suspectOf(file: TestFile, kind: Suspect['kind'], message: string): Suspect {
  const where = file.stepDown ? 'rerun' : 'warm worker';
  const cause =
    kind === 'unusable' ? `${where}s do not work here` : `tests fail in a ${where} only`;
  const openError = kind === 'unusable' ? new FlipmutError(message) : undefined;
  return { file, kind, reason: `${cause} (${firstLineOf(message)})`, openError };
}

const hasLoneFailure = (calibrated: Calibrated): boolean =>
  calibrated.kind === 'flaky' &&
  calibrated.runs.filter(({ failures }) => failures.length > 0).length === 1;

/** A failure is the user's only if a plain run shows it too. */
async function calibrateFairly(
  slot: Slot,
  file: TestFile,
  skip: string[],
  settings: BaselineSettings,
  warnings: string[],
): Promise<Calibrated | Suspect> {
  const { passesPlainly, flakyRuns, checksEveryFile, root } = settings;
  const calibrate = (): Promise<Calibrated> =>
    slot.follow(new Calibration(slot, file, skip, settings).run());
  const calibrated = await calibrate();
  if (calibrated.kind === 'plain') return { file, kind: 'unfaithful', reason: calibrated.reason };
  const failed = calibrated.runs.flatMap(({ failures: [first] }) => first ?? []);
  const [failure] = failed;
  if (calibrated.kind === 'sound' || !failure || skip.length > 0 || !passesPlainly)
    return calibrated;
  const isFlaky = calibrated.kind === 'flaky';
  // A search for flaky tests wants even the rare ones.
  if (isFlaky && checksEveryFile && failed.length === 1 && !failure.timedOut) return calibrated;
  // What an earlier mutant has left in a worker looks just like flakiness.
  const calibrateAnew = (): Promise<Calibrated> => (slot.retire(), calibrate());
  // Plain runs share the busy machine, so a lone failure is repeated before they are asked.
  let again: Calibrated = calibrated;
  for (let tries = 0; tries < REPEATS_OF_LONE_FAILURE && hasLoneFailure(again); tries++)
    again = await calibrateAnew();
  if (again.kind !== 'sound') {
    if (!(await passesPlainly(slot, file, isFlaky ? Math.max(flakyRuns, 2) : 1))) return calibrated;
    if (!isFlaky) return suspectOf(file, 'fails', failure.error.message);
    if (again === calibrated) again = await calibrateAnew();
    if (again.kind !== 'sound') return suspectOf(file, 'unfaithful', failure.error.message);
  }
  const name = [relativeTo(root, file.path), failure.test].filter(Boolean).join(' > ');
  warnings.push(
    `${name} failed without any mutant (${firstLineOf(failure.error.message)}), but passed when repeated. A busy machine may be the cause.`,
  );
  return again;
}

/** Runs with no mutant each test file that needs it, and throws if the tests cannot be trusted. */
export async function takeBaseline(
  pool: Pool,
  testFiles: TestFile[],
  settings: BaselineSettings,
): Promise<Baseline> {
  const { recall, root, passesPlainly } = settings;
  const flakyTests: FlakyTest[] = [];
  const suspects: Suspect[] = [];
  const warnings: string[] = [];
  /** By environment, why no worker can be had. */
  const unusable = new Map<string, string>();
  const calibrate = (file: TestFile, skip: string[]): Promise<Calibrated | Suspect> =>
    pool.use([file], async (slot) => {
      const known = unusable.get(file.environment);
      if (known) return suspectOf(file, 'unusable', known);
      try {
        return await calibrateFairly(slot, file, skip, settings, warnings);
      } catch (error) {
        if (!passesPlainly || !(error instanceof FlipmutError || error instanceof WorkerUnusable))
          throw error;
        slot.retire();
        if (error instanceof WorkerUnusable) {
          unusable.set(file.environment, error.message);
          return suspectOf(file, 'unusable', error.message);
        }
        if (!(await passesPlainly(slot, file, 1))) throw error;
        return suspectOf(file, 'fails', error.message);
      }
    });
  const examine = async (file: TestFile, skip: string[] = []): Promise<Examined | undefined> => {
    const calibrated = await calibrate(file, skip);
    if ('file' in calibrated) return void suspects.push(calibrated);
    const examined = { file, calibrated, skip };
    if (calibrated.kind !== 'flaky' && calibrated.kind !== 'failing') return examined;
    const { runs, positions } = calibrated;
    const found = positions.map((position) => flakyTestAt(position, file, runs, settings));
    flakyTests.push(...found);
    const failing = failingPositions(runs).filter((position) => !positions.includes(position));
    const excludes =
      (failing.length === 0 || settings.failing === 'exclude') &&
      (found.length === 0 || settings.flaky === 'exclude');
    if (!excludes) {
      if (passesPlainly && !settings.checksEveryFile)
        refuseUntrustworthy([examined], flakyTests, settings);
      return examined;
    }
    const failed = failing.map((position) => failureAt(runs, position)!.test);
    const name = relativeTo(root, file.path);
    warnings.push(
      ...failed.map(
        (test) => `${name}${test ? ` > ${test}` : ''} fails without any mutant, and was left out.`,
      ),
    );
    // Without those tests the others may reach other code, so the file is examined again.
    const keys = [...found.map((test) => test.name), ...failed].flatMap((key) =>
      key && !skip.includes(key) ? [key] : [],
    );
    if (keys.length > 0 && ![...positions, ...failing].includes(WHOLE_FILE))
      return examine(file, [...skip, ...keys]);
    return failing.length > 0 ? undefined : examined;
  };
  const settle = async (
    file: TestFile,
  ): Promise<{ examined?: Examined; baseline?: FileBaseline }> => {
    const known = recall?.baselineOf(file);
    if (known === 'unrelated' && !settings.checksEveryFile) return {};
    if (
      typeof known === 'object' &&
      !(known.isUnchecked && needsChecking(known.recording, settings))
    )
      return { baseline: known };
    if (!(await settings.isRelated(file))) return {};
    const examined = await examine(file);
    if (!examined) return {};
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
  if (
    ranNothing &&
    flakyTests.length + suspects.length === 0 &&
    examined.length + files.length > 0
  ) {
    throw new FlipmutError('No test ran: all are skipped or filtered out. Check the test filters.');
  }
  return {
    files,
    flakyTests,
    stepDowns: [],
    suspects,
    warnings: warnings.concat(
      examined
        .filter(
          ({ calibrated }) =>
            calibrated.kind === 'unrelated' && calibrated.runs[0]!.failures.length > 0,
        )
        .map(
          ({ file }) =>
            `${relativeTo(settings.root, file.path)} fails, but runs none of the mutated code and was left out.`,
        ),
    ),
  };
}
