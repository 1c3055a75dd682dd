// Annotations and the step summary of GitHub Actions.
import fs from 'node:fs';
import { messageOf } from '../model/errors.ts';
import type { Finding, Severity } from '../model/finding.ts';
import { inert } from './inert.ts';
import { toMarkdown } from './markdown.ts';
import { newFirst } from './novelty.ts';
import { repositoryPrefixOf } from './output.ts';
import type { Reporter } from '../model/reporter.ts';
import type { ReportedRun } from '../model/result.ts';
import { explanationOf, diffLinesOf, extendSentence } from './wording.ts';

const LEVELS: Record<Severity, string> = { P0: 'error', P1: 'warning', P2: 'notice' };
/** GitHub shows no more than this many annotations of each level for one step. */
const SHOWN_PER_LEVEL = 10;
const SUMMARY_BYTES = 1024 * 1024;

const escapeData = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
const escapeProperty = (text: string): string => text.replace(/[%\r\n:,]/g, encodeURIComponent);

const titleOf = ({ severity, status, functionName, new: isNew }: Finding): string =>
  `${severity} ${status === 'Survived' ? 'Survived' : 'No coverage'}${functionName && ` in ${functionName}`}${isNew ? ' (new)' : ''}`;

function annotationOf(finding: Finding, level: string, prefix: string): string {
  const { start, end } = finding.location;
  const properties = {
    file: inert(prefix + finding.file),
    line: start.line,
    endLine: end.line,
    ...(start.line === end.line && { col: start.column, endColumn: end.column }),
    title: inert(titleOf(finding)),
  };
  const lines = [
    ...explanationOf(finding),
    ...diffLinesOf(finding.diff),
    extendSentence(finding),
    `Replay: ${finding.replay}`,
  ];
  const settings = Object.entries(properties).map(
    ([name, value]) => `${name}=${escapeProperty(String(value))}`,
  );
  const message = lines.map(inert).join('\n');
  return `::${level} ${settings.join(',')}::${escapeData(message)}`;
}

/** Where only new findings count, an old one is a notice, so that a run that passes shows no error. */
export function toAnnotations(run: ReportedRun, prefix: string): string[] {
  const room = { P0: SHOWN_PER_LEVEL, P1: SHOWN_PER_LEVEL, P2: SHOWN_PER_LEVEL };
  return newFirst(run).flatMap((finding) => {
    const level = run.onlyNew && finding.new === false ? 'P2' : finding.severity;
    return room[level]-- > 0 ? annotationOf(finding, LEVELS[level], prefix) : [];
  });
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
