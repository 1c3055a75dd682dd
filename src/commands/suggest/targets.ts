// Which mutants to search for, in which order, and among which tests.
import path from 'node:path';
import { diffOf, splitLines } from '../../report/findings/diff.ts';
import type { InstrumentedFile } from '../../mutate/instrument.ts';
import type { Finding } from '../../model/finding.ts';
import type { PlacedMutant } from '../../model/mutant.ts';
import { relativeTo } from '../../model/paths.ts';
import type { JudgedMutant, RunResult } from '../../model/result.ts';
import type { Runner } from '../../model/runner.ts';
import type { TestFile } from '../../model/test-file.ts';
import { isSourceFile } from '../../analysis/parse.ts';
import { groupedBy } from '../../model/grouped-by.ts';
import { memoized } from '../../model/memoized.ts';
import { TestGroup } from './test-group.ts';
import { digestOf } from '../../analysis/digest.ts';
import type { MutantNote } from '../../store/suggestions.ts';

/** An undetected mutant that a test is wanted for. */
export interface Target {
  mutant: PlacedMutant;
  note: MutantNote;
  /** Some test enters its function. */
  isEntered: boolean;
  source: InstrumentedFile;
  /** The hash of its file, as the store has it. */
  sources: Record<string, string>;
  /** The report's finding that it is part of. */
  finding: Finding;
  group: TestGroup;
  /** The test files that come nearest to it, by absolute path. */
  nearbyTests: string[];
}

function sharedStart(a: string, b: string): number {
  const [left, right] = [a.split('/'), b.split('/')];
  const differs = left.findIndex((part, index) => part !== right[index]);
  return differs < 0 ? left.length : differs;
}

/** Makes a function that picks the group of tests with the most weight, or else the nearest. */
function groupChooser(
  { plugin, root, testFiles }: Runner,
  sources: InstrumentedFile[],
  relevance: Map<string, number>,
): (weights: Map<string, number>, source: string) => TestGroup | undefined {
  const nameOf = (file: TestFile): string => relativeTo(root, file.path);
  const relevanceOf = (file: TestFile): number => relevance.get(nameOf(file)) ?? 0;
  // A source with tests inside it is no model, and a file in two projects counts once.
  const seen = new Set(sources.map(({ file }) => file));
  const models = testFiles.filter(
    (it) => isSourceFile(it.path) && !it.stepDown && !seen.has(nameOf(it)) && seen.add(nameOf(it)),
  );
  const lists = groupedBy(models, ({ path: file, project, environment }) =>
    [path.dirname(file), path.extname(file).replace(/x$/, ''), project, environment].join('\n'),
  );
  const groupOf = memoized((list: TestFile[]) => {
    const files = list.toSorted((a, b) => relevanceOf(b) - relevanceOf(a));
    return new TestGroup(plugin, root, files, files.filter(relevanceOf).length);
  });
  const named = [...lists.values()].map((list) => ({ list, names: list.map(nameOf) }));
  return (weights, source) => {
    const totals = named.map(({ list, names }) => {
      const isAlike = path.extname(names[0]!) === path.extname(source);
      const nearness = (sharedStart(names[0]!, source) + Number(isAlike)) / 1e6;
      return { list, total: names.reduce((sum, name) => sum + (weights.get(name) ?? 0), nearness) };
    });
    const [best] = totals.toSorted((a, b) => b.total - a.total);
    return best && groupOf(best.list);
  };
}

/** The undetected mutants, worst finding first. */
export function targetsOf(
  result: RunResult,
  runner: Runner,
  sources: InstrumentedFile[],
): Target[] {
  const fileOfTest = new Map(result.tests.map(({ id, file }) => [id, file]));
  const weigh = (mutants: JudgedMutant[], weight: number, into = new Map<string, number>()) => {
    for (const { coveredBy } of mutants)
      for (const file of new Set(coveredBy.map((id) => fileOfTest.get(id)!)))
        into.set(file, (into.get(file) ?? 0) + weight);
    return into;
  };
  const withFindings = result.files.filter(({ file }) =>
    result.findings.some((it) => it.file === file),
  );
  const allMutants = withFindings.flatMap(({ mutants }) => mutants);
  const chooseGroup = groupChooser(runner, sources, weigh(allMutants, 1));
  const byFile = new Map(
    withFindings.map(({ file, source: text, mutants }) => {
      const source = sources.find((it) => it.file === file && it.source === text);
      return [file, { source, mutants, lines: splitLines(text), weights: weigh(mutants, 1) }];
    }),
  );

  return result.findings.flatMap((finding) => {
    const { source, mutants, lines, weights: ofFile } = byFile.get(finding.file)!;
    const own = finding.mutants.map((id) => mutants.find((mutant) => mutant.id === id)!);
    const neighbours = mutants.filter(({ functionName }) => functionName === finding.functionName);
    const isEntered = neighbours.some(
      ({ status }) => status !== 'NoCoverage' && status !== 'Ignored',
    );
    const weights = weigh(own, 10_000, weigh(neighbours, 100, new Map(ofFile)));
    const group = source && chooseGroup(weights, finding.file);
    if (!source || !group) return [];
    const nearbyTests = [...weights]
      .toSorted((a, b) => b[1] - a[1])
      .map(([file]) => path.join(result.root, file));
    return own.flatMap((judged): Target[] => {
      const { id, file, operator, functionName, location, severity = finding.severity } = judged;
      const mutant = source.mutants.find((placed) => placed.id === id && !placed.ignored);
      const diff = diffOf(judged, lines);
      const note = { id, file, line: location.start.line, operator, functionName, severity, diff };
      const hashes = { [file]: digestOf(source.source) };
      return mutant
        ? [{ mutant, note, isEntered, source, sources: hashes, finding, group, nearbyTests }]
        : [];
    });
  });
}
