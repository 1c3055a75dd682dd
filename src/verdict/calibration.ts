import { ExitCode, FlipmutError } from '../model/errors.ts';
import type { Recording, Tier } from '../model/run.ts';
import type { StepDown, TestFile } from '../model/test-file.ts';
import {
  allPassAlike,
  allReachSameCode,
  failingPositions,
  reachDifferentCode,
  stateOf,
  varyingPositions,
  type Observation,
} from './observations.ts';
import type { Plan, WorkerView } from './plan.ts';

export type Calibrated =
  /** The file runs none of the code in scope. */
  | { kind: 'unrelated'; runs: Observation[] }
  /** Only the project's own command can judge with the file. `reason` is a clause. */
  | { kind: 'plain'; runs: Observation[]; reason: string }
  /** `positions` are those of the flaky tests, which a failing file can have too. */
  | { kind: 'failing' | 'flaky'; runs: Observation[]; positions: number[] }
  /** `runs` starts with the one that has per-test coverage. */
  | {
      kind: 'sound';
      runs: Observation[];
      skipWaits: boolean;
      stepDown?: StepDown;
      isUnchecked?: true;
    };

/** What the unmutated runs showed about a test file that passes reliably. */
export interface FileBaseline {
  file: TestFile;
  /** The first run, with per-test coverage. */
  recording: Recording;
  /** All runs, for what any of them did. */
  recordings: Recording[];
  /** The file's own, or what its runs showed. Absent where a reload is faithful. */
  stepDown?: StepDown;
  /** A new environment in a used process is not fresh enough. */
  needsNewProcess?: boolean;
  /** Every run took the same path through the code. */
  isRepeatable: boolean;
  /** The file met no mutant that was to be judged, so it has run once, for its coverage. */
  isUnchecked?: boolean;
  skipWaits: boolean;
  /** The keys of the flaky tests that are left out. */
  skip: string[];
  /** The keys of the only tests that count, as when one proposed test is proven. */
  only?: string[];
  /** In real time, and as quickly as a reload can be. */
  slowestMilliseconds: number;
  quickestMilliseconds: number;
  steps: number;
  /** The baseline comes from the store. */
  isReused?: boolean;
}

/** For a file that is only ever run as a whole, and whose time is a guess. */
export function unrecordedBaseline(file: TestFile, milliseconds: number): FileBaseline {
  const reach = { reached: [], infected: [], reachedOutsideTests: [], probes: [] };
  const others = { loadedElsewhere: [], bypassed: [], stringified: [], exclusive: false };
  const recording = { tests: [], ...reach, ...others };
  return {
    file,
    stepDown: file.stepDown,
    recording,
    recordings: [recording],
    isRepeatable: false,
    skipWaits: false,
    skip: [],
    slowestMilliseconds: milliseconds,
    quickestMilliseconds: milliseconds,
    steps: 0,
  };
}

export function summarize(
  file: TestFile,
  calibrated: Calibrated & { kind: 'sound' },
  skip: string[],
): FileBaseline {
  const { runs, stepDown, skipWaits, isUnchecked } = calibrated;
  const times = runs.map(({ milliseconds }) => milliseconds);
  for (const [position, test] of runs[0]!.recording.tests.entries()) {
    const own = runs.map(({ recording }) => recording.tests[position]?.milliseconds ?? Infinity);
    test.quickest = Math.round(100 * Math.min(...own)) / 100;
  }
  return {
    file,
    recording: runs[0]!.recording,
    recordings: runs.map(({ recording }) => recording),
    stepDown: file.stepDown ?? stepDown,
    isRepeatable: allReachSameCode(runs),
    isUnchecked,
    skipWaits,
    skip,
    slowestMilliseconds: Math.max(...times),
    quickestMilliseconds: Math.min(...times),
    steps: Math.max(...runs.map(({ steps }) => steps)),
  };
}

export interface CalibrationSettings {
  flakyRuns: number;
  isolate: boolean;
  /** The user's command that restores the servers. */
  reset?: string;
  /** Also checks the files that run none of the code in scope. */
  checksEveryFile?: boolean;
  /** The indexes of the mutants that may be judged. By default, all. */
  wanted?: ReadonlySet<number>;
}

