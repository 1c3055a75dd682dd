// All that the runs so far have found, as one result, without running or opening a runner.
import fs from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { isSourceFile } from '../analysis/parse.ts';
import { Profiler } from '../execute/profiler.ts';
import type { FileResult, JudgedMutant, JudgedRun } from '../model/result.ts';
import { isJudged, summaryOf, summaryOfFiles } from '../model/summary.ts';
import { TestTable } from '../model/test-table.ts';
import { markedReason, readMarks, type Marks } from '../store/equivalents.ts';
import { DiskState, surroundingsIn } from '../store/standing/disk-state.ts';
import type { LastRun, StandingFile } from '../store/standing/format.ts';
import { readLists, withNovelty } from './novelty.ts';
import { isTestMaterial } from './scope/names.ts';

/** Returns a test of whether a source, its imports or its tests have changed since its verdicts. */
function changeFinder(disk: DiskState): (file: StandingFile) => boolean {
  const { root } = disk;
  const tests = globSync('**', {
    cwd: root,
    ignore: ['**/node_modules/**'],
    followSymbolicLinks: false,
  })
    .filter((file) => isSourceFile(file) && isTestMaterial(file))
    .map((file) => ({
      file,
      at: fs.statSync(path.join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0,
    }));
  return ({ file, source, testFiles, imports, at }) =>
    disk.textOf(file) !== source ||
    disk.changedAmong({ ...testFiles, ...imports }).length > 0 ||
    tests.some(
      (test) =>
        test.at > at && !(test.file in testFiles) && disk.importsOf(test.file).includes(file),
    );
}

/** A mark counts at once, without another run. */
function withMarks({ file, source, mutants }: StandingFile, marks: Marks): JudgedMutant[] {
  if (!mutants.some(({ id }) => marks[id])) return mutants;
  const surroundingsOf = surroundingsIn(file, source);
  return mutants.map((mutant) => {
    const mark = marks[mutant.id];
    const holds = mark && isJudged(mutant) && mark.code === surroundingsOf(mutant);
    return holds ? { ...mutant, status: 'Ignored', statusReason: markedReason(mark) } : mutant;
  });
}

export function standingRunOf(root: string, last: LastRun, stored: StandingFile[]): JudgedRun {
  const { options: _options, newIds, unfinished: _unfinished, ...facts } = last;
  const disk = new DiskState(root);
  const hasChanged = changeFinder(disk);
  const marks = readMarks(root);
  const table = new TestTable();
  for (const test of last.tests) table.idOf(test);
  const present = stored.filter(({ file }) => disk.textOf(file) !== undefined);
  const files = present.map((each): FileResult => {
    const { file, source, coverage } = each;
    const adopt = table.adopter(each.tests);
    const age = hasChanged(each) && { outOfDate: true as const };
    const mutants = withMarks(each, marks).map((mutant) => adopt({ ...mutant, ...age }));
    return { file, source, mutants, ...summaryOf(mutants, [coverage]) };
  });
  const istanbul = present.flatMap(({ file, istanbul: data }) =>
    data ? [[path.join(root, file), { ...data, path: path.join(root, file) }] as const] : [],
  );
  const ids = new Set(newIds);
  return withNovelty(
    {
      ...facts,
      ...summaryOfFiles(files),
      root,
      files,
      tests: table.tests,
      istanbul: Object.fromEntries(istanbul),
      profile: new Profiler().profile,
    },
    readLists(root),
    {
      novelty: last.novelty?.by === 'changes' ? last.novelty : undefined,
      isNew: ({ id }) => ids.has(id),
    },
  );
}
