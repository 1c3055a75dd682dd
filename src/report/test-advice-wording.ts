// The advice on tests in the words that the terminal and the HTML report share.
import type { Test } from '../model/result.ts';
import { plural } from '../model/spelling.ts';
import { duration, inert, testTitle } from './terminal.ts';
import { tallyOf, type TestAdvice, type TestTally } from './test-advice.ts';

const SHARERS_SHOWN = 2;

export interface AdviceList {
  title: string;
  rows: { title: string; time: string; note: string }[];
}

const timeOf = (milliseconds?: number | null): string =>
  typeof milliseconds !== 'number' ? '' : milliseconds < 1 ? '<1 ms' : duration(milliseconds);

const sizeOf = ({ tests, milliseconds }: TestTally): string =>
  [plural(tests, 'test'), timeOf(milliseconds)].filter(Boolean).join(', ');

function listOf<Item extends Test>(
  title: string,
  tests: Item[],
  noteOn: (test: Item) => string,
): AdviceList {
  return {
    title: `${title} (${sizeOf(tallyOf(tests))})`,
    rows: tests.map((test) => ({
      title: testTitle(test),
      time: timeOf(test.milliseconds),
      note: noteOn(test),
    })),
  };
}

export function listsOf({ killNothing, redundant }: TestAdvice): AdviceList[] {
  return [
    listOf(
      'Kill nothing',
      killNothing.filter(({ removable }) => removable),
      ({ reaches }) => `Runs ${plural(reaches, 'mutant')} and notices none. Does it check enough?`,
    ),
    listOf('Kill only what other tests kill', redundant, ({ kills, sharedWith }) => {
      const names = sharedWith.slice(0, SHARERS_SHOWN).map(testTitle);
      if (sharedWith.length > SHARERS_SHOWN)
        names.push(`${sharedWith.length - SHARERS_SHOWN} more`);
      return `${plural(kills, 'kill')}, shared with ${names.join('; ') || 'the loading of a test file'}`;
    }),
    listOf(
      'Kill nothing, but are not called removable',
      killNothing.filter(({ removable }) => !removable),
      ({ keptBecause }) => `Stays, since ${keptBecause}.`,
    ),
  ].filter(({ rows }) => rows.length > 0);
}

export function conclusionOf({ all, removable, files }: TestAdvice): string {
  if (removable.tests === 0)
    return `Of ${plural(all.tests, 'test')}, none is shown to be removable.`;
  const where =
    files.length === 1 ? inert(files.join()) : `the ${plural(files.length, 'mutated file')}`;
  const time =
    removable.milliseconds === null
      ? ''
      : ` That would save ${timeOf(removable.milliseconds)} of ${timeOf(all.milliseconds)}.`;
  return `${removable.tests.toLocaleString('en-US')} of ${plural(all.tests, 'test')} could go together without losing a kill in ${where}.${time}`;
}
