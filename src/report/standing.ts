// The standing report: the findings of all runs so far, where `mutation.json` has those of one.
import { NO_GATE } from '../config/gate-settings.ts';
import { settingsFrom, type CheckedOptions, type Settings } from '../config/options.ts';
import { cached } from '../model/memoized.ts';
import type { JudgedRun, ReportedRun, RunResult } from '../model/result.ts';
import {
  readLastRun,
  readStandingFiles,
  type LastRun,
  type StandingFile,
} from '../store/standing/format.ts';
import { standingRunOf } from '../workspace/standing.ts';
import { withFindings } from './findings/index.ts';
import { mutantsOf } from '../model/summary.ts';
import { coversAll } from './wording.ts';

export interface Standing {
  result: RunResult;
  settings: Settings;
}

/** What narrowed or gated the last run says nothing about the verdicts of the others. */
const withoutRunFacts = (run: JudgedRun): JudgedRun => ({
  ...run,
  invocation: {
    ...run.invocation,
    filters: [],
    runnerArgs: [],
    chosenTests: undefined,
    allKillers: undefined,
  },
  ...NO_GATE,
  seed: undefined,
  impact: undefined,
  budget: undefined,
  interrupted: false,
  history: { ...run.history, previousScore: null },
});

function standingFrom(
  root: string,
  last: LastRun,
  files: StandingFile[],
  layers: CheckedOptions[],
): Standing {
  const run = { ...standingRunOf(root, last, files), standing: true as const };
  const { operators, includeNoise, failOn, ...lasting } = last.options;
  const settings = settingsFrom(lasting, ...layers);
  const ofRun = JSON.parse(JSON.stringify({ operators, includeNoise })) as CheckedOptions;
  const result = coversAll(last)
    ? withFindings(run, { ...settings, ...ofRun, failOn })
    : withFindings(withoutRunFacts(run), { ...settings, failOn: undefined });
  return { result, settings };
}

/** Undefined if no run is remembered. Later layers of options win. */
export function readStanding(root: string, ...layers: CheckedOptions[]): Standing | undefined {
  const last = readLastRun(root);
  return last && standingFrom(root, last, readStandingFiles(root), layers);
}

/** For a project that has only a report, as a CI job with another's artifact has. */
export function standingOfReport(root: string, run: ReportedRun, ...layers: CheckedOptions[]) {
  const { files, findings: _findings, shard: _shard, istanbul: _istanbul, failOn, ...facts } = run;
  const newIds = mutantsOf(run).flatMap((mutant) => (mutant.new ? mutant.id : []));
  const stored = files.map((file) => ({ ...file, tests: run.tests, testFiles: {}, at: Infinity }));
  return standingFrom(root, { ...facts, options: { failOn }, newIds }, stored, layers);
}

/** A run's result together with all that it has left out. */
export const widened = cached(
  (run: RunResult): RunResult =>
    (!run.standing && !coversAll(run) && readStanding(run.root)?.result) || run,
);
