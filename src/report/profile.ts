import type { Tally } from '../model/result.ts';
import type { Reporter } from '../model/reporter.ts';
import { colors, duration, inert, table, testTitle } from './terminal.ts';

const tallyRow = (name: string, { count, milliseconds }: Tally): string[] => [
  name,
  String(count),
  duration(milliseconds),
  count === 0 ? '-' : `${(milliseconds / count).toFixed(1)} ms`,
];

function printTable(header: string[], rows: string[][]): void {
  if (rows.length > 0) console.log(['', ...table(header, rows)].join('\n'));
}

export const profileReporter: Reporter = {
  onEnd({ profile }) {
    const phases = Object.entries(profile.phases).map(([name, time]) => [name, duration(time)]);
    const work = [
      tallyRow('start a worker', profile.workerStarts),
      tallyRow('baseline runs', profile.baseline),
      ...Object.entries(profile.tiers).map(([tier, tally]) => tallyRow(`${tier} runs`, tally)),
    ];
    const slowest = profile.slowestTests.map((test) => [
      testTitle(test).slice(0, 100),
      duration(test.milliseconds),
    ]);
    printTable(['Phase', 'Time'], phases);
    printTable(['In the workers', 'Count', 'Time', 'Each'], work);
    console.log(`Inside tests: ${Math.round(profile.testMilliseconds)} ms`);
    printTable(['Slowest tests', 'Time'], slowest);
    if (profile.freshFiles.length > 0) console.log(`\n${colors.dim('Files that need fresh runs')}`);
    for (const { file, reason } of profile.freshFiles) console.log(`${inert(file)}: ${reason}`);
  },
};
