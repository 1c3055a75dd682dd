// Which mutants to search for, in which order, and among which tests.
import path from 'node:path';
import { diffOf, splitLines } from '../../report/findings/diff.ts';
import type { InstrumentedFile } from '../../mutate/instrument.ts';
import type { Finding } from '../../model/finding.ts';
import type { PlacedMutant } from '../../model/mutant.ts';
import { relativeTo } from '../../model/paths.ts';
import type { JudgedMutant, RunResult } from '../../model/result.ts';
import type { Runner, TestFile } from '../../model/runner.ts';
import { isSourceFile } from '../../analysis/parse.ts';
import { Site } from './site.ts';
import { hashOf, type MutantNote } from '../../store/suggestions.ts';

export interface Target {
  mutant: PlacedMutant;
  note: MutantNote;
  source: InstrumentedFile;
  /** The hash of its file, as the store has it. */
  sources: Record<string, string>;
  /** The gap that it is part of. */
  finding: Finding;
  site: Site;
  /** The test files that come nearest to it, by absolute path. */
  nearbyTests: string[];
}

function sharedStart(a: string, b: string): number {
  const [left, right] = [a.split('/'), b.split('/')];
  const differs = left.findIndex((part, index) => part !== right[index]);
  return differs < 0 ? left.length : differs;
}

class Sites {
  readonly #runner: Runner;
  readonly #groups = new Map<string, TestFile[]>();
  readonly #groupByFile = new Map<string, TestFile[]>();
  readonly #made = new Map<TestFile[], Site>();
  readonly #relevance: Map<string, number>;

  constructor(runner: Runner, sources: InstrumentedFile[], relevance: Map<string, number>) {
    this.#runner = runner;
    this.#relevance = relevance;
    const mutated = new Set(sources.map(({ file }) => file));
    for (const file of runner.testFiles) {
      const name = relativeTo(runner.root, file.path);
      // A source with tests inside it has no place to lend.
      if (mutated.has(name) || !isSourceFile(name) || this.#groupByFile.has(name)) continue;
      const language = path.extname(name).replace(/x$/, '');
      const key = [path.dirname(name), language, file.project, file.environment].join('\n');
      const group = this.#groups.get(key) ?? [];
      group.push(file);
      this.#groups.set(key, group);
      this.#groupByFile.set(name, group);
    }
  }

  /** The site with the most weight, or else the one nearest to the source. */
  choose(weights: Map<string, number>, source: string): Site | undefined {
    const totals = new Map<TestFile[], number>();
    for (const [name, group] of this.#groupByFile) {
      const nearness =
        (sharedStart(name, source) + Number(path.extname(name) === path.extname(source))) / 1e6;
      totals.set(group, (totals.get(group) ?? nearness) + (weights.get(name) ?? 0));
    }
    const [group] = [...totals].toSorted((a, b) => b[1] - a[1])[0] ?? [];
    if (group && !this.#made.has(group)) {
      const { plugin, root } = this.#runner;
      const relevanceOf = (file: TestFile): number =>
        this.#relevance.get(relativeTo(root, file.path)) ?? 0;
      const files = group.toSorted((a, b) => relevanceOf(b) - relevanceOf(a));
      this.#made.set(group, new Site(plugin, root, files, files.filter(relevanceOf).length));
    }
    return group && this.#made.get(group);
  }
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
  const sites = new Sites(
    runner,
    sources,
    weigh(
      withFindings.flatMap(({ mutants }) => mutants),
      1,
    ),
  );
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
    const weights = weigh(own, 10_000, weigh(neighbours, 100, new Map(ofFile)));
    const site = source && sites.choose(weights, finding.file);
    if (!source || !site) return [];
    const nearbyTests = [...weights]
      .toSorted((a, b) => b[1] - a[1])
      .map(([file]) => path.join(result.root, file));
    return own.flatMap((judged): Target[] => {
      const { id, file, operator, functionName, location, severity = finding.severity } = judged;
      const mutant = source.mutants.find((placed) => placed.id === id && !placed.ignored);
      const diff = diffOf(judged, lines);
      const note = { id, file, line: location.start.line, operator, functionName, severity, diff };
      const hashes = { [file]: hashOf(source.source) };
      return mutant ? [{ mutant, note, source, sources: hashes, finding, site, nearbyTests }] : [];
    });
  });
}
