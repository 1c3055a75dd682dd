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
import { Interrupted, WorkerUnusable } from './worker.ts';

const MAX_CAUSE_LENGTH = 160;

export interface Baseline {
  files: FileBaseline[];
  flakyTests: FlakyTest[];
  warnings: string[];
  /** One line for each part of the project that runs on a colder tier. */
  stepDowns: string[];
  /** The files that fail in a warm worker, but not in a plain run. */
  suspects: Suspect[];
}

interface Suspect extends Pick<TestFile, 'openError'> {
  file: TestFile;
  /** As a clause. */
  reason: string;
  /** The instrumented text may be the cause. */
  canBisect: boolean;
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

/** One odd failure is flakiness wherever it happens. A run of them, or a time limit, may be flipmut's doing. */
function mayBeOurs({ kind, runs }: Calibrated): boolean {
  const failed = runs.filter(({ failures }) => failures.length > 0);
  if (kind !== 'flaky') return kind !== 'sound' && failed.length > 0;
  return (
    failed.length > 1 || failed.some(({ failures }) => failures.some(({ timedOut }) => timedOut))
  );
}

const firstLineOf = (text: string): string =>
  stripVTControlCharacters(text).trim().split('\n')[0]!.slice(0, MAX_CAUSE_LENGTH);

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
  const unusable = new Map<string, Error>();
  const calibrate = (file: TestFile, skip: string[]): Promise<Calibrated | Error> =>
    pool.use([file], async (slot) => {
      try {
        const calibrated =
          unusable.get(file.environment) ??
          (await slot.follow(new Calibration(slot, file, skip, settings).run()));
        // Asked before the slot goes to the next file, so that a true failure ends the run at once.
        const times =
          'kind' in calibrated && calibrated.kind === 'flaky' ? Math.max(settings.flakyRuns, 2) : 1;
        if (calibrated instanceof Error || !mayBeOurs(calibrated) || skip.length > 0)
          return calibrated;
        if (!(await passesPlainly?.(slot, file, times))) return calibrated;
        return new Error(calibrated.runs.flatMap(({ failures }) => failures)[0]!.error.message);
      } catch (error) {
        if (!passesPlainly || error instanceof Interrupted) throw error;
        slot.retire();
        if (error instanceof WorkerUnusable) unusable.set(file.environment, error);
        else if (!(error instanceof FlipmutError) || !(await passesPlainly(slot, file, 1)))
          throw error;
        return error;
      }
    });
  const examine = async (file: TestFile, skip: string[] = []): Promise<Examined | undefined> => {
    const calibrated = await calibrate(file, skip);
    if (calibrated instanceof Error) {
      const canBisect = !(calibrated instanceof WorkerUnusable);
      const cause = canBisect
        ? 'tests fail in a warm worker only'
        : 'warm workers do not work here';
      return void suspects.push({
        file,
        reason: `${cause} (${firstLineOf(calibrated.message)})`,
        canBisect,
        openError: canBisect ? undefined : new FlipmutError(calibrated.message),
      });
    }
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
      return {
        baseline: known.leak
          ? { ...known, stepDown: { tier: 'fresh', reason: known.leak } }
          : known,
      };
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
