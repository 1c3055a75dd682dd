import { SECTIONS } from '../config/options.ts';
import { flagsOf, hasEffect, type Flags } from './arguments.ts';

/** Each command's arguments and its job. A command's code is in the file of the same name. */
export const COMMANDS: Record<string, [words: string, job: string]> = {
  run: ['[test filters]', 'Mutation testing; the default. Arguments after -- go to the runner'],
  init: ['', 'Set up "vitest --mutate" or "FLIPMUT=1 jest"'],
  list: ['[globs]', 'List the mutants without running tests'],
  findings: ['[FILE[:LINE]]', 'List the findings of all runs so far, without running tests'],
  show: ['ID|FILE:LINE', 'Show a mutant with its verdict and tests'],
  report: ['', 'Write the reports again, from all runs so far'],
  known: ['[test filters]', "Record today's survivors, so that --only-new passes them"],
  history: ['', 'The trend, the weakest modules and the longest survivors'],
  mark: ['IDs', 'Mark survivors as equivalent, or as accepted debt'],
  merge: ['FILES', 'Join the reports of shards'],
  comment: ['', 'Post the last report on the GitHub pull request'],
  verify: ['[IDs]', 'Check the last report against plain runs of the suite'],
  tests: ['[test filters]', 'The tests that kill nothing, or only what others kill'],
  serve: ['stdio|socket', 'Serve an editor, by the mutation server protocol'],
  review: ['[test filters]', 'One verdict on tests and code'],
  suggest: ['[test filters]', 'Propose tests that are proven to kill survivors'],
  accept: ['[IDs]', 'Add proposed tests, asking about each'],
};

const row = (left: string, right: string): string => `  ${left.padEnd(31)} ${right}`;

/** The options that have an effect on a command. The help of `run` also lists the other commands. */
export function helpOf(command: string, own: Flags): string {
  const section = (title: string, flags: Flags): string[] => {
    const rows = Object.entries(flags)
      .filter(([name, flag]) => hasEffect(flag, command) && (flags === own || !(name in own)))
      .map(([name, { label = `--${name}`, short, placeholder, help }]) =>
        row(`${short ? `-${short}, ` : ''}${label} ${placeholder}`, help),
      );
    return rows.length > 0 ? ['', title, ...rows] : [];
  };
  return [
    'Mutation testing for Vitest and Jest: would your tests notice if the code were wrong?',
    '\nUsage',
    ...Object.entries(COMMANDS)
      .filter(([name]) => command === 'run' || name === command)
      .map(([name, [words, job]]) => row(`flipmut ${name} ${words}`, job)),
    ...(command === 'run' ? [row('flipmut COMMAND --help', "That command's options")] : []),
    ...section('Only on the command line', own),
    ...Object.entries(SECTIONS).flatMap(([title, options]) => section(title, flagsOf(options))),
    '\nExit codes: 0 passed, 1 a failed gate or a mismatch, 2 bad options or set-up,',
    '3 tests fail or are flaky without a mutant, 4 internal error.',
  ].join('\n');
}
