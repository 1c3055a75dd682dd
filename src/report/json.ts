// `mutation.json`, in the format of mutation-testing-report-schema.
import fs from 'node:fs';
import { readJson } from '../config/config-file.ts';
import { packageVersion } from '../config/project.ts';
import { FlipmutError, messageOf } from '../model/errors.ts';
import { relativeTo } from '../model/paths.ts';
import type { Invocation, JudgedMutant, RunResult, Shard, Summary, Test } from '../model/result.ts';
import { packagesOf, summaryOf, summaryOfFiles } from '../model/summary.ts';
import { isTypeScript } from '../analysis/parse.ts';
import type { ReportedRun } from './wording.ts';

export const REPORT_NAME = 'mutation.json';
const DEFAULT_THRESHOLDS = { high: 80, low: 60 };

type ReportedMutant = Omit<JudgedMutant, 'file' | 'operator'> & { mutatorName: string };

/** With the parts of a result that only `merge` needs from a report. */
export type ReportedShard = Shard &
  Pick<RunResult, 'istanbul' | 'flakyTests' | 'warnings' | 'seed'>;

/** The fields of a result that a report has under the same names. */
function factsOf(run: Omit<Report, keyof Layout>) {
  const { findings, wontFix, novelty, overall, history, interrupted, impact, budget } = run;
  const { blindSpots, spotChecks = { checked: 0, disagreed: 0 } } = run;
  const lists = { findings, wontFix, novelty, overall, history };
  return { ...lists, interrupted, impact, budget, blindSpots, spotChecks };
}

export type Report = Layout &
  Omit<ReportedRun, keyof Layout | keyof Summary | 'tests' | 'invocation'>;

interface Layout extends Pick<RunResult, 'standing'> {
  schemaVersion: '2';
  framework: { name: 'flipmut'; version?: string };
  thresholds: { high: number; low: number };
  config: Invocation &
    Pick<RunResult, 'seed' | 'threshold' | 'folderThresholds' | 'failOn' | 'onlyNew'>;
  files: Record<
    string,
    { language: string; source: string; coverage: Summary['coverage']; mutants: ReportedMutant[] }
  >;
  testFiles: Record<string, { tests: Omit<Test, 'file'>[] }>;
  /** In a workspace: the figures of each package, by its folder. */
  packages?: Record<string, Summary>;
  shard?: ReportedShard;
}

function reportedShardOf(result: RunResult): ReportedShard | undefined {
  const { shard, root, istanbul, flakyTests, warnings, seed } = result;
  if (!shard) return undefined;
  const relative = Object.entries(istanbul).map(([file, data]) => [
    relativeTo(root, file),
    { ...JSON.parse(JSON.stringify(data)), path: relativeTo(root, file) },
  ]);
  return { ...shard, istanbul: Object.fromEntries(relative), flakyTests, warnings, seed };
}

export function toReport(result: RunResult): Report {
  const { files, tests, invocation, seed, threshold, folderThresholds, failOn, onlyNew } = result;
  const testFiles: Report['testFiles'] = {};
  for (const { file, ...test } of tests) (testFiles[file] ??= { tests: [] }).tests.push(test);
  const low = threshold === undefined ? DEFAULT_THRESHOLDS.low : Math.round(threshold);
  return {
    schemaVersion: '2',
    framework: { name: 'flipmut', version: packageVersion() },
    thresholds: { high: Math.max(low, DEFAULT_THRESHOLDS.high), low },
    config: { ...invocation, seed, threshold, folderThresholds, failOn, onlyNew },
    files: Object.fromEntries(
      files.map(({ file, source, coverage, mutants }) => [
        file,
        {
          language: isTypeScript(file) ? 'typescript' : 'javascript',
          source,
          coverage,
          mutants: mutants.map(({ file: _file, operator, ...rest }) => ({
            ...rest,
            mutatorName: operator,
          })),
        },
      ]),
    ),
    testFiles,
    packages: packagesOf(result),
    ...factsOf(result),
    standing: result.standing,
    shard: reportedShardOf(result),
  };
}

export interface SavedRun {
  invocation: Invocation;
  sources: Map<string, string>;
  mutants: JudgedMutant[];
  tests: Map<string, Test>;
  run: ReportedRun;
  shard?: ReportedShard;
}

function fromReport(report: Report): SavedRun {
  const { config, findings, history } = report;
  if (report.framework?.name !== 'flipmut') throw new Error('another tool wrote it');
  if (!Array.isArray(findings) || !history) throw new Error('another version of flipmut wrote it');
  const files = Object.entries(report.files).map(([file, entry]) => {
    const mutants = entry.mutants.map(({ mutatorName, ...rest }) => ({
      ...rest,
      file,
      operator: mutatorName,
    }));
    return { file, source: entry.source, mutants, ...summaryOf(mutants, [entry.coverage]) };
  });
  const mutants = files.flatMap((file) => file.mutants);
  const tests = Object.entries(report.testFiles).flatMap(([file, entry]) =>
    entry.tests.map((test) => ({ ...test, file })),
  );
  const { threshold, folderThresholds, failOn, onlyNew, seed: _seed, ...invocation } = config;
  const gate = { threshold, folderThresholds, failOn, onlyNew };
  const { shard } = report;
  return {
    invocation,
    sources: new Map(files.map(({ file, source }) => [file, source])),
    mutants,
    tests: new Map(tests.map((test) => [test.id, test])),
    run: { ...summaryOfFiles(files), ...factsOf(report), ...gate, invocation, files, tests, shard },
    shard,
  };
}

/** Undefined when there is no report yet. */
export function readReport(file: string): SavedRun | undefined {
  if (!fs.existsSync(file)) return undefined;
  try {
    return fromReport(readJson(file) as Report);
  } catch (error) {
    throw new FlipmutError(
      `${file} is not a usable report: ${messageOf(error)}. Run flipmut again to make a new one.`,
    );
  }
}

export function isReportOfRun(file: string): boolean {
  try {
    return !(readJson(file) as Report).standing;
  } catch {
    return false;
  }
}
