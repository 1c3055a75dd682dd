// A review in Markdown, which also reads well in a terminal.
import { plural } from '../../model/spelling.ts';
import { inert } from '../../report/inert.ts';
import { codeBlock } from '../../report/markdown-text.ts';
import { isFailure, type Review, type ReviewFinding, type StepName } from './model.ts';

const MAX_LISTED = 25;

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

export const headlineOf = ({ file, line, pattern, severity, suppressed }: ReviewFinding): string =>
  inert(`${file}${line ? `:${line}` : ''} ${pattern} (${suppressed ? 'suppressed' : severity})`);

function describe(finding: ReviewFinding): string[] {
  const { step, pattern, code, reason, suggestion, outcomes, suppressed } = finding;
  const heading = `**${headlineOf(finding)}**`;
  if (suppressed) return [`${heading}: ${inert(suppressed)}`];
  const language = step === 'mutation' ? 'diff' : '';
  return [
    `${heading}\n${inert(reason)}`,
    ...(outcomes ? [tableOf(outcomes)] : []),
    ...(code
      ? [pattern === 'uncovered-statement' ? quoted(code) : codeBlock(language, code.split('\n'))]
      : []),
    ...(suggestion ? [inert(suggestion)] : []),
  ];
}

function partFor(audience: keyof typeof PARTS, { steps, findings }: Review): string[] {
  const sections = steps.flatMap(({ name, summary }) => {
    const own = findings
      .filter((finding) => finding.audience === audience && finding.step === name)
      .toSorted((a, b) => Number(isFailure(b)) - Number(isFailure(a)));
    if (own.length === 0) return [];
    const unlisted = own.length - MAX_LISTED;
    return [
      `### ${TITLES[name]}${name === 'mutation' ? `: ${summary}` : ''}`,
      ...own.slice(0, MAX_LISTED).flatMap(describe),
      ...(unlisted > 0
        ? [`… and ${plural(unlisted, 'more finding')}, which \`--json\` lists.`]
        : []),
    ];
  });
  return sections.length > 0 ? [`## ${PARTS[audience]}`, ...sections] : [];
}

/** Each part holds only its own reader's findings, so either can be handed on by itself. */
export function feedbackOf(review: Review, quotesRequirement: boolean): string[] {
  const { requirement, warnings } = review;
  return [
    ...(requirement && quotesRequirement
      ? [`## The requirement (${inert(requirement.file)})`, quoted(requirement.text)]
      : []),
    ...(warnings.length > 0 ? ['## Warnings', ...warnings.map(inert)] : []),
    ...partFor('tests', review),
    ...partFor('code', review),
  ];
}

export function stepLinesOf({ steps }: Review): string[] {
  const width = Math.max(...Object.values(TITLES).map(({ length }) => length));
  return steps.map(
    ({ name, status, summary }) => `${TITLES[name].padEnd(width)}  ${status.padEnd(7)}  ${summary}`,
  );
}
