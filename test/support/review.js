import fs from 'node:fs';
import path from 'node:path';
import { parseRequirement } from '../../src/commands/review/alignment/requirement.ts';
import { examineAll } from '../../src/commands/review/cheating/index.ts';
import { Overlays } from '../../src/commands/review/lab/overlays.ts';
import { TracedFile } from '../../src/commands/review/lab/traced.ts';
import { Harness } from '../../src/commands/review/probe/harness.ts';
import { readSubject } from '../../src/commands/review/subject.ts';
import { createFolder } from './project.js';

/** What a review reads of these files: those in `src` as the code, `*.test.*` as the tests. */
export function subjectOf(files, requirement) {
  const names = Object.keys(files);
  return readSubject({
    root: createFolder(files),
    sourceFiles: names.filter((name) => name.startsWith('src/')),
    testFiles: names.filter(
      (name) => name.includes('.test.') || files[name].includes('import.meta.vitest'),
    ),
    requirement: requirement && parseRequirement('requirement.md', requirement),
  });
}

export const briefs = (findings) =>
  findings.map(({ pattern, severity }) => `${pattern} ${severity}`);

/** All that a reader is told of each finding. */
export const wordingOf = (findings) =>
  findings
    .map(({ file, line, pattern, severity, code, reason, suggestion }) =>
      [`${file}:${line} ${pattern} ${severity}`, code, reason, suggestion].join('\n  '),
    )
    .join('\n');

/** The cheating step with no runner and in this process, which the tests' own cases are safe for. */
export async function investigateHere(subject, files = subject.tests.map(({ file }) => file)) {
  const { root, sources, helpers, tests } = subject;
  const overlays = new Overlays([...sources, ...helpers, ...tests]);
  const copy = createFolder(Object.fromEntries(overlays.textsFor('outside')));
  fs.cpSync(root, copy, { recursive: true, force: false });
  const harness = new Harness(path.join(copy, '.cache'));
  const lab = async (file, experiment) =>
    structuredClone(await harness.run(path.join(copy, file), experiment));
  const traced = [];
  for (const file of files) {
    const trace = await lab(file, { reloads: true });
    if (!trace.isUnloaded) traced.push(new TracedFile(file, trace, overlays.sites, lab));
  }
  return {
    ...(await examineAll(traced, subject)),
    files: traced,
    warnings: traced.length < files.length ? ['A test file did not load.'] : [],
  };
}
