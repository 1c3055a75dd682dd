// The reporters that write one file each into the output folder.
import path from 'node:path';
import { proposalsFor, type Proposal } from '../store/suggestions.ts';
import { START_FOLDER } from '../model/paths.ts';
import type { RunResult } from '../model/result.ts';
import { inert } from './inert.ts';
import { REPORT_NAME, toReport } from './json.ts';
import { repositoryPrefixOf, writeReport } from './output.ts';
import { widened } from './standing.ts';
import type { Reporter } from '../model/reporter.ts';

interface Format {
  name: string;
  render(result: RunResult, prefix: string): Promise<string | object> | object;
}

const proposalsOf = ({ root, findings }: RunResult): Proposal[] => proposalsFor(root, findings);

// Each format is loaded only by a run that asks for it.
export const FORMATS = {
  json: { name: REPORT_NAME, render: toReport },
  html: {
    name: 'index.html',
    async render(result) {
      const all = widened(result);
      return (await import('./html/page.ts')).toHtml(all, proposalsOf(all), result);
    },
  },
  markdown: {
    name: 'summary.md',
    render: async (result, prefix) =>
      (await import('./markdown.ts')).toMarkdown(result, {
        prefix,
        proposals: proposalsOf(result),
      }),
  },
  sarif: {
    name: 'mutation.sarif',
    render: async (result, prefix) => (await import('./sarif.ts')).toSarif(result, prefix),
  },
  gitlab: {
    name: 'gl-code-quality-report.json',
    render: async (result, prefix) => (await import('./gitlab.ts')).toCodeQuality(result, prefix),
  },
  istanbul: { name: 'coverage-final.json', render: ({ istanbul }) => istanbul },
} satisfies Record<string, Format>;

export const fileReporter = (format: Format, folder: string, announces: boolean): Reporter => ({
  async onEnd(result) {
    const file = path.join(folder, format.name);
    const content = await format.render(result, repositoryPrefixOf(result.root));
    writeReport(file, typeof content === 'string' ? content : JSON.stringify(content));
    if (announces) console.log(`Report: ${inert(path.relative(START_FOLDER, file))}`);
  },
});
