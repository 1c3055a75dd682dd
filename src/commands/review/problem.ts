// Turns what a check points at into a finding, and applies the comments that suppress it.
import type { Node } from '@babel/types';
import { ancestorsOf, lineOf, moduleOf, sourceOf } from '../../analysis/modules/module.ts';
import type { ReviewFinding } from './model.ts';

const MAX_CODE_LINES = 6;
const MAX_LINE_LENGTH = 160;
const SUPPRESSION = /^[\s*]*flipmut\s+review-ignore\b([^:]*)(?::([^]*))?$/i;

/** What a check reports about one node. */
export interface Problem extends Pick<
  ReviewFinding,
  'pattern' | 'severity' | 'reason' | 'question' | 'inputs'
> {
  node: Node;
  suggestion: string;
}

function excerptOf(node: Node): string {
  const indent = new RegExp(`^\\s{0,${node.loc!.start.column}}`);
  const lines = sourceOf(node).split(/\r?\n/);
  const depth = Math.min(...lines.slice(1).map((line) => line.search(/\S|$/) || Infinity));
  const shown = lines.slice(0, MAX_CODE_LINES).map((line, index) => {
    const text = index === 0 ? line : line.slice(Math.min(depth, indent.exec(line)![0].length));
    return text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH)}…` : text;
  });
  return [...shown, ...(lines.length > MAX_CODE_LINES ? ['…'] : [])].join('\n');
}

/** A comment counts on the first line of the code or of anything around it, or just above that. */
function suppressionOf({ node, pattern }: Problem): string | undefined {
  const { comments, source } = moduleOf(node);
  const starts = [node, ...ancestorsOf(node)].filter(({ type }) => type !== 'Program').map(lineOf);
  for (const { value, loc, start = 0 } of comments) {
    const [directive, names = '', reason = ''] = SUPPRESSION.exec(value) ?? [];
    if (!directive || (names.trim() && !names.split(/[\s,]+/).includes(pattern))) continue;
    const standsAlone = source.slice(start - loc!.start.column, start).trim() === '';
    if (starts.includes(standsAlone ? loc!.end.line + 1 : loc!.start.line)) return reason.trim();
  }
  return undefined;
}

type Step = 'alignment' | 'cheating' | 'quality';

export function findingOf(step: Step, problem: Problem): ReviewFinding {
  const { node, pattern, severity, reason, question, inputs } = problem;
  const suppressed = suppressionOf(problem);
  const lacksReason = ' The review-ignore comment here needs a reason after a colon to count.';
  return {
    step,
    audience: step === 'cheating' && moduleOf(node).isImplementation ? 'code' : 'tests',
    file: moduleOf(node).file,
    line: lineOf(node),
    code: excerptOf(node),
    pattern,
    severity,
    reason,
    suggestion: problem.suggestion + (suppressed === '' ? lacksReason : ''),
    ...(inputs && { inputs }),
    ...(question && { question }),
    ...(suppressed && { suppressed }),
  };
}

export const byPlace = (a: ReviewFinding, b: ReviewFinding): number =>
  a.file.localeCompare(b.file) || (a.line ?? 0) - (b.line ?? 0);

export const findingsOf = (step: Step, problems: Problem[]): ReviewFinding[] =>
  problems.map((problem) => findingOf(step, problem)).toSorted(byPlace);
