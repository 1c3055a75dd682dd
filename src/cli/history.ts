import { findRoot } from '../config/project.ts';
import { overviewOf, type Overview } from '../store/overview.ts';
import { StoreFile } from '../store/store.ts';
import { hardToKill as searchedInVain } from '../store/suggestions.ts';
import { colors, inert, table } from '../report/terminal.ts';
import { percent } from '../model/spelling.ts';
import { json, printJson, type Command } from './command.ts';

const SHOWN = 10;

const timeOf = (at: string): string => at.slice(0, 16).replace('T', ' ');

function printTable(header: string[], rows: string[][]): void {
  if (rows.length === 0) return;
  const [top, ...lines] = table([header, ...rows.slice(0, SHOWN)]);
  const more =
    rows.length > SHOWN ? [`… and ${rows.length - SHOWN} more; --json lists them all.`] : [];
  console.log([colors.dim(top), ...lines, ...more, ''].join('\n'));
}

const nameOf = ({ id, file, line, operator }: Overview['survivors'][number]): string =>
  inert(`${id} ${file}:${line} ${operator}`);

export const command: Command = {
  flags: { json },
  async run({ flags }) {
    const root = findRoot(process.cwd());
    const storeFile = new StoreFile(root);
    const overview = overviewOf(storeFile.read(), searchedInVain(root));
    for (const warning of storeFile.warnings) console.error(`Warning: ${warning}`);
    const { trend, modules, survivors, hardToKill } = overview;
    if (flags['json']) printJson(overview);
    else if (modules.length === 0) console.log('No run is remembered yet. Run flipmut first.');
    else {
      printTable(
        ['Trend (UTC)', 'Score'],
        trend.toReversed().map(({ at, score }) => [timeOf(at), percent(score)]),
      );
      printTable(
        ['Weakest modules', 'Score', 'Before', 'Undetected'],
        modules.map((module) => [
          inert(module.file),
          percent(module.score),
          percent(module.trend.at(-2)?.score ?? null),
          `${module.undetected}`,
        ]),
      );
      printTable(
        ['Longest survivors', 'Since (UTC)'],
        survivors.map((mutant) => [nameOf(mutant), timeOf(mutant.since)]),
      );
      printTable(
        ['Hard to kill', 'Tests that run it', 'Inputs tried'],
        hardToKill.map((mutant) => [
          nameOf(mutant),
          `${mutant.tests}`,
          `${mutant.inputsTried || '-'}`,
        ]),
      );
    }
    return 0;
  },
};
