import type { Tally } from '../model/result.ts';
import type { Reporter } from '../model/reporter.ts';
import { colors, duration, inert, table } from './terminal.ts';

const tallyRow = (name: string, { count, milliseconds }: Tally): string[] => [
  name,
  String(count),
  duration(milliseconds),
  count === 0 ? '-' : `${(milliseconds / count).toFixed(1)} ms`,
];

function printTable(rows: string[][]): void {
  if (rows.length === 1) return;
  const [header, ...lines] = table(rows);
  console.log(['', colors.dim(header), ...lines].join('\n'));
}

export const profileReporter: Reporter = {
  onEnd({ profile }) {
    printTable([
      ['Phase', 'Time'],
      ...Object.entries(profile.phases).map(([name, time]) => [name, duration(time)]),
    ]);
    printTable([
      ['In the workers', 'Count', 'Time', 'Each'],
      tallyRow('start a worker', profile.workerStarts),
      tallyRow('baseline runs', profile.baseline),
      ...Object.entries(profile.tiers).map(([tier, tally]) => tallyRow(`${tier} runs`, tally)),
    ]);
    console.log(`Inside tests: ${Math.round(profile.testMilliseconds)} ms`);
    printTable([
      ['Slowest tests', 'Time'],
      ...profile.slowestTests.map(({ file, name, milliseconds }) => [
        inert(`${file} > ${name}`).slice(0, 100),
        duration(milliseconds),
      ]),
    ]);
    if (profile.freshFiles.length > 0) console.log(`\n${colors.dim('Files that need fresh runs')}`);
    for (const { file, reason } of profile.freshFiles) console.log(`${inert(file)}: ${reason}`);
  },
};
