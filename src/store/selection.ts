import { digestOf } from '../analysis/digest.ts';
import type { Invocation } from '../model/result.ts';

/** Runner arguments that leave no test out. Any other argument counts as narrowing the run. */
const CHOOSES_NO_TESTS =
  /(?<=^| )(?:-i|--(?:no-)?(?:ci|run|silent|verbose|colors?|cache|coverage|runInBand|forceExit|passWithNoTests)(?:=\S+)?|(?:-w|--(?:maxWorkers|reporters?|testTimeout))[= ]\S+)(?= |$)/g;

/** Names the part of the suite that a run was narrowed to. Undefined for the whole suite. */
export function selectionOf({
  filters,
  runnerArgs,
  chosenTests = [],
}: Invocation): string | undefined {
  const words = [...filters, runnerArgs.join(' ').replace(CHOOSES_NO_TESTS, ''), ...chosenTests];
  const text = words.join(' ').trim().replace(/ +/g, ' ');
  return text ? digestOf(text) : undefined;
}
