// Which mutants to search for, in which order, and among which tests.
import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import path from 'node:path';
import { isSourceFile } from '../../analysis/parse.ts';
import { readManifest } from '../../config/project.ts';
import type { Finding } from '../../model/finding.ts';
import { groupedBy } from '../../model/grouped-by.ts';
import { memoized } from '../../model/memoized.ts';
import type { PlacedMutant } from '../../model/mutant.ts';
import { relativeTo } from '../../model/paths.ts';
import type { JudgedMutant, RunResult } from '../../model/result.ts';
import type { Runner } from '../../model/runner.ts';
import type { TestFile } from '../../model/test-file.ts';
import type { InstrumentedFile } from '../../mutate/instrument.ts';
import type { MutantNote } from '../../store/suggestions.ts';
import { Catalog } from './code/catalog.ts';
import { Suite } from './scenario/suite.ts';
import { moduleOrNone } from './scenario/syntax.ts';
import { styleOf } from './write/style.ts';
import { diffOf as mutantDiffOf, splitLines } from '../../report/findings/diff.ts';

const SUITES_PER_MUTANT = 3;

/** An undetected mutant that a test is wanted for. */
export interface Target {
  mutant: PlacedMutant;
  note: MutantNote;
  /** Some test enters its function. */
  isEntered: boolean;
  source: InstrumentedFile;
  /** The report's finding that it is part of. */
  finding: Finding;
  /** The test files that run the code nearest to it, the best first. */
  nearby: string[];
  /** The first of those files that have tests to adapt. */
  suites: Suite[];
  /** The test file that a new one takes its folder and style from, and in whose place it runs. */
  model: Suite;
}

const stemOf = (file: string): string | undefined => path.basename(file).split('.')[0];

/** How many leading folders two files share, and a half for the same language. */
function likenessOf(a: string, b: string): number {
  const [left, right] = [a.split('/'), b.split('/')];
  return (
    left.findIndex((part, at) => part !== right[at]) +
    Number(path.extname(a) === path.extname(b)) / 2
  );
}

function catalogFor({ root, findings }: RunResult): Catalog {
  const { types, typings = types } = readManifest(root) as { types?: string; typings?: string };
  const files = [...findings.map(({ file }) => file), ...(typings ? [typings] : [])];
  return new Catalog(files.map((file) => path.join(root, file)));
}

/** Undefined for a file that cannot run warm, or be edited and written back without loss. */
export function readSuite(
  { plugin, root }: Pick<Runner, 'plugin' | 'root'>,
  file: TestFile,
  catalog: Catalog,
): Suite | undefined {
  const [name, bytes] = [relativeTo(root, file.path), fs.readFileSync(file.path)];
  const module = !file.stepDown && isUtf8(bytes) && moduleOrNone(name, bytes.toString());
  if (!module) return undefined;
  const style = styleOf(plugin, root, module);
  return new Suite(module, style, catalog, file, false);
}

/** The test files that run a source, by how near to one of its mutants they come. */
function nearbyTo(own: JudgedMutant, coverage: [JudgedMutant, Set<string>][]): string[] {
  const scores = new Map<string, number>();
  for (const [{ id, location, static: isStatic }, files] of coverage) {
    const lines = Math.abs(location.start.line - own.location.start.line);
    // Every file that loads a module reaches its constants.
    const nearness = (id === own.id ? 50 : 1 / (1 + lines)) * (isStatic ? 0.01 : 1);
    for (const file of files)
      scores.set(
        file,
        (scores.get(file) ?? 0) + nearness * (stemOf(file) === stemOf(own.file) ? 3 : 1),
      );
  }
  return [...scores].toSorted((a, b) => b[1] - a[1]).map(([file]) => file);
}

/** The undetected mutants, worst finding first. */
export function targetsOf(
  result: RunResult,
  runner: Runner,
  sources: InstrumentedFile[],
): Target[] {
  const catalog = catalogFor(result);
  const fileOfTest = new Map(result.tests.map(({ id, file }) => [id, file]));
  // A source with tests inside it is no model, and a file in two projects counts once.
  const testFiles = new Map(
    runner.testFiles
      .filter((it) => isSourceFile(it.path))
      .map((it) => [relativeTo(runner.root, it.path), it] as const)
      .filter(([name]) => !sources.some(({ file }) => file === name))
      .toReversed(),
  );
  const suiteOf = memoized((name) => {
    const file = testFiles.get(name);
    return file && readSuite(runner, file, catalog);
  });
  const targets = result.files.flatMap(({ file, source: text, mutants }) => {
    const findings = result.findings.filter((it) => it.file === file);
    const source = sources.find((it) => it.file === file && it.source === text);
    if (!source || findings.length === 0) return [];
    const lines = splitLines(text);
    const coverage = mutants.map((it): [JudgedMutant, Set<string>] => [
      it,
      new Set(it.coveredBy.flatMap((id) => fileOfTest.get(id) ?? [])),
    ]);
    const alike = [...testFiles.keys()].toSorted(
      (a, b) => likenessOf(b, file) - likenessOf(a, file),
    );
    const entered = mutants.filter(({ status }) => status !== 'NoCoverage' && status !== 'Ignored');
    return mutants.flatMap((judged): Target[] => {
      const finding = findings.find((it) => it.mutants.includes(judged.id));
      const mutant = finding && source.mutants.find((it) => it.id === judged.id && !it.ignored);
      if (!mutant) return [];
      const nearby = nearbyTo(judged, coverage);
      const model = suiteOf([...nearby, ...alike].find(suiteOf) ?? '');
      if (!model) return [];
      const suites: Suite[] = [];
      for (const name of nearby) {
        const suite = suites.length < SUITES_PER_MUTANT && suiteOf(name);
        if (suite && suite.tests[0]) suites.push(suite);
      }
      const { id, operator, functionName, location, severity = finding.severity } = judged;
      const note = {
        id,
        file,
        line: location.start.line,
        operator,
        functionName,
        severity,
        diff: mutantDiffOf(judged, lines),
      };
      const isEntered = entered.some((it) => it.functionName === functionName);
      return [{ mutant, note, isEntered, source, finding, nearby, suites, model }];
    });
  });
  const byFinding = groupedBy(targets, ({ finding }) => finding);
  return result.findings.flatMap((finding) => byFinding.get(finding) ?? []);
}
