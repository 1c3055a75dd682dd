// Which few tests of a file a mutant meets before the whole file, and when their failure decides.
import type { TestRecord } from '../model/run.ts';
import type { FileBaseline } from './calibration.ts';
import type { Encounter } from './reach.ts';

/** Shares of a whole run: what may go to all the tests that the mutant touches, to the first of them, and to any try. */
const SHARE = { all: 0.25, first: 0.1, most: 0.5 };
const FLIP_OVERHEAD_MILLISECONDS = 0.5;
/** A file is no longer tried test by test once so many more failures were of no use than of use. */
const MAX_MISSES = 4;

export interface Shortlist {
  tier: 'flip' | 'reload';
  /** Keys. The runner takes them in the file's order. */
  only: string[];
  /** Those of them that no test which the mutant touches is left out in front of. */
  inOrder: TestRecord[];
  /** It has every test in which the mutant may change something. */
  isComplete: boolean;
}

/** What unmutated runs of single tests have shown about a file. It holds for every mutant. */
export class Independence {
  static readonly #byBaseline = new WeakMap<FileBaseline, Independence>();
  /** By key: whether the test passes right after a reload, with the trace that it has in the whole file. */
  readonly standsAlone = new Map<string, boolean>();
  /** The failures of single tests that could not decide, less those that did. */
  misses = 0;

  static of(baseline: FileBaseline): Independence {
    if (!this.#byBaseline.has(baseline)) this.#byBaseline.set(baseline, new Independence());
    return this.#byBaseline.get(baseline)!;
  }
}

const timeOf = (tests: TestRecord[]): number =>
  tests.reduce((sum, test) => sum + (test.quickest ?? test.milliseconds), 0);

const loadTimeOf = ({ quickestMilliseconds, recording }: FileBaseline): number =>
  Math.max(0, quickestMilliseconds - timeOf(recording.tests));

/** `guesses` are the keys of tests that killed its neighbours. Undefined where it would save too little. */
export function shortlistOf(
  { baseline, tests, isStatic }: Encounter,
  guesses: string[],
  canFlip: boolean,
): Shortlist | undefined {
  const { leak, file, recording, quickestMilliseconds: whole } = baseline;
  const { standsAlone, misses } = Independence.of(baseline);
  if (leak || file.needsPlain || misses >= MAX_MISSES) return undefined;
  const tier = canFlip && !isStatic ? 'flip' : 'reload';
  const start = tier === 'flip' ? FLIP_OVERHEAD_MILLISECONDS : loadTimeOf(baseline);
  const isComplete = start + timeOf(tests) <= SHARE.all * whole;
  let time = start;
  const first = tests.filter(
    (test, at) => (time += timeOf([test])) <= SHARE.first * whole || isComplete || at === 0,
  );
  // What a mutant changes as the file loads can fail any test.
  const guessed = (isStatic ? recording.tests : tests).filter(
    ({ key, state }) =>
      guesses.includes(key) && state === 'passed' && standsAlone.get(key) !== false,
  );
  const chosen = [...new Set([...first, ...guessed])];
  const isWorthIt = start + timeOf(chosen) <= (tier === 'flip' ? SHARE.most : SHARE.all) * whole;
  if (!isWorthIt || chosen.length === 0 || chosen[0]!.trace === undefined) return undefined;
  return {
    tier,
    only: chosen.map(({ key }) => key),
    inOrder: isStatic ? [] : first,
    isComplete: isComplete && !isStatic,
  };
}

/**
 * The tests that must take their usual path without the mutant, for a killer's failure to decide.
 * What the mutant does in an earlier test could make it pass, as when one writes what the other reads.
 * So either those tests come along, or it must be shown not to need them, whichever is quicker.
 */
export function controlFor(
  baseline: FileBaseline,
  killer: TestRecord,
  { inOrder }: Shortlist,
): { tests: TestRecord[]; mustStandAlone: boolean } {
  const tests = baseline.isRepeatable ? inOrder.slice(0, inOrder.indexOf(killer) + 1) : [];
  const standsAlone = Independence.of(baseline).standsAlone.get(killer.key);
  const isQuicker = !standsAlone && 2 * timeOf(tests.slice(0, -1)) <= loadTimeOf(baseline);
  return tests.length === 1 || (tests.length > 1 && (isQuicker || standsAlone === false))
    ? { tests, mustStandAlone: false }
    : { tests: [killer], mustStandAlone: true };
}
