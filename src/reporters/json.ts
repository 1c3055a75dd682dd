// `mutation.json`, in the format of mutation-testing-report-schema.
import fs from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { readJson } from '../config/config-file.ts';
import { readManifest } from '../config/project.ts';
import { FlipmutError, messageOf } from '../model/errors.ts';
import type { Invocation, JudgedMutant, RunResult, Summary, Test } from '../model/result.ts';
import { isTypeScript } from '../syntax/parse.ts';
import type { Reporter } from './reporter.ts';

export const REPORT_NAME = 'mutation.json';
const DEFAULT_THRESHOLDS = { high: 80, low: 60 };

type ReportedMutant = Omit<JudgedMutant, 'file' | 'operator'> & { mutatorName: string };

interface Report {
  schemaVersion: '2';
  framework: { name: 'flipmut'; version?: string };
  thresholds: { high: number; low: number };
  config: Invocation & { seed?: number };
  files: Record<
    string,
    { language: string; source: string; coverage: Summary['coverage']; mutants: ReportedMutant[] }
  >;
  testFiles: Record<string, { tests: Omit<Test, 'file'>[] }>;
}

export const packageVersion = (): string | undefined =>
  readManifest(path.join(import.meta.dirname, '../../..')).version;

function toReport({ files, tests, invocation, threshold, seed }: RunResult): Report {
  const testFiles: Report['testFiles'] = {};
  for (const { file, ...test } of tests) (testFiles[file] ??= { tests: [] }).tests.push(test);
  const low = threshold === undefined ? DEFAULT_THRESHOLDS.low : Math.round(threshold);
  return {
    schemaVersion: '2',
    framework: { name: 'flipmut', version: packageVersion() },
    thresholds: { high: Math.max(low, DEFAULT_THRESHOLDS.high), low },
    config: { ...invocation, seed },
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
  };
}

export const jsonReporter = (file: string, announces: boolean): Reporter => ({
  onEnd(result) {
    const folder = path.dirname(file);
    try {
      // Only a folder of flipmut's own making is hidden from git.
      if (fs.mkdirSync(folder, { recursive: true }))
        fs.writeFileSync(path.join(folder, '.gitignore'), '*\n');
      writeFileAtomic.sync(file, JSON.stringify(toReport(result)), { fsync: false });
    } catch (error) {
      throw new FlipmutError(
        `The report could not be written to ${file}: ${messageOf(error)}. Free some space, or choose another folder with --out.`,
      );
    }
    if (announces) console.log(`Report: ${path.relative(process.cwd(), file)}`);
  },
});

export interface SavedRun {
  invocation: Invocation;
  sources: Map<string, string>;
  mutants: JudgedMutant[];
  tests: Map<string, Test>;
}

/** Undefined when there is no report yet. */
export function readReport(file: string): SavedRun | undefined {
  if (!fs.existsSync(file)) return undefined;
  try {
    const report = readJson(file) as Report;
    if (report.framework?.name !== 'flipmut') throw new Error('another tool wrote it');
    const files = Object.entries(report.files);
    return {
      invocation: report.config,
      sources: new Map(files.map(([name, { source }]) => [name, source])),
      mutants: files.flatMap(([name, { mutants }]) =>
        mutants.map(({ mutatorName, ...rest }) => ({ ...rest, file: name, operator: mutatorName })),
      ),
      tests: new Map(
        Object.entries(report.testFiles).flatMap(([name, { tests }]) =>
          tests.map((test) => [test.id, { ...test, file: name }] as const),
        ),
      ),
    };
  } catch (error) {
    throw new FlipmutError(
      `${file} is not a usable report: ${messageOf(error)}. Run flipmut again to make a new one.`,
    );
  }
}
