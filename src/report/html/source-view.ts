// What the annotated source of mutation-testing-elements needs: its script, its data, its links.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import type { RunResult } from '../../model/result.ts';
import { toReport } from '../json.ts';

export function elementsScript(): string {
  const file = createRequire(import.meta.url).resolve(
    'mutation-testing-elements/mutation-test-elements.js',
  );
  // `</script` and `<!--` occur only in the library's strings and patterns, where `\x3C` means the same as `<`.
  return fs
    .readFileSync(file, 'utf8')
    .replace(/<(?=\/script|!--)/gi, '\\x3C')
    .replace(/\r\n?/g, '\n');
}

/** `coveredBy` is an index into `testLists`. */
export interface PackedReport {
  report: { files: Record<string, { mutants: { coveredBy: number | string[] }[] }> };
  testLists: string[][];
}

/** Most of a large report is lists of tests, and neighbouring mutants have the same ones. */
export function packedReportOf(result: RunResult): PackedReport {
  const { schemaVersion, thresholds, framework, files, testFiles } = toReport(result);
  // A finding can be more or less severe than the mutant that shows it.
  const headlines = new Map(
    result.findings.map(({ id, severity, message }) => [id, `${severity}: ${message}`]),
  );
  const testLists: string[][] = [];
  const indexes = new Map<string, number>();
  const indexOf = (tests: string[]): number => {
    const key = tests.join();
    if (!indexes.has(key)) indexes.set(key, testLists.push(tests) - 1);
    return indexes.get(key)!;
  };
  const packed = Object.entries(files).map(([name, { language, source, mutants }]) => {
    const slim = mutants.map(
      ({ id, mutatorName, location, replacement, status, statusReason, killedBy, ...rest }) => ({
        id,
        mutatorName,
        location,
        replacement,
        status,
        statusReason: rest.wontFix ? `Won't fix: ${rest.wontFix}` : statusReason,
        killedBy,
        coveredBy: indexOf(rest.coveredBy),
        static: rest.static || undefined,
        description: headlines.get(id) ?? rest.severity,
      }),
    );
    return [name, { language, source, mutants: slim }] as const;
  });
  const report = {
    schemaVersion,
    thresholds,
    framework,
    testFiles,
    files: Object.fromEntries(packed),
  };
  return { report, testLists };
}

/** The source view's addresses leave out the folders that all files share. */
export class SourceLinks {
  readonly #depth: number;

  constructor(files: string[]) {
    const [first = [], ...others] = files.map((file) => file.split('/').slice(0, -1));
    const parting = first.findIndex((name, depth) => others.some((other) => other[depth] !== name));
    this.#depth = parting < 0 ? first.length : parting;
  }

  to(file: string): string {
    return `#mutant/${file.split('/').slice(this.#depth).map(encodeURIComponent).join('/')}`;
  }
}
