import path from 'node:path';
import type { FileBaseline } from '../verdict/calibration.ts';
import { Trial } from '../verdict/policy.ts';
import { check, type Claim, type ColderTier } from '../verdict/spot-checks.ts';
import type { Engine } from './engine.ts';
import { groupsOf } from './plain-baseline.ts';
import { SpoiltServer } from './turns.ts';

/** What the runner's own command is taken to add to a worker's start. */
const COMMAND_START_MILLISECONDS = 1000;

export interface SpotCheckSettings {
  root: string;
  timeoutSeconds: number;
  concurrency: number;
  /** So many are made whatever they cost. */
  least: number;
  /** More are made while they would end before this time. */
  until: number;
  workerStartMilliseconds: number;
  /** Each plain run would have to undo and redo it. */
  hasGlobalSetup: boolean;
}

export interface SpotChecks {
  checked: number;
  /** By test file, the tier whose verdict differed and must be used from now on. */
  disagreements: Map<FileBaseline, ColderTier>;
}

export const withoutShortcuts = (baseline: FileBaseline): FileBaseline => ({
  ...baseline,
  skipWaits: false,
  isRepeatable: false,
  needsNewProcess: true,
});

/** Checks claims in their order, in plain runs while those fit into the time and else in fresh ones. */
export async function spotCheck(
  engine: Engine,
  claims: Iterator<Claim>,
  settings: SpotCheckSettings,
): Promise<SpotChecks> {
  const { root, timeoutSeconds, least, until, workerStartMilliseconds, hasGlobalSetup } = settings;
  const checks: SpotChecks = { checked: 0, disagreements: new Map() };
  let begun = 0;
  const tierFor = ({
    slowestMilliseconds,
    leak,
    skip,
  }: FileBaseline): ColderTier | 'none' | undefined => {
    const fits = (more: number): boolean =>
      Date.now() + workerStartMilliseconds + slowestMilliseconds + more < until;
    // The command cannot leave out single tests.
    const canBePlain = !hasGlobalSetup && skip.length === 0;
    if (canBePlain && fits(COMMAND_START_MILLISECONDS)) return 'plain';
    if (begun >= least && !fits(0)) return undefined;
    return !leak ? 'fresh' : canBePlain && begun < least ? 'plain' : 'none';
  };
  const work = async (): Promise<void> => {
    for (let next = claims.next(); !next.done; next = claims.next()) {
      const { mutant, baseline } = next.value;
      const tier = checks.disagreements.has(baseline) ? 'none' : tierFor(baseline);
      if (!tier) return;
      if (tier === 'none') continue;
      begun++;
      const [group] = groupsOf([{ ...baseline.file, needsPlain: 'it is being checked' }], root);
      engine.protect(group!, baseline.recordings);
      const switched = { ...mutant, path: path.join(root, mutant.file) };
      const result = await engine.pool.use([baseline.file], (slot) => {
        const trialWith = (own: FileBaseline, isStatic: boolean): Trial =>
          new Trial(slot, { baseline: own, tests: [], isStatic }, switched, timeoutSeconds);
        const fresh = trialWith(withoutShortcuts(baseline), true);
        const plain = trialWith({ ...baseline, file: group! }, false);
        // It may hold a port or a file that the command needs.
        if (tier === 'plain') slot.retire();
        return slot
          .follow(check(next.value as Claim, tier, { fresh, plain }))
          .catch((error: unknown) => {
            if (!(error instanceof SpoiltServer)) throw error;
          });
      });
      if (result) checks.checked++;
      if (result && !result.agrees) checks.disagreements.set(baseline, result.needs);
    }
  };
  await Promise.all(Array.from({ length: settings.concurrency }, work));
  return checks;
}
