// `mutation.json`, in the format of mutation-testing-report-schema.
import fs from 'node:fs';
import { readJson } from '../config/config-file.ts';
import { packageVersion } from '../config/project.ts';
import { FlipmutError, messageOf } from '../model/errors.ts';
import { relativeTo } from '../model/paths.ts';
import type { JudgedMutant, ReportedRun, RunResult, Summary, Test } from '../model/result.ts';
import { packagesOf, summaryOf, summaryOfFiles } from '../model/summary.ts';
import { isTypeScript } from '../analysis/parse.ts';

export const REPORT_NAME = 'mutation.json';
const DEFAULT_THRESHOLDS = { high: 80, low: 60 };

type ReportedMutant = Omit<JudgedMutant, 'file' | 'operator'> & { mutatorName: string };

/** The parts of a result that only `merge` needs from a report. */
type ShardParts = Pick<RunResult, 'istanbul' | 'flakyTests' | 'warnings' | 'seed'>;

/** The fields that a result and its report have under the same names. */
function sharedOf(run: Omit<MutationReport, keyof SchemaFields>) {
  const { findings, wontFix, novelty, overall, history, interrupted, impact, budget } = run;
  const { blindSpots, spotChecks = { checked: 0, disagreed: 0 }, standing } = run;
  const lists = { findings, wontFix, novelty, overall, history };
  return { ...lists, interrupted, impact, budget, blindSpots, spotChecks, standing };
}

type MutationReport = SchemaFields &
  Omit<ReportedRun, keyof (SchemaFields & Summary & ShardParts) | 'tests' | 'invocation'>;

interface SchemaFields {
  schemaVersion: '2';
  framework: { name: 'flipmut'; version?: string };
  thresholds: { high: number; low: number };
  config: RunResult['invocation'] &
    Pick<RunResult, 'seed' | 'threshold' | 'folderThresholds' | 'failOn' | 'onlyNew'>;
  files: Record<
    string,
    { language: string; source: string; coverage: Summary['coverage']; mutants: ReportedMutant[] }
  >;
  testFiles: Record<string, { tests: Omit<Test, 'file'>[] }>;
  /** In a workspace: the figures of each package, by its folder. */
  packages?: Record<string, Summary>;
  shard?: RunResult['shard'] & ShardParts;
}

function reportedShardOf(result: RunResult): MutationReport['shard'] {
  const { shard, root, istanbul, flakyTests, warnings, seed } = result;
  if (!shard) return undefined;
  const relative = Object.entries(istanbul).map(([file, data]) => [
    relativeTo(root, file),
    { ...JSON.parse(JSON.stringify(data)), path: relativeTo(root, file) },
  ]);
  return { ...shard, istanbul: Object.fromEntries(relative), flakyTests, warnings, seed };
}

export function toReport(result: RunResult): MutationReport {
  const { files, tests, invocation, seed, threshold, folderThresholds, failOn, onlyNew } = result;
  const testFiles: MutationReport['testFiles'] = {};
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
    ...sharedOf(result),
    shard: reportedShardOf(result),
  };
}

function fromReport(report: MutationReport): ReportedRun {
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
  const tests = Object.entries(report.testFiles).flatMap(([file, entry]) =>
    entry.tests.map((test) => ({ ...test, file })),
  );
  const { threshold, folderThresholds, failOn, onlyNew, seed: _seed, ...invocation } = config;
  const { istanbul = {}, flakyTests = [], warnings = [], seed } = report.shard ?? {};
  const gate = { threshold, folderThresholds, failOn, onlyNew };
  const parts = { shard: report.shard, istanbul, flakyTests, warnings, seed };
  return {
    ...summaryOfFiles(files),
    ...sharedOf(report),
    ...gate,
    ...parts,
    invocation,
    files,
    tests,
  };
}

/** Undefined when there is no report yet. */
export function readReport(file: string): ReportedRun | undefined {
  if (!fs.existsSync(file)) return undefined;
  try {
    return fromReport(readJson(file) as MutationReport);
  } catch (error) {
    throw new FlipmutError(
      `${file} is not a usable report: ${messageOf(error)}. Run flipmut again to make a new one.`,
    );
  }
}

export function isReportOfRun(file: string): boolean {
  try {
    return !(readJson(file) as MutationReport).standing;
  } catch {
    return false;
  }
}
