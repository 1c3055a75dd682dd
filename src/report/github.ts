// Annotations and the step summary of GitHub Actions.
import fs from 'node:fs';
import { messageOf } from '../model/errors.ts';
import { SEVERITIES, type Finding, type Severity } from '../model/finding.ts';
import { inert } from './inert.ts';
import { toMarkdown } from './markdown.ts';
import { repositoryPrefixOf } from './output.ts';
import type { Reporter } from '../model/reporter.ts';
import { diffLinesOf, securitySentence, TestNames, titleOf, type ReportedRun } from './wording.ts';

const LEVELS: Record<Severity, string> = { P0: 'error', P1: 'warning', P2: 'notice' };
/** GitHub shows no more than this many annotations of each level for one step. */
const SHOWN_PER_LEVEL = 10;
const SUMMARY_BYTES = 1024 * 1024;
const TESTS_SHOWN = 3;

const escapeData = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
const escapeProperty = (text: string): string => text.replace(/[%\r\n:,]/g, encodeURIComponent);

function annotationOf(finding: Finding, prefix: string, tests: TestNames): string {
  const { start, end } = finding.location;
  const properties = {
    file: inert(prefix + finding.file),
    line: start.line,
    endLine: end.line,
    ...(start.line === end.line && { col: start.column, endColumn: end.column }),
    title: inert(titleOf(finding)),
  };
  const lines = [
    finding.message,
    securitySentence(finding),
    ...diffLinesOf(finding.diff),
    tests.sentence(finding.tests, TESTS_SHOWN, (name) => name),
    `Replay: ${finding.replay}`,
  ];
  const settings = Object.entries(properties).map(
    ([name, value]) => `${name}=${escapeProperty(String(value))}`,
  );
  const message = lines.flatMap((line) => (line ? inert(line) : [])).join('\n');
  return `::${LEVELS[finding.severity]} ${settings.join(',')}::${escapeData(message)}`;
}

export function toAnnotations({ findings, tests }: ReportedRun, prefix: string): string[] {
  const names = new TestNames(tests);
  return SEVERITIES.flatMap((severity) =>
    findings.filter((finding) => finding.severity === severity).slice(0, SHOWN_PER_LEVEL),
  ).map((finding) => annotationOf(finding, prefix, names));
}

function appendSummary(file: string, run: ReportedRun, prefix: string): void {
  try {
    // The limit is for the whole step, in which other commands may have written too.
    const used = fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    const room = SUMMARY_BYTES - used - 1;
    const text = toMarkdown(run, { maxBytes: room, prefix });
    if (Buffer.byteLength(text) > room) throw new Error('it is full');
    fs.appendFileSync(file, `\n${text}`);
  } catch (error) {
    console.error(`Warning: The step summary could not be written: ${messageOf(error)}.`);
  }
}

export const githubReporter: Reporter = {
  onEnd(result) {
    const prefix = repositoryPrefixOf(result.root);
    for (const annotation of toAnnotations(result, prefix)) console.log(annotation);
    const summaryFile = process.env['GITHUB_STEP_SUMMARY'];
    if (summaryFile) appendSummary(summaryFile, result, prefix);
  },
};