/** Whether a mutant that is to be judged acts in a test, and not only while the file loads. */
function touchesTest(
  { tests, loadedElsewhere, bypassed, stringified }: Recording,
  { wanted, checksEveryFile }: CalibrationSettings,
): boolean {
  if (!wanted || checksEveryFile) return true;
  return (
    tests.some(({ reached = [] }) => reached.some((mutant) => wanted.has(mutant))) ||
    [loadedElsewhere, bypassed, stringified].some((list) => list.length > 0)
  );
}

/** Whether a test file may decide a mutant that is to be judged, and so must be shown to be reliable. */
export const needsChecking = (recording: Recording, settings: CalibrationSettings): boolean =>
  touchesTest(recording, settings) ||
  recording.infected.some((mutant) => settings.wanted?.has(mutant));

function touchesScope({ recording, failures }: Observation): boolean {
  const { probes, reached, loadedElsewhere, bypassed, stringified } = recording;
  // A file that fails to load might have touched anything.
  const failedAsWhole = failures.some(({ test }) => test === undefined);
  return (
    failedAsWhole ||
    [probes, reached, loadedElsewhere, bypassed, stringified].some((list) => list.length > 0)
  );
}

/** Runs one test file with no mutant until it is known how, and whether, the file can be trusted. */
export class Calibration {
  readonly #worker: WorkerView;
  readonly #file: TestFile;
  readonly #skip: string[];
  readonly #settings: CalibrationSettings;
  #skipWaits = true;

  constructor(worker: WorkerView, file: TestFile, skip: string[], settings: CalibrationSettings) {
    this.#worker = worker;
    this.#file = file;
    this.#skip = skip;
    this.#settings = settings;
  }

