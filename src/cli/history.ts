import { findRoot } from '../config/project.ts';
import { overviewOf, type Overview } from '../store/overview.ts';
import { StoreFile } from '../store/store.ts';
import { hardToKill as searchedInVain } from '../store/suggestions.ts';
import { inert, table, warn } from '../report/terminal.ts';
import { percent } from '../model/spelling.ts';
import { defineCommand, json, printJson } from './command.ts';

const SHOWN = 10;

const timeOf = (at: string): string => at.slice(0, 16).replace('T', ' ');

function printTable(header: string[], rows: string[][]): void {
  const lines = table(header, rows.slice(0, SHOWN));
  if (rows.length > SHOWN) lines.push(`… and ${rows.length - SHOWN} more; --json lists them all.`);
  if (rows.length > 0) console.log(`${lines.join('\n')}\n`);
}

const nameOf = ({ id, file, line, operator }: Overview['survivors'][number]): string =>
  inert(`${id} ${file}:${line} ${operator}`);

export const command = defineCommand({
  flags: { json },
  async run({ flags }) {
    const root = findRoot(process.cwd());
    const storeFile = new StoreFile(root);
    const overview = overviewOf(storeFile.read(), searchedInVain(root));
    warn(...storeFile.warnings);
    const { trend, modules, survivors, hardToKill } = overview;
    if (flags.json) return printJson(overview);
    if (modules.length === 0) return console.log('No run is remembered yet. Run flipmut first.');
    const runs = trend.toReversed().map(({ at, score }) => [timeOf(at), percent(score)]);
    const weakest = modules.map((module) => [
      inert(module.file),
      percent(module.score),
      percent(module.trend.at(-2)?.score ?? null),
      `${module.undetected}`,
    ]);
    const oldest = survivors.map((mutant) => [nameOf(mutant), timeOf(mutant.since)]);
    const hard = hardToKill.map((it) => [nameOf(it), `${it.tests}`, `${it.inputsTried || '-'}`]);
    printTable(['Trend (UTC)', 'Score'], runs);
    printTable(['Weakest modules', 'Score', 'Before', 'Undetected'], weakest);
    printTable(['Longest survivors', 'Since (UTC)'], oldest);
    printTable(['Hard to kill', 'Tests that run it', 'Inputs tried'], hard);
  },
});
