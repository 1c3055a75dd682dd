// Figures and sentences that several formats share.
import { quote } from './findings/quote.ts';
import { Lines } from '../analysis/text.ts';
import { memoized } from '../model/memoized.ts';
import { severityTally, type Finding } from '../model/finding.ts';
import type { Ratio, ReportedRun } from '../model/result.ts';
import { percent, plural } from '../model/spelling.ts';
import { mutantsOf } from '../model/summary.ts';
import { scoreOf } from '../model/verdict.ts';
import { inert } from './inert.ts';

export const shareOf = ({ covered, total }: Ratio): number | null =>
  total === 0 ? null : (100 * covered) / total;

export const acceptCommandOf = ({ id }: { id: string }): string => `npx flipmut accept ${id}`;

type Counted = Pick<ReportedRun, 'counts' | 'overall'>;

export const judgedIn = ({ counts }: Counted): number =>
  counts.Killed + counts.Timeout + counts.Survived + counts.NoCoverage;

/** Whether earlier runs have nothing to add to this one. */
export const coversAll = (run: Counted): boolean =>
  !run.overall ||
  (run.overall.judged === judgedIn(run) &&
    run.overall.undetected === run.counts.Survived + run.counts.NoCoverage);

export const scoreLabel = ({ counts }: ReportedRun): string =>
  counts.Pending > 0 ? 'Partial score' : 'Score';

export function detectedOf(run: ReportedRun): string {
  const { counts, unfinished } = run;
  const detected = (counts.Killed + counts.Timeout).toLocaleString('en-US');
  const found = `${detected} of ${plural(judgedIn(run), 'mutant')} detected`;
  return unfinished && percent(run.score) !== percent(scoreOf(counts))
    ? `an estimate: ${found} so far, but misses are found first`
    : found;
}

export const whyNoScore = (run: ReportedRun): string =>
  judgedIn(run) > 0
    ? 'Partial score: none yet, as no mutant has been run.'
    : 'No mutant was judged.';

export const coverageSentence = ({ coverage }: ReportedRun): string =>
  `Coverage: ${percent(shareOf(coverage.statements))} of statements, ${percent(shareOf(coverage.functions))} of functions.`;

/** The difference of two scores as they are printed, as in "+1.5 points". */
function pointsBetween(before: number | null, after: number | null): string | undefined {
  if (before === null || after === null) return undefined;
  const points = parseFloat(percent(after)) - parseFloat(percent(before));
  return points === 0
    ? 'unchanged'
    : `${points > 0 ? '+' : '−'}${Math.abs(points).toFixed(1)} points`;
}

/** The trend's last step. A run of part of the project gets none, as it is not in the chart. */
export const scoreChangeOf = (run: ReportedRun): string | undefined =>
  coversAll(run) && !run.unfinished
    ? pointsBetween((run.overall ?? run.history).previousScore, run.score)
    : undefined;

/** For a run that has judged only a part of what is remembered. */
export function overallSentence(run: ReportedRun): string | undefined {
  if (coversAll(run) || run.unfinished || !run.overall?.judged) return undefined;
  const { score, previousScore, judged } = run.overall;
  const change = pointsBetween(previousScore, score);
  return `With earlier runs: ${percent(score)} of ${plural(judged, 'mutant')}${change ? ` (${change})` : ''}.`;
}

/** Sentences on the mutants that the score leaves out. */
export function caveatsOf({ counts, interrupted, unfinished = 0 }: ReportedRun): string[] {
  const { Pending: pending, RuntimeError: errors, CompileError: rejected } = counts;
  const isCutShort = interrupted || unfinished > 0;
  return [
    isCutShort &&
      `${interrupted ? 'Interrupted, with ' : ''}${plural(unfinished, 'mutant')} not judged.`,
    // After a short run, a second count of unjudged mutants would only mislead.
    !isCutShort && pending > 0 && `${plural(pending, 'other mutant')} left out.`,
    errors > 0 && `${plural(errors, 'mutant')} could not be judged.`,
    rejected > 0 && `${plural(rejected, 'mutant')} that TypeScript rejects left out of the score.`,
  ].filter((sentence) => sentence !== false);
}

