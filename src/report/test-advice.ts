// Which tests a run with `allKillers` shows to add no kill. All that it calls removable can go
// together, and every mutant that was detected still is.
import { groupedBy } from '../model/grouped-by.ts';
import type { JudgedMutant, RunResult, Test } from '../model/result.ts';
import { isJudged, mutantsOf } from '../model/summary.ts';
import { ALL_FILES } from '../model/test-file.ts';
import { plural } from '../model/spelling.ts';
import { isDetected } from '../model/verdict.ts';

/** Below this, the times of tests differ more by chance than by their work. */
const SLOW_MILLISECONDS = 100;

export interface IdleTest extends Test {
  /** How many judged mutants the test runs. */
  reaches: number;
  removable: boolean;
  /** Why the test is not removable. */
  keptBecause?: string;
}

export interface RedundantTest extends Test {
  kills: number;
  /** Tests that stay, and that together kill all that this test does. */
  sharedWith: Test[];
}

export interface TestTally {
  tests: number;
  /** Null where only plain runs were made, which do not time tests. */
  milliseconds: number | null;
}

export interface TestAdvice {
  /** The files on whose mutants the advice rests. */
  files: string[];
  all: TestTally;
  removable: TestTally;
  /** Both lists have the slowest first. */
  killNothing: IdleTest[];
  redundant: RedundantTest[];
  caveats: string[];
}

type AdvisedRun = Pick<RunResult, 'files' | 'tests' | 'impact'>;

export const tallyOf = (tests: Test[]): TestTally => ({
  tests: tests.length,
  milliseconds:
    tests.length > 0 && tests.every(({ milliseconds }) => milliseconds === undefined)
      ? null
      : Math.round(10 * tests.reduce((sum, { milliseconds = 0 }) => sum + milliseconds, 0)) / 10,
});

const provenKillersOf = ({ killedBy = [], unprovenKillers }: JudgedMutant): string[] => {
  const unproven = new Set(unprovenKillers);
  return killedBy.filter((id) => !unproven.has(id));
};

function countsOf(lists: string[][]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const list of lists) for (const id of list) counts.set(id, (counts.get(id) ?? 0) + 1);
  return counts;
}

/** What the mutants need of the suite: tests that must stay, and groups of which one must. */
function needsOf(
  mutants: JudgedMutant[],
  tests: Test[],
): { kept: Map<string, string>; groups: string[][] } {
  const kept = new Map<string, string>();
  const groups: string[][] = [];
  const all = tests.map(({ id }) => id);
  const fileOf = new Map(tests.map(({ id, file }) => [id, file]));
  const byFile = groupedBy(all, (id) => fileOf.get(id));
  const idsIn = (file?: string): string[] => (file === ALL_FILES ? all : (byFile.get(file) ?? []));
  const keep = (ids: string[], reason: string): void => {
    for (const id of ids) if (!kept.has(id)) kept.set(id, reason);
  };
  for (const mutant of mutants) {
    const { status, coveredBy, unprovenKillers, killedOnLoadBy, unnamedKillersIn } = mutant;
    const proven = provenKillersOf(mutant);
    if (status === 'Pending')
      keep(mutant.static ? all : coveredBy, 'it may kill a mutant that was not judged');
    else if (!isDetected(status)) continue;
    else if (proven.length > 0) groups.push(proven);
    else if (killedOnLoadBy) groups.push(killedOnLoadBy.flatMap(idsIn));
    else if (unprovenKillers?.[0] !== undefined) {
      const neighbours = idsIn(fileOf.get(unprovenKillers[0]));
      const upToKiller = neighbours.slice(0, neighbours.indexOf(unprovenKillers[0]) + 1);
      keep(upToKiller, 'a later test in its file may need it');
    } else {
      const suspects = unnamedKillersIn?.flatMap(idsIn) ?? all;
      const covering = new Set(coveredBy);
      const likely = mutant.static ? [] : suspects.filter((id) => covering.has(id));
      keep(
        likely.length > 0 ? likely : suspects,
        'it may have a part in a kill that names no test',
      );
    }
  }
  return { kept, groups };
}

/** Takes tests away one by one, as long as each of their groups has another left. */
function removeInTurn(candidates: Test[], groups: string[][]): Set<string> {
  const memberships = groups.flatMap((ids) => {
    const group = { left: ids.length };
    return ids.map((id) => ({ id, group }));
  });
  const byTest = groupedBy(memberships, ({ id }) => id);
  const removed = new Set<string>();
  for (const { id } of candidates) {
    const own = byTest.get(id) ?? [];
    if (own.some(({ group }) => group.left === 1)) continue;
    for (const { group } of own) group.left--;
    removed.add(id);
  }
  return removed;
}

