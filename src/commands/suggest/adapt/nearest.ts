import path from 'node:path';
import { memoized } from '../../../model/memoized.ts';
import type { RunResult } from '../../../model/result.ts';
import type { Runner } from '../../../model/runner.ts';
import type { Target } from '../targets.ts';
import { Suite } from './suite.ts';

const SUITES_PER_MUTANT = 3;

const stemOf = (file: string): string => path.basename(file).split('.')[0]!;

/** Makes a function that gives the test files which run the code nearest to a mutant, the best first. */
export function suiteFinder(result: RunResult, runner: Runner): (target: Target) => Suite[] {
  const fileOfTest = new Map(result.tests.map(({ id, file }) => [id, file]));
  const coverageOf = memoized((source) =>
    result.files
      .find(({ file }) => file === source)!
      .mutants.map(({ id, location, coveredBy, static: isStatic }) => ({
        id,
        line: location.start.line,
        // Every file that loads a module reaches its constants.
        weight: isStatic ? 0.01 : 1,
        files: new Set(coveredBy.map((test) => fileOfTest.get(test)!)),
      })),
  );
  const suiteOf = memoized((name): Suite | undefined => {
    const file = runner.testFiles.find((it) => it.path === path.join(result.root, name));
    const isSource = result.files.some((it) => it.file === name);
    const suite = file && !file.stepDown && !isSource ? Suite.read(runner, file) : undefined;
    return suite?.tests[0] && suite;
  });
  return ({ mutant, note }) => {
    const scores = new Map<string, number>();
    for (const { id, line, weight, files } of coverageOf(mutant.file))
      for (const file of files) {
        const nearness = id === mutant.id ? 50 : 1 / (1 + Math.abs(line - note.line));
        const factor = stemOf(file) === stemOf(mutant.file) ? 3 : 1;
        scores.set(file, (scores.get(file) ?? 0) + weight * nearness * factor);
      }
    const suites: Suite[] = [];
    for (const [name] of [...scores].toSorted((a, b) => b[1] - a[1])) {
      const suite = suites.length < SUITES_PER_MUTANT && suiteOf(name);
      if (suite) suites.push(suite);
    }
    return suites;
  };
}