/** How many mutants are new and how many fixed. Undefined when there is nothing to compare with. */
export function newsOf(run: ReportedRun): { fresh: number; fixed: number } | undefined {
  const { history, novelty } = run;
  const flagged = mutantsOf(run).filter((mutant) => mutant.new).length;
  const fresh = novelty ? flagged : flagged || history.newlyUndetected.length;
  const fixed = novelty?.killed ?? history.newlyDetected.length;
  return novelty || history.previousScore !== null || fresh + fixed > 0
    ? { fresh, fixed }
    : undefined;
}

/** Sentences on the two committed lists. Code stands between backticks. */
export function listSentences({ novelty, wontFix = [] }: ReportedRun): string[] {
  const killed = novelty?.killed ?? 0;
  return [
    killed > 0 && `${plural(killed, 'known mutant')} now killed: run \`flipmut known --prune\`.`,
    wontFix.length > 0 &&
      `${plural(wontFix.length, 'finding')} accepted as debt: see \`flipmut findings --wont-fix\`.`,
  ].filter((sentence) => sentence !== false);
}

/** Counts findings, as in "1 new finding (1 P1), and 4 older (4 P2)". */
export function findingsTally(findings: Finding[]): string {
  const [fresh, old] = [findings.filter((each) => each.new), findings.filter((each) => !each.new)];
  const all = `${plural(findings.length, 'finding')}: ${severityTally(findings)}`;
  if (fresh.length === 0)
    return findings.some((each) => each.new === false) ? `${all}; none is new` : all;
  const rest = `, and ${old.length.toLocaleString('en-US')} older (${severityTally(old)})`;
  return `${plural(fresh.length, 'new finding')} (${severityTally(fresh)})${old.length > 0 ? rest : ''}`;
}

export const labelsOf = (finding: Finding): string[] => [
  ...(finding.new ? ['new'] : []),
  ...(finding.outOfDate ? ['out of date'] : []),
];

const ADVICE = {
  input: 'Add a case: no test has an input that makes a difference here.',
  assertion: 'Add an assertion: the value or effect differs in the tests, and no assertion looks.',
};

/** What a finding says: the gap, why it is P0, and what a test needs. Code stands between backticks. */
export function explanationOf({ message, security, status, needs, wontFix }: Finding): string[] {
  const kind = security?.kind === 'marked' ? '' : ` (${security?.kind})`;
  return [
    message,
    security && `Security code${kind}: ${security.evidence}.`,
    // For unreached code, the message says what is needed.
    status === 'Survived' && needs && ADVICE[needs],
    wontFix && `Won't fix: ${wontFix}`,
  ].flatMap((text) => (text ? inert(text) : []));
}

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

export function extendSentence({ extend }: Finding, wrap = (name: string) => name): string {
  if (!extend) return 'Write a new test file';
  const { file, name } = extend;
  return name === undefined
    ? `Add a test to ${wrap(inert(file))}`
    : `Extend ${wrap(inert(`${file} > ${name}`))}`;
}

/** Returns a function that lists a finding's mutants but the first, whose diff stands for it. */
export function mutantLister({ files }: Pick<ReportedRun, 'files'>) {
  const byId = new Map(
    files.flatMap(({ source, mutants }) =>
      mutants.map((mutant) => [mutant.id, { mutant, source }]),
    ),
  );
  const linesOf = memoized((source: string) => new Lines(source));
  const describe = (id: string): string | [] => {
    const found = byId.get(id);
    if (!found) return [];
    const [{ location, replacement }, lines] = [found.mutant, linesOf(found.source)];
    const original = found.source.slice(
      lines.offsetAt(location.start),
      lines.offsetAt(location.end),
    );
    return inert(
      `Also line ${location.start.line}: ${quote(original)} → ${quote(replacement)} [${id}]`,
    );
  };
  return ({ mutants: [, ...ids] }: Finding, limit: number): string[] => [
    ...ids.slice(0, limit).flatMap(describe),
    ...(ids.length > limit ? [`… and ${plural(ids.length - limit, 'more mutant')}`] : []),
  ];
}

/** A finding on one line, for services that may read it as Markdown: all of the user's text is quoted. */
export function oneLineOf(finding: Finding): string {
  const [message, ...rest] = explanationOf(finding);
  const change = inert(`Still passes with ${quote(finding.diff.added.join(' '))}.`);
  return [message, ...(finding.status === 'Survived' ? [change] : []), ...rest].join(' ');
}
