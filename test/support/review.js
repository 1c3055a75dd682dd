import { parseRequirement } from '../../src/commands/review/alignment/requirement.ts';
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
