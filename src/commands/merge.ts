// Joins the reports of all the shards of a run into the result that one run would give.
import fs from 'node:fs';
import path from 'node:path';
import { Profiler } from '../execute/profiler.ts';
import type { Store } from '../store/format.ts';
import { FlipmutError } from '../model/errors.ts';
import type { FileResult, JudgedMutant, JudgedRun, ReportedRun, Shard } from '../model/result.ts';
import { mutantsOf, verdictsOf } from '../model/summary.ts';
import { TestTable } from '../model/test-table.ts';
import { readReport, REPORT_NAME } from '../report/json.ts';

type ShardRun = ReportedRun & { shard: Shard; name: string };
type Shards = [first: ShardRun, ...others: ShardRun[]];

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
export function readShards(names: string[]): Shards {
  const shards = names.map(readShard).toSorted((a, b) => a.shard.index - b.shard.index);
  const [first, ...others] = shards;
  if (!first)
    throw new FlipmutError(
      'Give the shards\' reports, as in "flipmut merge shards/*/mutation.json".',
    );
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
  return [first, ...others];
}

export function mergeShards(shards: Shards, root: string, threshold?: number): JudgedRun {
  const [first] = shards;
  const table = new TestTable();
  const judged = new Map<string, JudgedMutant>();
  for (const shard of shards) {
    for (const test of shard.tests) table.idOf(test);
    const adopt = table.adopter(shard.tests);
    for (const mutant of mutantsOf(shard)) {
      const isOthers = mutant.status === 'Pending' && !mutant.unfinished;
      if (!isOthers || !judged.has(mutant.id)) judged.set(mutant.id, adopt(mutant));
    }
  }
  const files = first.files.map(({ file, source, coverage, ...own }): FileResult => {
    const mutants = own.mutants.flatMap(({ id }) => judged.get(id) ?? []);
    return { file, source, mutants, ...verdictsOf(mutants), coverage };
  });
  // Every shard runs all the tests without a mutant, so each has the whole coverage.
  const { invocation, coverage, history, impact, blindSpots, seed } = first;
  const istanbul = Object.entries(first.istanbul).map(([file, data]) => ({
    ...data,
    path: path.join(root, file),
  }));
  const flakyTests = shards.flatMap((shard) => shard.flakyTests);
  const sumOf = (count: 'checked' | 'disagreed'): number =>
    shards.reduce((sum, { spotChecks }) => sum + spotChecks[count], 0);
  return {
    root,
    invocation,
    files,
    tests: table.tests,
    ...verdictsOf([...judged.values()]),
    coverage,
    istanbul: Object.fromEntries(istanbul.map((data) => [data.path, data])),
    history,
    impact,
    blindSpots,
    flakyTests: [...new Map(flakyTests.map((it) => [`${it.file} ${it.name}`, it])).values()],
    warnings: [...new Set(shards.flatMap(({ warnings }) => warnings))],
    threshold: threshold ?? first.shard.threshold,
    seed,
    spotChecks: { checked: sumOf('checked'), disagreed: sumOf('disagreed') },
    interrupted: shards.some(({ interrupted }) => interrupted),
    budget: shards.find(({ budget }) => budget)?.budget,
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
