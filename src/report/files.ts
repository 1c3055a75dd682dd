// The reporters that write one file each into the output folder.
import path from 'node:path';
import { proposalsFor } from '../store/suggestions.ts';
import { START_FOLDER } from '../model/paths.ts';
import type { RunResult } from '../model/result.ts';
import { toCodeQuality } from './gitlab.ts';
import { inert } from './inert.ts';
import { REPORT_NAME, toReport } from './json.ts';
import { toMarkdown } from './markdown.ts';
import { repositoryPrefixOf, writeReport } from './output.ts';
import { toSarif } from './sarif.ts';
import { widened } from './standing.ts';
import type { Reporter } from '../model/reporter.ts';

/** A file's name, and what makes its text or its JSON. `prefix` is the project's folder in its repository. */
type Format = [name: string, render: (result: RunResult, prefix: string) => string | object];

async function html(result: RunResult): Promise<string> {
  const all = widened(result);
  // The page's libraries take time to load.
  return (await import('./html/page.ts')).toHtml(all, proposalsFor(all.root, all.findings), result);
}

const markdown = (result: RunResult, prefix: string): string =>
  toMarkdown(result, { prefix, proposals: proposalsFor(result.root, result.findings) });

export const FORMATS = {
  json: [REPORT_NAME, toReport],
  html: ['index.html', html],
  markdown: ['summary.md', markdown],
  sarif: ['mutation.sarif', toSarif],
  gitlab: ['gl-code-quality-report.json', toCodeQuality],
  istanbul: ['coverage-final.json', ({ istanbul }) => istanbul],
} satisfies Record<string, Format>;

export const fileReporter = (
  [name, render]: Format,
  folder: string,
  announces: boolean,
): Reporter => ({
  async onEnd(result) {
    const file = path.join(folder, name);
    const content = await render(result, repositoryPrefixOf(result.root));
    writeReport(file, typeof content === 'string' ? content : JSON.stringify(content));
    if (announces) console.log(`Report: ${inert(path.relative(START_FOLDER, file))}`);
  },
});
