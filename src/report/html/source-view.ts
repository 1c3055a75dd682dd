// What the annotated source of mutation-testing-elements needs: its script, its data, its links.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { memoized } from '../../model/memoized.ts';
import type { RunResult } from '../../model/result.ts';
import { inert } from '../inert.ts';
import { toReport } from '../json.ts';
import { markup, type Markup } from './markup.ts';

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
  const indexOf = memoized((list) => testLists.push(JSON.parse(list) as string[]) - 1);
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
        coveredBy: indexOf(JSON.stringify(rest.coveredBy)),
        static: rest.static || undefined,
        description: headlines.get(id) ?? rest.severity,
      }),
    );
    return [name, { language, source, mutants: slim }] as const;
  });
  const header = { schemaVersion, thresholds, framework, testFiles };
  return { report: { ...header, files: Object.fromEntries(packed) }, testLists };
}

/** A link into the source view: to a file, or to a mutant on one of its lines. */
export type SourceLink = (file: string, mutant?: { id: string; line: number }) => Markup;

/** The source view's addresses leave out the folders that all files share. */
export function sourceLinker(files: string[]): SourceLink {
  const [first = [], ...others] = files.map((file) => file.split('/').slice(0, -1));
  const parting = first.findIndex((name, depth) => others.some((other) => other[depth] !== name));
  return (file, mutant) => {
    const parts = file.split('/').slice(parting < 0 ? first.length : parting);
    return markup`<a href="#mutant/${parts.map(encodeURIComponent).join('/')}"${mutant && markup` data-mutant="${mutant.id}"`}>${inert(file)}${mutant && `:${mutant.line}`}</a>`;
  };
}
