// The summary for a pull request comment, a step summary or `summary.md`.
import { CAVEAT, type Proposal } from '../store/suggestions.ts';
import { severityTally, type Finding } from '../model/finding.ts';
import type { JudgedMutant, ReportedRun, Summary } from '../model/result.ts';
import { percent, plural } from '../model/spelling.ts';
import { mutantsOf, packagesOf, weakestFirst } from '../model/summary.ts';
import { code, codeBlock, codeInCell, details, sentence } from './markdown-text.ts';
import {
  acceptCommandOf,
  caveatsOf,
  coverageSentence,
  detectedOf,
  diffLinesOf,
  extendSentence,
  mutantLister,
  findingsTally,
  labelsOf,
  listSentences,
  newsOf,
  overallSentence,
  explanationOf,
  scoreChangeOf,
  scoreLabel,
  shareOf,
  whyNoScore,
} from './wording.ts';
import { newFirst } from './novelty.ts';
import { gateFailuresOf } from '../verdict/gate.ts';

/** GitHub's limit for a comment. It counts characters; no text has more of those than bytes. */
export const COMMENT_BYTES = 65_536;
const SHOWN = { openFindings: 5, findings: 100, mutants: 3, rows: 30 };

export interface MarkdownOptions {
  maxBytes?: number;
  /** The project's folder in the repository, with a slash at its end. */
  prefix?: string;
  proposals?: Proposal[];
}

function headOf(run: ReportedRun, prefix: string): string[] {
  const { score } = run;
  const title = prefix ? `Mutation testing of ${code(prefix.slice(0, -1))}` : 'Mutation testing';
  const change = scoreChangeOf(run);
  const failures = gateFailuresOf(run).map(
    ({ reason, folder }) =>
      `**Failed:** ${folder ? reason.replace(` in ${folder}`, () => ` in ${code(folder)}`) : reason}`,
  );
  const notes = [overallSentence(run) ?? [], listSentences(run), caveatsOf(run)].flat();
  if (score === null) return [`## ${title}`, [whyNoScore(run), ...notes].join(' '), ...failures];
  const news = newsOf(run);
  return [
    `## ${title}`,
    [
      `**${scoreLabel(run)}: ${percent(score)}**${change ? ` (${change})` : ''}, ${detectedOf(run)}.`,
      ...(news ? [`${plural(news.fresh, 'new survivor')}, ${news.fixed} fixed.`] : []),
      coverageSentence(run),
      ...notes,
    ].join(' '),
    ...failures,
  ];
}

function findingBlock(finding: Finding, others: string[]): string {
  const { severity, file, location, functionName, mutants } = finding;
  const heading = [
    `**${severity}** ${code(`${file}:${location.start.line}`)}${functionName && ` in ${code(functionName)}`}`,
    ...(mutants.length > 1 ? [plural(mutants.length, 'mutant')] : []),
    ...labelsOf(finding).map((label) => `**${label}**`),
  ];
  return [
    heading.join(' · '),
    explanationOf(finding).map(sentence).join(' '),
    codeBlock('diff', diffLinesOf(finding.diff)),
    ...(others.length > 0 ? [others.map((line) => `- ${sentence(line)}`).join('\n')] : []),
    `<sub>${extendSentence(finding, code)}. Replay: ${code(finding.replay)}</sub>`,
  ].join('\n\n');
}

/** A folded list of the first `limit` items. Nothing for an empty list. */
function folded<Item>(
  title: string,
  items: Item[],
  limit: number,
  render: (shown: Item[]) => string,
): string[] {
  const more = items.length > limit ? `\n\nAnd ${items.length - limit} more.` : '';
  return items.length > 0 ? [details(title, render(items.slice(0, limit)) + more)] : [];
}

/** A list of mutants by their place, each with one of its fields. */
const mutantList =
  (field: 'operator' | 'statusReason') =>
  (mutants: JudgedMutant[]): string =>
    mutants
      .map((it) => `- ${code(`${it.file}:${it.location.start.line}`)} ${code(it[field] ?? '')}`)
      .join('\n');

