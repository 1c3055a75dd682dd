// Joins the reports of all the shards of a run into the result that one run would give.
import fs from 'node:fs';
import path from 'node:path';
import type { CoverageMapData } from 'istanbul-lib-coverage';
import { Profiler } from '../execute/profiler.ts';
import type { Store } from '../store/format.ts';
import { FlipmutError } from '../model/errors.ts';
import type { FileResult, JudgedMutant, JudgedRun, Test } from '../model/result.ts';
import { countStatuses, scoreOf } from '../model/verdict.ts';
import { readReport, REPORT_NAME, type ReportedShard, type SavedRun } from '../report/json.ts';

type ShardRun = SavedRun & { shard: ReportedShard; name: string };

function readShard(name: string): ShardRun {
  const isFolder = fs.statSync(name, { throwIfNoEntry: false })?.isDirectory();
  const saved = readReport(isFolder ? path.join(name, REPORT_NAME) : name);
  if (!saved)
    throw new FlipmutError(
      `There is no report at ${name}. Give the ${REPORT_NAME} of each shard, or its folder.`,
    );
  if (!saved.shard)
    throw new FlipmutError(`${name} is not the report of a shard. Make each with --shard K/N.`);
  return { ...saved, shard: saved.shard, name };
}

/** In order, after checking that they are the whole of one run. */
export function readShards(names: string[]): ShardRun[] {
  const shards = names.map(readShard).toSorted((a, b) => a.shard.index - b.shard.index);
  const first = shards[0]!;
  const { total, plan } = first.shard;
  for (const [position, { shard, name }] of shards.entries()) {
    if (shard.total !== total || shard.plan !== plan) {
      const difference =
        shard.total === total
          ? 'other code, tests or options'
          : `${shard.total} shards, not ${total}`;
      throw new FlipmutError(
        `${name} and ${first.name} are not from one run: it has ${difference}. Run every shard on the same commit with the same options.`,
      );
    }
    const previous = shards[position - 1];
    if (previous?.shard.index === shard.index) {
      throw new FlipmutError(
        `${previous.name} and ${name} are both shard ${shard.index}/${total}. Give each shard once.`,
      );
    }
  }
  const missing = Array.from({ length: total }, (_, index) => index + 1).filter(
    (index) => !shards.some(({ shard }) => shard.index === index),
  );
  if (missing.length > 0) {
    throw new FlipmutError(
      `No report was given for shard ${missing.map((index) => `${index}/${total}`).join(', ')}. Run what is missing, and merge all ${total}.`,
    );
  }
  return shards;
}

/** A test has the same name in every shard, but not always the same id. */
function testJoiner(): { tests: Test[]; idsIn(shard: ShardRun, ids: string[]): string[] } {
  const tests: Test[] = [];
  const byName = new Map<string, string>();
  const idOf = (test: Test): string => {
    const key = `${test.file} ${test.name}`;
    if (!byName.has(key))
      byName.set(key, String(tests.push({ ...test, id: String(tests.length) }) - 1));
    return byName.get(key)!;
  };
  return { tests, idsIn: (shard, ids) => ids.map((id) => idOf(shard.tests.get(id)!)) };
}

export function mergeShards(
  shards: ShardRun[],
  root: string,
  givenThreshold: number | undefined,
): JudgedRun {
  const first = shards[0]!;
  const { tests, idsIn } = testJoiner();
  const judged = new Map<string, JudgedMutant>();
  for (const shard of shards) {
    idsIn(shard, [...shard.tests.keys()]);
    for (const mutant of shard.mutants) {
      if (judged.has(mutant.id) && mutant.status === 'Pending') continue;
      judged.set(mutant.id, {
        ...mutant,
        coveredBy: idsIn(shard, mutant.coveredBy),
        killedBy: mutant.killedBy && idsIn(shard, mutant.killedBy),
        unprovenKillers: mutant.unprovenKillers && idsIn(shard, mutant.unprovenKillers),
        failedAfterKillers: mutant.failedAfterKillers && idsIn(shard, mutant.failedAfterKillers),
      });
    }
  }
  const files = first.run.files.map((file): FileResult => {
    const mutants = file.mutants.map(({ id }) => judged.get(id)!);
    const counts = countStatuses(mutants);
    return { ...file, mutants, counts, score: scoreOf(counts) };
  });
  const counts = countStatuses(judged.values());
  const threshold = givenThreshold ?? first.shard.threshold;
  const { runner, config, filters, runnerArgs, testCommand, script, chosenTests, timeout } =
    first.invocation;
  const { allKillers } = first.invocation;
  // Every shard runs all the tests without a mutant, so each has the whole coverage.
  const istanbul: CoverageMapData = Object.fromEntries(
    Object.entries(first.shard.istanbul).map(([file, data]) => [
      path.join(root, file),
      { ...data, path: path.join(root, file) },
    ]),
  );
  return {
    root,
    invocation: {
      runner,
      config,
      filters,
      runnerArgs,
      testCommand,
      script,
      chosenTests,
      allKillers,
      timeout,
    },
    files,
    tests,
    counts,
    score: scoreOf(counts),
    coverage: first.run.coverage,
    istanbul,
    history: first.run.history,
    impact: first.run.impact,
    flakyTests: [
      ...new Map(
        shards
          .flatMap(({ shard }) => shard.flakyTests)
          .map((test) => [`${test.file} ${test.name}`, test]),
      ).values(),
    ],
    warnings: [...new Set(shards.flatMap(({ shard }) => shard.warnings))],
    threshold,
    seed: first.shard.seed,
    spotChecks: {
      checked: shards.reduce((sum, { run }) => sum + run.spotChecks.checked, 0),
      disagreed: shards.reduce((sum, { run }) => sum + run.spotChecks.disagreed, 0),
    },
    interrupted: shards.some(({ run }) => run.interrupted),
    budget: shards.find(({ run }) => run.budget)?.run.budget,
    profile: new Profiler().profile,
  };
}

/** Each batch carries its own dependencies, so the next run can tell which still hold. */
export function mergeStoredResults(store: Store, shards: ShardRun[]): void {
  const merged: Store['testFiles'] = {};
  for (const [key, stored] of shards.flatMap(({ shard }) =>
    Object.entries(shard.memory as Store['testFiles']),
  )) {
    merged[key] = { ...stored, batches: [...(merged[key]?.batches ?? []), ...stored.batches] };
  }
  Object.assign(store.testFiles, merged);
}
