import { parseRequirement } from '../../src/review/alignment/requirement.ts';
import { readSubject } from '../../src/review/subject.ts';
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
