// Figures and sentences that several formats share.
import { quote } from './findings/quote.ts';
import type { Finding } from '../model/finding.ts';
import type { Ratio, RunResult, Test } from '../model/result.ts';
import { percent, plural } from '../model/spelling.ts';
import type { GatedRun } from '../verdict/gate.ts';
import { inert } from './inert.ts';

/** The part of a result that `mutation.json` keeps, from which any summary can be made. */
export type ReportedRun = GatedRun &
  Pick<RunResult, 'score' | 'coverage' | 'files' | 'tests' | 'history' | 'impact' | 'spotChecks'>;

export const shareOf = ({ covered, total }: Ratio): number | null =>
  total === 0 ? null : (100 * covered) / total;

export const acceptCommandOf = ({ id }: { id: string }): string => `npx flipmut accept ${id}`;

export const scoreLabel = ({ counts }: ReportedRun): string =>
  counts.Pending > 0 ? 'Partial score' : 'Score';

export function detectedOf({ counts }: ReportedRun): string {
  const detected = counts.Killed + counts.Timeout;
  const judged = detected + counts.Survived + counts.NoCoverage;
  return `${detected.toLocaleString('en-US')} of ${plural(judged, 'mutant')} detected`;
}

export const coverageSentence = ({ coverage }: ReportedRun): string =>
  `Coverage: ${percent(shareOf(coverage.statements))} of statements, ${percent(shareOf(coverage.functions))} of functions.`;

/** Such as "+1.5 points". Undefined when there is nothing to compare with. */
export function scoreChangeOf({
  score,
  history: { previousScore },
}: ReportedRun): string | undefined {
  if (score === null || previousScore === null) return undefined;
  const points = Math.abs(score - previousScore).toFixed(1);
  return points === '0.0' ? 'unchanged' : `${score > previousScore ? '+' : '−'}${points} points`;
}

/** Sentences on the mutants that the score leaves out. */
export function caveatsOf({ counts, interrupted }: ReportedRun): string[] {
  const pending = `${plural(counts.Pending, 'mutant')} not judged.`;
  return [
    ...(interrupted ? [`Interrupted, with ${pending}`] : counts.Pending > 0 ? [pending] : []),
    ...(counts.RuntimeError > 0
      ? [`${plural(counts.RuntimeError, 'mutant')} could not be judged.`]
      : []),
  ];
}

/** Returns a predicate: whether a finding has a mutant that was not undetected before. */
export function isNewIn({ history }: ReportedRun): (finding: Finding) => boolean {
  const ids = new Set(history.newlyUndetected);
  return ({ mutants }) => mutants.some((id) => ids.has(id));
}

/** The reason for a P0, with code between backticks. */
export function securitySentence({ security }: Finding): string | undefined {
  if (!security) return undefined;
  return `Security code${security.kind === 'marked' ? '' : ` (${security.kind})`}: ${security.evidence}.`;
}

export const titleOf = ({ severity, status, functionName }: Finding): string =>
  `${severity} ${status === 'Survived' ? 'Survived' : 'No coverage'}${functionName && ` in ${functionName}`}`;

export const diffLinesOf = ({ removed, added }: Finding['diff']): string[] => [
  ...removed.map((line) => `- ${inert(line)}`),
  ...added.map((line) => `+ ${inert(line)}`),
];

/** Renders a sentence that has code between backticks. */
export const renderSentence = (
  sentence: string,
  prose: (text: string) => string,
  code: (text: string) => string,
): string =>
  sentence
    .split('`')
    .map((part, index) => (index % 2 === 0 ? prose(part) : code(part)))
    .join('');

/** Names the first few of the tests that run a finding's code, and counts the others. */
/** Plain runs do not tell single tests apart, so there a file stands as one. */
export const isWholeFile = ({ file, name }: Test): boolean => name.endsWith(file);

export class TestNames {
  readonly #tests: Map<string, Test>;

  constructor(tests: Test[]) {
    this.#tests = new Map(tests.map((test) => [test.id, test]));
  }

  first(ids: string[], limit: number): { names: string[]; more: number } {
    const tests = ids.slice(0, limit).flatMap((id) => this.#tests.get(id) ?? []);
    const names = tests.map((test) =>
      inert(isWholeFile(test) ? test.name : `${test.file} > ${test.name}`),
    );
    return { names, more: ids.length - names.length };
  }

  sentence(ids: string[], limit: number, wrap: (name: string) => string): string | undefined {
    const { names, more } = this.first(ids, limit);
    if (names.length === 0) return undefined;
    return `Ran in ${names.map(wrap).join('; ')}${more > 0 ? `; and ${more} more` : ''}`;
  }
}

/** A finding on one line, for services that may read it as Markdown: all of the user's text is quoted. */
export function oneLineOf(finding: Finding): string {
  const { status, diff, message } = finding;
  const change = `Still passes with ${quote(diff.added.join(' '))}.`;
  const parts = [message, status === 'Survived' && change, securitySentence(finding)];
  return inert(parts.filter(Boolean).join(' '));
}
