// Which trials a mutant gets, and how their results make its verdict. `trial.ts` has the rules of
// one trial, and `shortcuts.ts` the runs that only change the order.
import { stripVTControlCharacters } from 'node:util';
import type { PlacedMutant } from '../model/mutant.ts';
import { relativeTo } from '../model/paths.ts';
import { SAME_VALUE, type Verdict } from '../model/verdict.ts';
import { statefulPackagesOf } from './observations.ts';
import type { Plan } from './plan.ts';
import type { Encounter, ReachIndex } from './reach.ts';
import { checkForFailureAfterHang, screen } from './shortcuts.ts';
import { detects, testOf, type Depth, type TrialResult } from './trial-result.ts';
import type { Trial } from './trial.ts';

export const MAX_REASON_LENGTH = 300;

/** Asks for a trial against any one of some files. A trial that ends undefined has put it off. */
export interface TrialOrder {
  among: Encounter[];
  depth: Depth;
  /** Other trials against these files are likelier to kill, and go first. */
  canWait?: boolean;
  plan(trial: Trial): Plan<TrialResult | undefined>;
}

export interface Tried {
  encounter: Encounter;
  result: TrialResult | undefined;
}

export interface Evidence {
  root: string;
  reach: ReachIndex;
  /** The test files that could notice the mutant, the likeliest killer first. */
  encounters: Encounter[];
  stored(encounter: Encounter, depth: Depth): TrialResult | undefined;
}

/** Whether an earlier run may have left the mutant's effect in a dependency that a reload keeps. */
export function outlivesReload({ setsUp }: PlacedMutant, { baseline }: Encounter): boolean {
  const putBack = (name: string): boolean => statefulPackagesOf(baseline.recordings).includes(name);
  return !baseline.stepDown && !setsUp.every(putBack);
}

/** Takes a mutant through the test files that could notice it, until one does. */
export function* judge(
  mutant: PlacedMutant,
  evidence: Evidence,
): Generator<TrialOrder, Verdict, Tried> {
  const { encounters, reach } = evidence;
  const tried: Tried[] = [];
  const has = (kind: TrialResult['kind']): boolean =>
    tried.some(({ result }) => result?.kind === kind);
  const withoutStored = (some: Encounter[], depth: Depth): Encounter[] =>
    some.filter((encounter) => {
      const result = evidence.stored(encounter, depth);
      if (result) tried.push({ encounter, result });
      return !result;
    });
  const open = withoutStored(encounters, 'usual');
  const toConfirm = withoutStored(
    encounters.filter((encounter) => outlivesReload(mutant, encounter)),
    'fresh',
  );
  const untried = [...open, ...toConfirm];
  const hasNewTests = untried.some(({ baseline }) => !baseline.isReused);
  if (has('failed') || (has('hung') && !hasNewTests) || untried.length === 0) {
    const verdict = verdictOf(mutant, tried, evidence);
    return tried.length > 0 || reach.isReused(mutant) ? { ...verdict, reused: true } : verdict;
  }

  /** Returns whether one of the files detects the mutant. */
  function* tryAll(
    some: Encounter[],
    plan: TrialOrder['plan'],
    depth: Depth = 'usual',
    canWait?: true,
  ): Generator<TrialOrder, boolean, Tried> {
    for (let among = some; among.length > 0;) {
      const done: Tried = yield { among, depth, plan, canWait };
      tried.push(done);
      if (detects(done.result)) return true;
      among = among.filter((encounter) => encounter !== done.encounter);
    }
    return false;
  }
  const undecided = (): Encounter[] => {
    const decided = new Set(tried.flatMap(({ encounter, result }) => (result ? [encounter] : [])));
    return open.filter((encounter) => !decided.has(encounter));
  };
  const first = open.length > 1 ? screen : (trial: Trial) => trial.decide();
  const isDetected =
    has('hung') ||
    (yield* tryAll(open.slice(0, 1), first)) ||
    (yield* tryAll(open.slice(1), screen)) ||
    (yield* tryAll(undecided(), (trial) => trial.decide(), 'usual', true)) ||
    (yield* tryAll(toConfirm, (trial) => trial.decideFresh(), 'fresh'));
  // A failure in any file outranks a hang, so that the order of files cannot change the status.
  if (isDetected && !has('failed')) yield* tryAll(undecided(), checkForFailureAfterHang);
  return verdictOf(mutant, tried, evidence);
}

export function verdictOf(
  mutant: PlacedMutant,
  tried: Tried[],
  { root, reach }: Pick<Evidence, 'root' | 'reach'>,
): Verdict {
  const noteOn = (result: TrialResult | undefined): string | undefined =>
    result && 'blocked' in result && result.blocked
      ? `flipmut's guard refused access to ${result.blocked}`
      : undefined;
  const order = ['failed', 'hung', 'unmeasured'];
  const [decisive] = order.flatMap((kind) => tried.filter(({ result }) => result?.kind === kind));
  const result = decisive?.result;
  if (result?.kind === 'unmeasured') return { status: 'RuntimeError', statusReason: result.reason };
  if (decisive && detects(result)) {
    const { baseline } = decisive.encounter;
    const id = reach.idOf(baseline, testOf(result));
    const killedBy = id === undefined ? undefined : [id];
    if (result.kind === 'hung') return { status: 'Timeout', statusReason: result.reason, killedBy };
    const message = stripVTControlCharacters(result.failure.error.message);
    const file = killedBy ? '' : relativeTo(root, baseline.file.path);
    const reason = (file && `${file}: `) + message.slice(0, MAX_REASON_LENGTH);
    const statusReason = [noteOn(result), reason].filter(Boolean).join('. ');
    return { status: 'Killed', statusReason, killedBy };
  }
  if (reach.isBypassed(mutant)) {
    const statusReason =
      'Out of reach: the tests load this file past the instrumenter, and the test command fails without any mutant';
    return { status: 'RuntimeError', statusReason };
  }
  const isUnloaded = tried.length > 0 && tried.every((each) => each.result?.kind === 'unloaded');
  if (!reach.isReached(mutant) || isUnloaded) return { status: 'NoCoverage' };
  const statusReason =
    tried.length === 0 ? SAME_VALUE : tried.map((each) => noteOn(each.result)).find(Boolean);
  return { status: 'Survived', statusReason };
}