function scoreTable(kind: string, parts: (Summary & { file: string })[]): string {
  const rows = parts.map(({ file, score, counts, coverage }) => [
    codeInCell(file),
    percent(score),
    counts.Survived,
    counts.NoCoverage,
    percent(shareOf(coverage.statements)),
  ]);
  const header = [kind, 'Score', 'Survived', 'No coverage', 'Statements'];
  const alignment = [':--', '--:', '--:', '--:', '--:'];
  return [header, alignment, ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function proposalBlock(proposal: Proposal): string[] {
  const { file, test, kills } = proposal;
  const places = new Set(kills.map((kill) => code(`${kill.file}:${kill.line}`)));
  return [
    `For ${code(file)}. It kills ${plural(kills.length, 'mutant')} at ${[...places].join(', ')}.`,
    codeBlock(/\.[cm]?tsx?$/.test(file) ? 'ts' : 'js', test.split(/\r?\n/)),
    `<sub>${code(acceptCommandOf(proposal))}</sub>`,
  ];
}

function tailOf(run: ReportedRun, proposals: Proposal[], limit: number): string[] {
  const packages = Object.entries(packagesOf(run) ?? {}).map(([file, own]) => ({ ...own, file }));
  const fixedIds = new Set(run.history.newlyDetected);
  const mutants = mutantsOf(run);
  const fixed = mutants.filter(({ id }) => fixedIds.has(id));
  const unjudged = mutants.filter(({ status }) => status === 'RuntimeError');
  const scores = (kind: string, parts: typeof packages): string[] =>
    folded(`${kind}s, weakest first`, weakestFirst(parts), limit, (it) => scoreTable(kind, it));
  return [
    ...folded(plural(proposals.length, 'proposed test'), proposals, limit, (shown) =>
      [CAVEAT, ...shown.flatMap(proposalBlock)].join('\n\n'),
    ),
    ...folded(plural(fixed.length, 'fixed survivor'), fixed, limit, mutantList('operator')),
    ...folded('Not judged', unjudged, limit, mutantList('statusReason')),
    ...scores('Package', packages),
    ...scores('Module', run.files),
  ];
}

function findingsPart(findings: Finding[], blocks: string[]): string[] {
  if (findings.length === 0) return [];
  const later = blocks.slice(SHOWN.openFindings);
  const leftOut = findings.slice(blocks.length);
  return [
    `### ${findingsTally(findings)}`,
    ...blocks.slice(0, SHOWN.openFindings),
    ...folded(plural(later.length, 'more finding'), later, Infinity, (all) => all.join('\n\n')),
    ...(leftOut.length > 0
      ? [`Not shown here: ${severityTally(leftOut)}. The HTML report has them all.`]
      : []),
  ];
}

export function toMarkdown(
  run: ReportedRun,
  { maxBytes = COMMENT_BYTES, prefix = '', proposals = [] }: MarkdownOptions = {},
): string {
  const othersOf = mutantLister(run);
  const findings = newFirst(run);
  const blocks = findings
    .slice(0, SHOWN.findings)
    .map((finding) =>
      findingBlock(finding, othersOf(finding, finding.status === 'Survived' ? SHOWN.mutants : 0)),
    );
  const head = headOf(run, prefix);
  let rows = SHOWN.rows;
  while (rows > 0 && Buffer.byteLength(tailOf(run, proposals, rows).join()) > maxBytes / 4)
    rows >>= 1;
  const tail = tailOf(run, proposals, rows);
  // Whole findings are dropped, since a cut could leave a code block open.
  for (; ; blocks.pop()) {
    const text = `${[...head, ...findingsPart(findings, blocks), ...tail].join('\n\n')}\n`;
    if (blocks.length === 0 || Buffer.byteLength(text) <= maxBytes) return text;
  }
}
