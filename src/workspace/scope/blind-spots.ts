// Code that a run was asked to judge and cannot, so that a gate on it would pass for no reason.
import type { Settings } from '../../config/options.ts';
import type { RunPlan } from '../../model/reporter.ts';
import type { JudgedRun } from '../../model/result.ts';
import { MAX_FILE_LENGTH } from '../../mutate/instrument.ts';
import { parsePattern } from './files.ts';

export function blindSpotsOf(
  { root, impact, files }: JudgedRun,
  { sources }: RunPlan,
  { mutate, operators }: Settings,
): string[] {
  const pastTheEnd = mutate.flatMap((given) => {
    const { name, range } = parsePattern(root, given);
    const lines = sources
      .find(({ file }) => file === name)
      ?.source.trimEnd()
      .split('\n').length;
    return range && lines && range[0] > lines
      ? `--mutate "${given}" starts after line ${lines}, the file's last.`
      : [];
  });
  const tooLong = sources
    .filter(({ file, source }) => source.length > MAX_FILE_LENGTH && impact?.changed.includes(file))
    .map(
      ({ file }) =>
        `${file} has changed, but is too long to mutate. Leave it out with --mutate '!${file}'.`,
    );
  // A change may well hold no mutant, but a choice of operators or lines that has none is a mistake.
  const isNarrowed = operators.join() !== 'all' || mutate.length > 0;
  const isEmpty = !impact && isNarrowed && files.every(({ mutants }) => mutants.length === 0);
  const choice = operators.join() === 'all' ? `--mutate "${mutate}"` : `--operators "${operators}"`;
  return [
    ...pastTheEnd,
    ...tooLong,
    ...(isEmpty && pastTheEnd.length === 0 ? [`${choice} matches no mutant.`] : []),
  ];
}