  *run(): Plan<Calibrated> {
    const { isolate, flakyRuns, checksEveryFile } = this.#settings;
    const isAlwaysFresh = isolate || this.#file.stepDown !== undefined;
    const tier = isAlwaysFresh ? 'fresh' : 'reload';
    const predecessors = this.#worker.history.filter((file) => file !== this.#file);
    const first = yield* this.#observe(tier, 'tests');
    const reason = first.recording.needsPlainBecause ?? this.#whyGlobalSetupMatters(first);
    if (reason) return { kind: 'plain', runs: [first], reason };
    if (!checksEveryFile && !touchesScope(first)) return { kind: 'unrelated', runs: [first] };
    if (first.failures.length === 0 && !needsChecking(first.recording, this.#settings))
      return { kind: 'sound', runs: [first], skipWaits: false, isUnchecked: true };

    // The second run is needed even without a flaky check: it shows whether a reload is faithful.
    const repeats = touchesTest(first.recording, this.#settings) ? Math.max(flakyRuns - 1, 1) : 1;
    const runs = [first, ...(yield* this.#repeat(tier, first, repeats))];
    if (isAlwaysFresh) return verdictOnFresh(runs) ?? this.#sound(runs, 'the isolate option is on');
    if (allPassAlike(runs) && allReachSameCode(runs))
      return this.#sound(runs, first.recording.leak);

    yield 'retire';
    const calibrated = allPassAlike(runs)
      ? yield* this.#explainCoverage(runs)
      : yield* this.#explainOutcomes(runs, predecessors);
    if (calibrated.kind !== 'sound' || calibrated.stepDown) yield 'retire';
    return calibrated;
  }

  /** The project's command sets up and tears down around each run, which a worker cannot afford. */
  #whyGlobalSetupMatters({
    shared,
    hadChildren,
    overwrites,
    recording,
  }: Observation): string | undefined {
    if (!this.#file.hasGlobalSetup) return undefined;
    if (!this.#settings.reset && (shared?.server || recording.usesServer || hadChildren))
      return 'it may use a server that the global set-up prepares (--reset can restore one faster)';
    const writes = overwrites !== undefined && !shared?.database;
    return writes ? 'it leaves files that a global teardown may check' : undefined;
  }

  #sound(runs: Observation[], whyFresh?: string): Calibrated {
    const stepDown = whyFresh ? ({ tier: 'fresh', reason: whyFresh } as const) : undefined;
    return { kind: 'sound', runs, skipWaits: this.#skipWaits, stepDown };
  }

  /** The first run is in real time. Repeats skip their waits, unless that changes the result. */
  *#repeat(tier: Tier, first: Observation, count: number): Plan<Observation[]> {
    const quick = yield* this.#observeTimes(count, tier, 'file');
    if (allPassAlike([first, ...quick]) || !quick.some((run) => run.skippedWaits)) return quick;
    this.#skipWaits = false;
    const real = yield* this.#observeTimes(count, tier, 'file');
    if (!allPassAlike([first, ...real])) return real;
    this.#skipWaits = true;
    const quickAgain = yield* this.#observe(tier, 'file');
    this.#skipWaits = false;
    return allPassAlike([first, quickAgain]) ? quick : real;
  }

  /** All runs passed, but through different code: a leak, or just timing and chance. */
  *#explainCoverage([first, ...reloads]: Observation[]): Plan<Calibrated> {
    const fresh = yield* this.#observe('fresh', 'tests');
    const reload = yield* this.#observe('reload', 'file');
    const runs = [fresh, first!, ...reloads, reload];
    if (!allPassAlike(runs))
      return yield* this.#explainOutcomes([first!, ...reloads, fresh, reload], []);
    const leaks = reachDifferentCode([first!, fresh], [...reloads, reload]);
    return this.#sound(
      runs,
      leaks ? 'it reaches other code when it is loaded a second time' : undefined,
    );
  }

  /** State leaks between runs only if fresh runs agree and the warm failure comes back. All else is flaky. */
  *#explainOutcomes(warm: Observation[], predecessors: TestFile[]): Plan<Calibrated> {
    const fresh = yield* this.#observeTimes(
      Math.max(this.#settings.flakyRuns, 2),
      'fresh',
      'tests',
    );
    const all = [...warm, ...fresh];
    const verdict = verdictOnFresh(fresh);
    if (verdict?.kind === 'flaky') return { ...verdict, runs: all };
    if (verdict) {
      const overall = verdictOnFresh(all)!;
      return overall.kind === 'flaky' ? overall : { ...verdict, runs: all };
    }

    const suspects = varyingPositions(all);
    const comesBack = (runs: Observation[]): boolean =>
      suspects.every((position) =>
        runs.some((run) => stateOf(run, position) !== stateOf(fresh[0]!, position)),
      );
    const again = yield* this.#observeTimes(warm.length - 1, 'reload', 'file');
    // A leak does not heal: once a reload fails, the next one fails as well.
    const failsForGood =
      !allPassAlike([fresh[0]!, again.at(-1)!]) && !allPassAlike([fresh[0]!, warm.at(-1)!]);
    if (failsForGood && comesBack(again))
      return this.#sound(fresh, 'it fails when it is loaded a second time');

    if (predecessors.length > 0 && !allPassAlike([fresh[0]!, warm[0]!])) {
      yield 'retire';
      for (const file of predecessors)
        yield { request: { file, tier: 'reload', record: 'file', skipWaits: false } };
      if (comesBack([yield* this.#observe('reload', 'file')])) {
        return this.#sound(fresh, 'it fails in a worker that has run other test files');
      }
    }
    return { kind: 'flaky', runs: all, positions: suspects };
  }

  *#observeTimes(count: number, tier: Tier, record: 'file' | 'tests'): Plan<Observation[]> {
    const runs: Observation[] = [];
    while (runs.length < count) runs.push(yield* this.#observe(tier, record));
    return runs;
  }

  *#observe(tier: Tier, record: 'file' | 'tests'): Plan<Observation> {
    const skipWaits = this.#skipWaits && record === 'file';
    const request = { file: this.#file, tier, record, skip: this.#skip, skipWaits };
    let outcome = yield { request };
    if (outcome.kind !== 'finished') outcome = yield { request };
    if (outcome.kind === 'finished') return outcome as Observation;
    throw new FlipmutError(
      `${this.#file.path} ends its worker process even without a mutant. ` +
        'Run that file by itself to see why; running out of memory is a common cause.',
      ExitCode.badBaseline,
    );
  }
}

function verdictOnFresh(runs: Observation[]): Calibrated | undefined {
  const positions = varyingPositions(runs);
  const failsAlways = failingPositions(runs).some((position) => !positions.includes(position));
  if (failsAlways) return { kind: 'failing', runs, positions };
  return positions.length > 0 ? { kind: 'flaky', runs, positions } : undefined;
}
