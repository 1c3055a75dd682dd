// Proposals and their mutants, for a terminal.
import { percent, plural } from '../../model/spelling.ts';
import { coloredDiff, colors, inert } from '../../report/terminal.ts';
import { CAVEAT, type Attempt, type MutantNote, type Proposal } from '../../store/suggestions.ts';
import { diffOf, objectionTo } from './accept.ts';
import type { Suggestions } from './suggest.ts';

const SHOWN = { proposals: 10, kills: 3, left: 8 };

const HEADINGS: Record<Attempt['outcome'], string> = {
  hard: 'Hard to kill, and not searched again until their file changes (or with --force)',
  skipped: 'Skipped',
  unfinished: 'Not finished; the next run goes on with them',
};

const indented = (lines: string[], margin = '  '): string[] =>
  lines.map((line) => line && margin + line);
const andMore = (count: number, noun: string): string[] =>
  count > 0 ? [colors.dim(`and ${plural(count, `more ${noun}`)}`)] : [];

const mutantLine = ({ severity, file, line, id }: MutantNote): string =>
  `${severity} ${inert(`${file}:${line}`)} ${colors.dim(inert(id))}`;

export const coloredPatch = (diff: string[]): string[] =>
  diff.map((line) => {
    const paint = /^(?:@@|--- |\+\+\+ )/.test(line)
      ? colors.dim
      : { '+': colors.green, '-': colors.red }[line.charAt(0)];
    return (paint ?? String)(inert(line));
  });

/** `diff` is a unified one, with the two lines that name its file. */
export function proposalLines(
  { id, file, kills, origin }: Proposal,
  diff: string[],
  maxKills = Infinity,
): string[] {
  const shown = kills.slice(0, maxKills);
  return [
    `${colors.bold(inert(id))} for ${colors.cyan(inert(file))}${origin === 'generator' ? ', from the generator' : ''}`,
    ...indented(coloredPatch(diff.slice(2))),
    `  Kills ${plural(kills.length, 'mutant')}:`,
    ...indented(
      [
        ...shown.flatMap((kill) => [mutantLine(kill), ...indented(coloredDiff(kill.diff))]),
        ...andMore(kills.length - shown.length, 'mutant'),
      ],
      '    ',
    ),
  ];
}

function leftLines(left: Attempt[], outcome: Attempt['outcome']): string[] {
  const own = left.filter((attempt) => attempt.outcome === outcome);
  const lines = own.slice(0, SHOWN.left).map((it) => `${mutantLine(it)} ${inert(it.reason)}`);
  if (own.length === 0) return [];
  return [
    `${HEADINGS[outcome]}: ${own.length}`,
    ...indented([...lines, ...andMore(own.length - lines.length, 'mutant')]),
  ];
}

export async function summaryOf(
  { undetected, killed, proposals, left, rejected, warnings }: Suggestions,
  root: string,
): Promise<string> {
  if (undetected === 0) return 'The tests detect every mutant, so there is nothing to suggest.';
  const shown = proposals.filter((it) => !objectionTo(it, root)).slice(0, SHOWN.proposals);
  const diffs = await Promise.all(shown.map((proposal) => diffOf(proposal, root)));
  const hidden = proposals.length - shown.length;
  const total = `${killed} of ${plural(undetected, 'undetected mutant')} (${percent((100 * killed) / undetected)})`;
  return [
    ...shown.map((proposal, position) =>
      proposalLines(proposal, diffs[position] ?? [], SHOWN.kills),
    ),
    hidden > 0 ? [`"flipmut accept --list" shows ${plural(hidden, 'more proposal')}.`] : [],
    ...(['hard', 'skipped', 'unfinished'] as const).map((outcome) => leftLines(left, outcome)),
    rejected > 0
      ? [`Left alone, since a proposal was rejected: ${plural(rejected, 'mutant')}`]
      : [],
    warnings.map((warning) => colors.yellow(`Warning: ${inert(warning)}`)),
    proposals.length === 0
      ? [`No test to propose for the ${plural(undetected, 'undetected mutant')}.`]
      : [
          colors.bold(`${plural(proposals.length, 'proposed test')} would kill ${total}.`),
          `${CAVEAT} Read each before you accept it.`,
          'Go through them with "flipmut accept", or take them all with "flipmut accept --all".',
        ],
  ]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}
