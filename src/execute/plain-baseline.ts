// The baseline of a group of test files that only the project's own command can run.
import { relativeTo } from '../model/paths.ts';
import type { FlakyTest } from '../model/result.ts';
import { ALL_FILES, type TestFile } from '../model/test-file.ts';
import type { FileBaseline } from '../verdict/calibration.ts';
import type { Observation } from '../verdict/observations.ts';
import { summarizePlain } from '../verdict/plain-calibration.ts';
import { BadBaseline } from './bad-baseline.ts';
import type { BaselineSettings } from './baseline.ts';
import { indented } from './complaints.ts';
import type { Slot } from './slot.ts';

/** Instrumented code is slower, and where it cannot run at all it may wait for good. */
const COVERAGE_SLOWDOWN = 5;
const COVERAGE_SLACK_MILLISECONDS = 20_000;

export const onPlainTier = (file: TestFile, reason: string): TestFile => ({
  ...file,
  stepDown: { tier: 'plain', reason },
});

export const wholeSuite = (root: string, reason: string): TestFile =>
  onPlainTier({ path: root, project: '', environment: '' }, reason);

/** The files, one command for each of the runner's projects. */
export function groupsOf(files: TestFile[], root: string): TestFile[] {
  return [...new Set(files.map(({ project }) => project))].map((project) => {
    const own = files.filter((file) => file.project === project);
    if (own[0]!.path === root && !own[0]!.members) return own[0]!;
    const members = own.flatMap((file) => file.members ?? relativeTo(root, file.path)).toSorted();
    const { stepDown, openError, hasGlobalSetup } = own[0]!;
    return {
      path: root,
      project,
      environment: '',
      stepDown,
      openError,
      hasGlobalSetup,
      members,
    };
  });
}

async function observe(
  slot: Slot,
  file: TestFile,
  record: 'file' | 'tests',
  limitMilliseconds?: number,
): Promise<Observation | undefined> {
  const outcome = await slot.run(
    { file, tier: 'plain', record, skipWaits: false },
    limitMilliseconds,
  );
  return outcome.kind === 'finished' ? (outcome as Observation) : undefined;
}

/** Up to `count` runs, ending with the first that fails. */
export async function observePlain(
  slot: Slot,
  group: TestFile,
  count: number,
): Promise<Observation[]> {
  const runs: Observation[] = [];
  while (runs.length < count && !runs.at(-1)?.failures.length)
    runs.push((await observe(slot, group, 'file'))!);
  return runs;
}

const hasFailed = ({ failures }: Observation): boolean => failures.length > 0;

export interface PlainCheck {
  group: TestFile;
  runs: Observation[];
  flakyTests: FlakyTest[];
  warnings: string[];
}

/** Runs a group as it is, and throws unless it passes each time or can do without the files that do not. */
export async function checkPlain(
  slot: Slot,
  group: TestFile,
  settings: BaselineSettings,
): Promise<PlainCheck> {
  const count = Math.max(settings.flakyRuns, 2);
  const runs = await observePlain(slot, group, count);
  const failed = runs.find(hasFailed);
  if (!failed) return { group, runs, flakyTests: [], warnings: [] };
  if (runs.length === 1) runs.push(...(await observePlain(slot, group, 1)));
  const isFlaky = !runs.every(hasFailed);
  const error = failed.failures[0]!.error.message;
  const file = group.members?.length === 1 ? group.members[0]! : ALL_FILES;
  const outcomes = runs.map((run) => (hasFailed(run) ? 'failed' : 'passed'));
  const flaky: FlakyTest = { file, outcomes, error, likelyCauses: [] };
  const excludes = (isFlaky ? settings.flaky : settings.failing) === 'exclude';

  if (excludes && group.members) {
    const members: string[] = [];
    for (const member of group.members.length > 1 ? group.members : []) {
      const alone = await observePlain(slot, { ...group, members: [member] }, isFlaky ? count : 1);
      if (!alone.some(hasFailed)) members.push(member);
    }
    const left = group.members.filter((member) => !members.includes(member));
    if (left.length > 0) {
      const rest =
        members.length > 0 ? await checkPlain(slot, { ...group, members }, settings) : undefined;
      const check = rest ?? { group, runs: [], flakyTests: [], warnings: [] };
      if (isFlaky) check.flakyTests.push(...left.map((member) => ({ ...flaky, file: member })));
      else check.warnings.push(`Left out, since they fail without any mutant: ${left.join(', ')}.`);
      return check;
    }
  }
  // A command that never came as far as the project's code has the same trouble as its runner.
  if (group.openError && !failed.mutantReached) throw group.openError;
  const heading = isFlaky
    ? `The test command is flaky: without any mutant its runs ${outcomes.join(', ')}. Fix what varies, or go on without those test files by passing --flaky exclude.`
    : 'The test command fails without any mutant. Make the tests pass, then run flipmut again.';
  const limit = excludes
    ? ['No test can be left out of it, since flipmut runs it as a whole.']
    : [];
  const message = [heading, indented(error), ...limit].join('\n\n');
  throw isFlaky
    ? new BadBaseline(message, [], [flaky])
    : new BadBaseline(message, [{ file, error }], []);
}

/** A further run, with instrumented sources, shows which test files reach which mutants. */
export async function coverPlain(
  slot: Slot,
  { group, runs }: PlainCheck,
  settings: BaselineSettings,
): Promise<{ baseline: FileBaseline; hasCoverage: boolean }> {
  const limit = COVERAGE_SLOWDOWN * runs[0]!.milliseconds + COVERAGE_SLACK_MILLISECONDS;
  const covered = await observe(slot, group, 'tests', limit);
  return {
    baseline: summarizePlain(group, runs, covered, settings),
    hasCoverage: covered?.failures.length === 0,
  };
}
