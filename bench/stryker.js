import fs from 'node:fs';
import path from 'node:path';
import { workspace } from './layout.js';
import { measure } from './measure.js';
import { projects } from './projects.js';

const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));

/** Times StrykerJS on a project, or with `keepLast` returns its previous figures if there are any. */
export async function runStryker(name, directory, { keepLast }) {
  const figuresFile = path.join(workspace, `${name}.stryker-figures.json`);
  const reportFile = path.join(workspace, `${name}.stryker-report.json`);
  if (!keepLast || !fs.existsSync(figuresFile)) {
    const configFile = path.join(workspace, `${name}.stryker-config.json`);
    const config = {
      testRunner: projects[name].runner,
      mutate: projects[name].mutate,
      coverageAnalysis: 'perTest',
      concurrency: 2,
      reporters: ['json', 'progress-append-only'],
      jsonReporter: { fileName: reportFile },
    };
    fs.writeFileSync(configFile, JSON.stringify(config));
    const figures = await measure(directory, 'stryker', ['run', configFile]);
    fs.writeFileSync(figuresFile, JSON.stringify(figures));
  }
  return { ...readJson(figuresFile), report: readJson(reportFile) };
}
