// Runs drafts through the real runner: each must pass three times, and fail with its mutants.
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Slot } from '../../../execute/slot.ts';
import type { Outcome, RunRequest, TestFile } from '../../../model/runner.ts';
import type { Target } from '../targets.ts';
import { summarize } from '../../../verdict/calibration.ts';
import type { Observation } from '../../../verdict/observations.ts';
import { detects, Trial } from '../../../verdict/policy.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import type { Draft } from '../write/drafts.ts';
import { newFile, relocated } from '../write/test-file.ts';

const PASSES = 3;
const LIMIT_MILLISECONDS = 120_000;
const TIMEOUT_SECONDS = 5;

export type Ruling =
  /** `probes` are those of the code that it runs. */
  { kills: Target[]; probes: number[]; failure?: undefined } | { failure: string };

/** Why a run on the original does not count as a pass, if it does not. */
function complaintAbout(outcome: Outcome): string | undefined {
  if (outcome.kind !== 'finished')
    return outcome.kind === 'overdue' ? 'It does not end' : 'It ends the process that runs it';
  const [failure] = outcome.failures;
  const changed = outcome.blocked ?? outcome.overwrites?.[0];
  if (changed) return `It tries to change ${changed}`;
  if (failure)
    return `It fails on the original: ${stripVTControlCharacters(failure.error.message)}`;
  return outcome.testsRun === 0 ? 'It runs no test' : undefined;
}

async function judge(slot: Slot, file: TestFile, draft: Draft, root: string): Promise<Ruling> {
  const only = draft.origin === 'search' ? [draft.title] : undefined;
  const run = (extra: Partial<RunRequest>): Promise<Outcome> =>
    slot.run({ file, only, tier: 'reload', skipWaits: true, ...extra }, LIMIT_MILLISECONDS);
  const first = await run({ record: 'file' });
  let failure = complaintAbout(first);
  if (failure) return { failure };
  const sound = { kind: 'sound' as const, runs: [first as Observation], skipWaits: true };
  const baseline = { ...summarize(file, sound, []), only };
  const { recording } = baseline;

  const kills: Target[] = [];
  for (const target of draft.claims) {
    const { index, edit, file: source } = target.mutant;
    if (!recording.reached.includes(index)) continue;
    const mutant = { index, edit, path: path.join(root, source) };
    const encounter = {
      baseline,
      tests: [],
      isStatic: recording.reachedOutsideTests.includes(index),
    };
    const trial = new Trial(slot, encounter, mutant, TIMEOUT_SECONDS);
    if (detects(await slot.follow(trial.decide()))) kills.push(target);
  }
  for (let pass = 1; pass < PASSES; pass++) failure ??= complaintAbout(await run({}));
  if (failure) return { failure };
  if (kills.length > 0) return { kills, probes: recording.probes.map(([probe]) => probe) };
  const isReached = draft.claims.some(({ mutant }) => recording.reached.includes(mutant.index));
  return { failure: isReached ? 'It passes with the mutant too' : 'It does not reach the mutant' };
}

/** A file's drafts alone, and then those that passed together. */
async function judgeFile(
  slot: Slot,
  file: TestFile,
  drafts: Draft[],
  root: string,
): Promise<Map<Draft, Ruling>> {
  const rulings = new Map<Draft, Ruling>();
  for (const draft of drafts) rulings.set(draft, await judge(slot, file, draft, root));
  for (;;) {
    const proven = drafts.filter((draft) => !rulings.get(draft)!.failure);
    if (proven.length < 2) return rulings;
    const only = proven.map(({ title }) => title);
    const outcome = await slot.run(
      { file, only, tier: 'reload', skipWaits: true },
      LIMIT_MILLISECONDS,
    );
    const failure = complaintAbout(outcome);
    if (!failure) return rulings;
    const failed = outcome.kind === 'finished' ? outcome.failures[0]?.test : undefined;
    const culprit = proven.find(({ title }) => title === failed) ?? proven.at(-1)!;
    rulings.set(culprit, { failure: `Among the other proposals: ${failure}` });
  }
}

export function byFile(drafts: Draft[]): Draft[][] {
  const files = new Map<string, Draft[]>();
  for (const draft of drafts) files.set(draft.file, [...(files.get(draft.file) ?? []), draft]);
  return [...files.values()];
}

/** The text of a file of drafts, as it must be to stand in for one of their group's tests. */
export async function standInFor(drafts: Draft[], root: string): Promise<string> {
  const { file, group } = drafts[0]!;
  return relocated(file, await newFile(drafts), path.dirname(path.join(root, file)), group.folder);
}

/** Gives as many files of drafts as it can a test file each to stand in for, and takes them off the list. */
export function takeTurn(waiting: Draft[][]): Map<TestFile, Draft[]> {
  const turn = new Map<TestFile, Draft[]>();
  for (const drafts of waiting.splice(0)) {
    const { group, file: name } = drafts[0]!;
    const free = group.files.find(
      (file) => !turn.has(file) && path.extname(file.path) === path.extname(name),
    );
    if (free) turn.set(free, drafts);
    else waiting.push(drafts);
  }
  return turn;
}

export async function runTrials(
  workspace: Workspace,
  drafts: Draft[],
): Promise<Map<Draft, Ruling>> {
  const rulings = new Map<Draft, Ruling>();
  for (const waiting = byFile(drafts); waiting.length > 0;) {
    const turn = takeTurn(waiting);
    const standIns = new Map<string, string>();
    for (const [file, own] of turn) standIns.set(file.path, await standInFor(own, workspace.root));
    const results = await workspace.withOverlays(standIns, (pool) =>
      Promise.all(
        [...turn].map(([lender, own]) =>
          pool.use([lender], (slot, file) => judgeFile(slot, file, own, workspace.root)),
        ),
      ),
    );
    for (const [draft, ruling] of results.flatMap((result) => [...result]))
      rulings.set(draft, ruling);
  }
  return rulings;
}
