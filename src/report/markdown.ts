// The summary for a pull request comment, a step summary or `summary.md`.
import { CAVEAT, type Proposal } from '../store/suggestions.ts';
import { severityTally, type Finding } from '../model/finding.ts';
import type { JudgedMutant, Summary } from '../model/result.ts';
import { percent, plural } from '../model/spelling.ts';
import { packagesOf } from '../model/summary.ts';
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
  type ReportedRun,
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

const andMore = (count: number): string => (count > 0 ? `\n\nAnd ${count} more.` : '');

function mutantList(
  title: string,
  mutants: JudgedMutant[],
  about: (mutant: JudgedMutant) => string,
  limit: number,
): string[] {
  if (mutants.length === 0) return [];
  const items = mutants
    .slice(0, limit)
    .map(
      (mutant) =>
        `- ${code(`${mutant.file}:${mutant.location.start.line}`)} ${code(about(mutant))}`,
    );
  return [details(title, items.join('\n') + andMore(mutants.length - items.length))];
}

function scoreTable(kind: string, parts: (Summary & { file: string })[], limit: number): string[] {
  const judged = parts
    .filter(({ score }) => score !== null)
    .toSorted((a, b) => (a.score ?? 0) - (b.score ?? 0));
  if (judged.length === 0) return [];
  const rows = judged
    .slice(0, limit)
    .map(({ file, score, counts, coverage }) => [
      codeInCell(file),
      percent(score),
      counts.Survived,
      counts.NoCoverage,
      percent(shareOf(coverage.statements)),
    ]);
  const table = [
    [kind, 'Score', 'Survived', 'No coverage', 'Statements'],
    [':--', '--:', '--:', '--:', '--:'],
    ...rows,
  ].map((cells) => `| ${cells.join(' | ')} |`);
  return [
    details(`${kind}s, weakest first`, table.join('\n') + andMore(judged.length - rows.length)),
  ];
}

function proposalList(proposals: Proposal[], limit: number): string[] {
  if (proposals.length === 0) return [];
  const blocks = proposals.slice(0, limit).flatMap((proposal) => {
    const { file, test, kills } = proposal;
    const places = new Set(kills.map((kill) => code(`${kill.file}:${kill.line}`)));
    return [
      `For ${code(file)}. It kills ${plural(kills.length, 'mutant')} at ${[...places].join(', ')}.`,
      codeBlock(/\.[cm]?tsx?$/.test(file) ? 'ts' : 'js', test.split(/\r?\n/)),
      `<sub>${code(acceptCommandOf(proposal))}</sub>`,
    ];
  });
  const body = [CAVEAT, ...blocks].join('\n\n') + andMore(proposals.length - limit);
  return [details(plural(proposals.length, 'proposed test'), body)];
}

function tailOf(run: ReportedRun, proposals: Proposal[], limit: number): string[] {
  const { files, history } = run;
  const packages = Object.entries(packagesOf(run) ?? {}).map(([file, own]) => ({ ...own, file }));
  const mutants = files.flatMap((file) => file.mutants);
  const fixedIds = new Set(history.newlyDetected);
  const fixed = mutants.filter(({ id }) => fixedIds.has(id));
  const unjudged = mutants.filter(({ status }) => status === 'RuntimeError');
  return [
    ...proposalList(proposals, limit),
    ...mutantList(plural(fixed.length, 'fixed survivor'), fixed, ({ operator }) => operator, limit),
    ...mutantList('Not judged', unjudged, ({ statusReason }) => statusReason ?? '', limit),
    ...scoreTable('Package', packages, limit),
    ...scoreTable('Module', files, limit),
  ];
}

function findingsPart(findings: Finding[], blocks: string[]): string[] {
  if (findings.length === 0) return [];
  const folded = blocks.slice(SHOWN.openFindings);
  const leftOut = findings.slice(blocks.length);
  return [
    `### ${findingsTally(findings)}`,
    ...blocks.slice(0, SHOWN.openFindings),
    ...(folded.length > 0
      ? [details(plural(folded.length, 'more finding'), folded.join('\n\n'))]
      : []),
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
