// A review in Markdown, which also reads well in a terminal.
import { plural } from '../../model/spelling.ts';
import { inert } from '../../report/inert.ts';
import { codeBlock } from '../../report/markdown-text.ts';
import { isFailure, STEPS, type Review, type ReviewFinding, type StepName } from './model.ts';
import { listOf } from './questions.ts';

/** For each writer: how many findings get their code and advice, and how many more get a line. */
const SHORT = { detailed: 3, listed: 5 };
const MAX_REQUIREMENT_LINES = 15;

const TITLES: Record<StepName, string> = {
  alignment: 'Requirement alignment',
  flakiness: 'Flaky tests',
  failures: 'Failing tests',
  cheating: 'Cheating',
  mutation: 'Mutation score',
  quality: 'Test quality',
};
const PARTS = { tests: 'For whoever writes the tests', code: 'For whoever writes the code' };

function tableOf(outcomes: string[]): string {
  const head = ['Run', ...outcomes.map((_, run) => run + 1)];
  const rows = [head, head.map(() => '---'), ['Outcome', ...outcomes]];
  return rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

const quoted = (text: string): string =>
  text
    .split('\n')
    .map((line) => `> ${inert(line)}`.trimEnd())
    .join('\n');

function headlineOf(finding: ReviewFinding): string {
  const { file, line, pattern, severity, suppressed, question, critical } = finding;
  const weight = suppressed ? 'suppressed' : question ? 'question' : critical ? 'P0' : severity;
  return `**${inert(`${file}${line ? `:${line}` : ''} ${pattern} (${weight})`)}**`;
}

function lineFor(finding: ReviewFinding): string {
  const { suppressed, reason, inputs = [] } = finding;
  const cases = inputs.length > 0 ? ` Cases to add: ${listOf(inputs)}.` : '';
  return `- ${headlineOf(finding)}: ${inert(suppressed ?? reason + cases)}`;
}

function describe(finding: ReviewFinding): string {
  const { step, pattern, code, reason, suggestion, outcomes, suppressed } = finding;
  if (suppressed) return lineFor(finding);
  const isStatement = /^(?:uncovered-statement|untested-limit)$/.test(pattern);
  return [
    `${headlineOf(finding)}\n${inert([reason, suggestion ?? []].flat().join(' '))}`,
    ...(outcomes ? [tableOf(outcomes)] : []),
    ...(code
      ? [
          isStatement
            ? quoted(code)
            : codeBlock(step === 'mutation' ? 'diff' : '', code.split('\n')),
        ]
      : []),
  ].join('\n\n');
}

/** Failures by step, but a second one at the same place or of the same sort waits its turn. */
function inOrder(findings: ReviewFinding[]): ReviewFinding[] {
  const rankOf = (finding: ReviewFinding): number =>
    isFailure(finding) ? 0 : finding.critical ? 1 : finding.question ? 2 : 3;
  const seen = new Map<string, number>();
  const count = (key: string): number => seen.set(key, (seen.get(key) ?? -1) + 1).get(key)!;
  return findings
    .map((finding) => ({
      finding,
      turn: finding.critical
        ? 0
        : count(`${finding.file}:${finding.line}`) + Math.floor(count(finding.step) / 2),
    }))
    .toSorted(
      (a, b) =>
        rankOf(a.finding) - rankOf(b.finding) ||
        a.turn - b.turn ||
        STEPS.indexOf(a.finding.step) - STEPS.indexOf(b.finding.step),
    )
    .map(({ finding }) => finding);
}

function partFor(audience: keyof typeof PARTS, review: Review, isFull: boolean): string[] {
  const own = inOrder(review.findings.filter((finding) => finding.audience === audience));
  if (own.length === 0) return [];
  // A loop cannot end while a question is open, so none is cut short.
  const first = own.filter(
    (finding, index) =>
      isFull ||
      (isFailure(finding) && (index < SHORT.detailed || finding.pattern === 'open-question')),
  );
  const others = own.filter((finding) => !first.includes(finding));
  const listed = others.filter(({ critical }, index) => index < SHORT.listed || critical);
  const unlisted = others.length - listed.length;
  const score = review.steps.find(({ name, status }) => name === 'mutation' && status === 'failed');
  return [
    `## ${PARTS[audience]}`,
    ...(score && audience === 'tests' ? [`${TITLES.mutation}: ${score.summary}.`] : []),
    ...(first.length > 0 && !isFull ? ['### Do first'] : []),
    ...first.map(describe),
    ...(first.length > 0 && listed.length > 0 ? ['### Then'] : []),
    ...(listed.length > 0 ? [listed.map(lineFor).join('\n')] : []),
    ...(unlisted > 0 ? [`… and ${plural(unlisted, 'more finding')}, which \`--json\` lists.`] : []),
  ];
}

function requirementOf({ requirement }: Review, isFull: boolean): string[] {
  if (!requirement) return [];
  const lines = requirement.text.split('\n');
  const shown = isFull ? lines : lines.slice(0, MAX_REQUIREMENT_LINES);
  const text = [...shown, ...(shown.length < lines.length ? ['…'] : [])].join('\n');
  return [`## The requirement (${inert(requirement.file)})`, quoted(text)];
}

/** Each part holds only its own reader's findings, so either can be handed on by itself. */
export function feedbackOf(
  review: Review,
  { quotesRequirement = false, isFull = false } = {},
): string[] {
  const { verdict, warnings } = review;
  const audiences =
    verdict === 'WEAK_CODE' ? (['code', 'tests'] as const) : (['tests', 'code'] as const);
  return [
    `VERDICT: ${verdict}`,
    ...audiences.flatMap((audience) => partFor(audience, review, isFull)),
    ...(warnings.length > 0 ? ['## Warnings', ...warnings.map(inert)] : []),
    ...(quotesRequirement ? requirementOf(review, isFull) : []),
  ];
}

export function stepLinesOf({ steps }: Review): string[] {
  const width = Math.max(...Object.values(TITLES).map(({ length }) => length));
  return steps.map(
    ({ name, status, summary }) => `${TITLES[name].padEnd(width)}  ${status.padEnd(7)}  ${summary}`,
  );
}
