// Runs drafts through the real runner: each must pass three times, and fail with its mutants.
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { applyEdits } from '../../../analysis/text.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import type { Pool } from '../../../execute/pool.ts';
import type { Slot } from '../../../execute/slot.ts';
import type { Outcome, RunRequest } from '../../../model/run.ts';
import type { TestFile } from '../../../model/test-file.ts';
import type { Target } from '../targets.ts';
import { summarize } from '../../../verdict/calibration.ts';
import type { Observation } from '../../../verdict/observations.ts';
import { detects, Trial } from '../../../verdict/policy.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import type { Draft } from '../write/drafts.ts';
import { editsOf } from '../write/edits.ts';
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

/** `only` has the keys of the draft's tests, unless they are all of the file's. */
async function judge(
  slot: Slot,
  file: TestFile,
  draft: Draft,
  root: string,
  only?: string[],
): Promise<Ruling> {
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
  for (const draft of drafts)
    rulings.set(
      draft,
      await judge(slot, file, draft, root, draft.origin === 'search' ? [draft.title] : undefined),
    );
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

/** The drafts that edit a test file: each alone, and then among all of that file's tests. */
async function judgeEdits(
  slot: Slot,
  file: TestFile,
  drafts: Draft[],
  root: string,
): Promise<Map<Draft, Ruling>> {
  const run = (extra: Partial<RunRequest>): Promise<Outcome> =>
    slot.run({ file, tier: 'reload', skipWaits: true, ...extra }, LIMIT_MILLISECONDS);
  const listing = await run({ only: [], record: 'file' });
  const tests = (listing.kind === 'finished' && listing.recording?.tests) || [];
  const keyOf = ({ host }: Draft): string | undefined =>
    tests.filter(({ name }) => ` > ${name}`.endsWith(` > ${host!.trial.title}`))[
      host!.trial.position
    ]?.key;
  const rulings = new Map<Draft, Ruling>();
  for (const draft of drafts) {
    const key = keyOf(draft);
    rulings.set(
      draft,
      key === undefined
        ? { failure: complaintAbout(listing)! }
        : await judge(slot, file, draft, root, [key]),
    );
  }
  for (;;) {
    const isProven = (draft: Draft): boolean => rulings.get(draft)!.failure === undefined;
    const outcome = await run({
      skip: drafts.filter((it) => !isProven(it)).flatMap((it) => keyOf(it) ?? []),
    });
    const failure = complaintAbout(outcome);
    const failed = tests.findIndex(
      ({ key }) => outcome.kind === 'finished' && key === outcome.failures[0]?.test,
    );
    // A neighbour that fails is put down to the last draft before it.
    const [culprit] = tests
      .slice(0, failed + 1)
      .toReversed()
      .flatMap(({ key }) => drafts.filter((it) => isProven(it) && keyOf(it) === key));
    if (!failure || !culprit) return rulings;
    rulings.set(culprit, { failure: `Among the file's other tests: ${failure}` });
  }
}

export function byFile(drafts: Draft[]): Draft[][] {
  return [...groupedBy(drafts, ({ file }) => file).values()];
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
  const editing = byFile(drafts.filter(({ host }) => host));
  const edited = editing.map((own): [string, string] => {
    const { file, source } = own[0]!.host!;
    const trials = own.map((draft) => ({ ...draft, edits: draft.host!.trial.edits }));
    return [file.path, applyEdits(source, editsOf(source, trials))];
  });
  const judgeAll = (pool: Pool): Promise<Map<Draft, Ruling>[]> =>
    Promise.all(
      editing.map((own) =>
        pool.use([own[0]!.host!.file], (slot, file) => judgeEdits(slot, file, own, workspace.root)),
      ),
    );
  for (const result of edited[0] ? await workspace.withOverlays(new Map(edited), judgeAll) : [])
    for (const [draft, ruling] of result) rulings.set(draft, ruling);

  for (const waiting = byFile(drafts.filter(({ host }) => !host)); waiting.length > 0;) {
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