/** Picks a few ids so that each list holds one, always taking the id in the most lists. */
function coverOf(lists: string[][]): string[] {
  const cover: string[] = [];
  for (let open = lists.filter((list) => list.length > 0); open.length > 0;) {
    const [best] = [...countsOf(open)].reduce((most, each) => (each[1] > most[1] ? each : most));
    cover.push(best);
    open = open.filter((list) => !list.includes(best));
  }
  return cover;
}

function caveatsOf({ files, impact, tests }: AdvisedRun, mutants: JudgedMutant[]): string[] {
  const count = (status: string): number => mutants.filter((each) => each.status === status).length;
  const judged = mutants.filter(isJudged);
  const [pending, ignored] = [count('Pending'), count('Ignored')];
  return [
    `This is advice, from ${plural(judged.length, 'mutant')} in ${plural(files.length, 'file')}${impact ? ' that a change concerns' : ''}. A test may guard what none of them changes: code that was not mutated, types or a past bug. So mutate all that a test runs, and read it, before you remove it.`,
    ignored > 0 &&
      `${plural(ignored, 'ignored mutant')} did not run, so a test of only a log line or an error's text kills nothing. --include-noise all runs them.`,
    pending > 0 && `${plural(pending, 'mutant')} not judged: the tests that may kill one all stay.`,
    tests.some(({ file, name }) => file === name) &&
      'Plain runs tell test files apart at best, not their tests or times.',
  ].filter((caveat) => caveat !== false);
}

export function adviceOn(run: AdvisedRun): TestAdvice {
  const tests = run.tests.filter(({ file }) => file !== ALL_FILES);
  const mutants = mutantsOf(run);
  const detected = mutants.filter(({ status }) => isDetected(status));
  const kills = countsOf(detected.map(({ killedBy = [] }) => killedBy));
  const reaches = countsOf(mutants.filter(isJudged).map(({ coveredBy }) => coveredBy));
  const { kept, groups } = needsOf(mutants, tests);
  for (const { id } of tests)
    if (!kills.has(id) && !reaches.has(id)) kept.set(id, 'it runs none of the judged mutants');

  const slownessOf = ({ milliseconds = 0 }: Test): number =>
    Math.floor(Math.log2(Math.max(1, (2 * milliseconds) / SLOW_MILLISECONDS)));
  const killsOf = ({ id }: Test): number => kills.get(id) ?? 0;
  // Of two tests that are alike, the later one is taken to be the copy.
  const candidates = tests
    .filter(({ id }) => !kept.has(id))
    .toReversed()
    .toSorted(
      (a, b) =>
        Math.sign(killsOf(a)) - Math.sign(killsOf(b)) ||
        slownessOf(b) - slownessOf(a) ||
        killsOf(a) - killsOf(b),
    );
  const removed = removeInTurn(candidates, groups);

  const byId = new Map(tests.map((test) => [test.id, test]));
  const othersByTest = new Map([...removed].map((id) => [id, [] as string[][]]));
  for (const mutant of detected) {
    const staying = provenKillersOf(mutant).filter((id) => !removed.has(id));
    for (const id of mutant.killedBy ?? []) othersByTest.get(id)?.push(staying);
  }
  const slowestFirst = tests.toSorted((a, b) => (b.milliseconds ?? 0) - (a.milliseconds ?? 0));
  return {
    files: run.files.map(({ file }) => file),
    all: tallyOf(tests),
    removable: tallyOf(tests.filter(({ id }) => removed.has(id))),
    killNothing: slowestFirst
      .filter(({ id }) => !kills.has(id))
      .map((test) => ({
        ...test,
        reaches: reaches.get(test.id) ?? 0,
        removable: removed.has(test.id),
        keptBecause: removed.has(test.id)
          ? undefined
          : (kept.get(test.id) ?? 'its file kills a mutant by failing to load'),
      })),
    redundant: slowestFirst
      .filter(({ id }) => kills.has(id) && removed.has(id))
      .map((test) => ({
        ...test,
        kills: killsOf(test),
        sharedWith: coverOf(othersByTest.get(test.id) ?? []).flatMap((id) => byId.get(id) ?? []),
      })),
    caveats: caveatsOf(run, mutants),
  };
}
