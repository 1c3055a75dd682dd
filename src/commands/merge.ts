// Joins the reports of all the shards of a run into the result that one run would give.
import fs from 'node:fs';
import path from 'node:path';
import type { CoverageMapData } from 'istanbul-lib-coverage';
import { Profiler } from '../execute/profiler.ts';
import type { Store } from '../store/format.ts';
import { FlipmutError } from '../model/errors.ts';
import type { FileResult, JudgedMutant, JudgedRun } from '../model/result.ts';
import { verdictsOf } from '../model/summary.ts';
import { TestTable } from '../model/test-table.ts';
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

export function mergeShards(
  shards: ShardRun[],
  root: string,
  givenThreshold: number | undefined,
): JudgedRun {
  const first = shards[0]!;
  const table = new TestTable();
  const judged = new Map<string, JudgedMutant>();
  for (const shard of shards) {
    for (const test of shard.run.tests) table.idOf(test);
    const adopt = table.adopter(shard.run.tests);
    for (const mutant of shard.mutants) {
      const isOthers = mutant.status === 'Pending' && !mutant.unfinished;
      if (!isOthers || !judged.has(mutant.id)) judged.set(mutant.id, adopt(mutant));
    }
  }
  const files = first.run.files.map(({ file, source, coverage, ...own }): FileResult => {
    const mutants = own.mutants.map(({ id }) => judged.get(id)!);
    return { file, source, mutants, ...verdictsOf(mutants), coverage };
  });
  const threshold = givenThreshold ?? first.shard.threshold;
  // Every shard runs all the tests without a mutant, so each has the whole coverage.
  const istanbul: CoverageMapData = Object.fromEntries(
    Object.entries(first.shard.istanbul).map(([file, data]) => [
      path.join(root, file),
      { ...data, path: path.join(root, file) },
    ]),
  );
  return {
    root,
    invocation: first.invocation,
    files,
    tests: table.tests,
    ...verdictsOf([...judged.values()]),
    coverage: first.run.coverage,
    istanbul,
    history: first.run.history,
    impact: first.run.impact,
    blindSpots: first.run.blindSpots,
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
