// `mutation.json`, in the format of mutation-testing-report-schema.
import fs from 'node:fs';
import { readJson } from '../config/config-file.ts';
import { packageVersion } from '../config/project.ts';
import { FlipmutError, messageOf } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import { relativeTo } from '../model/paths.ts';
import type {
  FileResult,
  Impact,
  Invocation,
  JudgedMutant,
  RunHistory,
  RunResult,
  Shard,
  Summary,
  Test,
} from '../model/result.ts';
import { packagesOf, summaryOf, summaryOfFiles } from '../model/summary.ts';
import { isTypeScript } from '../analysis/parse.ts';
import type { ReportedRun } from './wording.ts';

export const REPORT_NAME = 'mutation.json';
const DEFAULT_THRESHOLDS = { high: 80, low: 60 };

type ReportedMutant = Omit<JudgedMutant, 'file' | 'operator'> & { mutatorName: string };

/** With the parts of a result that only `merge` needs from a report. */
export type ReportedShard = Shard &
  Pick<RunResult, 'istanbul' | 'flakyTests' | 'warnings' | 'seed'>;

export interface Report extends Pick<
  RunResult,
  'wontFix' | 'novelty' | 'overall' | 'standing' | 'blindSpots'
> {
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
  findings: Finding[];
  history: RunHistory;
  interrupted: boolean;
  spotChecks?: RunResult['spotChecks'];
  impact?: Impact;
  budget?: number;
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
  const { files, tests, invocation, threshold, failOn, seed, findings, history, interrupted } =
    result;
  const { folderThresholds, onlyNew, wontFix, novelty, overall, standing } = result;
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
    findings,
    wontFix,
    novelty,
    overall,
    standing,
    history,
    interrupted,
    spotChecks: result.spotChecks,
    impact: result.impact,
    budget: result.budget,
    blindSpots: result.blindSpots,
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
  const { config, findings, history, interrupted } = report;
  if (report.framework?.name !== 'flipmut') throw new Error('another tool wrote it');
  if (!Array.isArray(findings) || !history) throw new Error('another version of flipmut wrote it');
  const files = Object.entries(report.files).map(([file, entry]): FileResult => {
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
  const { wontFix, novelty, overall } = report;
  return {
    invocation,
    sources: new Map(files.map(({ file, source }) => [file, source])),
    mutants,
    tests: new Map(tests.map((test) => [test.id, test])),
    run: {
      ...summaryOfFiles(files),
      invocation,
      files,
      tests,
      findings,
      wontFix,
      novelty,
      overall,
      history,
      threshold,
      folderThresholds,
      failOn,
      onlyNew,
      interrupted,
      spotChecks: report.spotChecks ?? { checked: 0, disagreed: 0 },
      impact: report.impact,
      budget: report.budget,
      blindSpots: report.blindSpots,
      shard: report.shard,
    },
    shard: report.shard,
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
