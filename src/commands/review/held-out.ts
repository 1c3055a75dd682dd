// Tests that the code's writer does not see. Nothing that a review prints may show what is in them.
import path from 'node:path';
import picomatch from 'picomatch';
import type { FailingTest } from '../../execute/bad-baseline.ts';
import { FlipmutError } from '../../model/errors.ts';
import { relativeTo } from '../../model/paths.ts';
import { plural } from '../../model/spelling.ts';
import { lineOf, moduleOf } from '../../analysis/modules/module.ts';
import type { ReviewFinding } from './model.ts';
import type { Subject } from './subject.ts';
import { functionName } from './tests/examples.ts';
import { testAround } from '../../analysis/tests/test-cases.ts';

/** Takes a glob, a file or a folder, relative to `folder`, and tests absolute paths against it. */
export function pathMatcher(folder: string, given: string): (file: string) => boolean {
  const pattern = relativeTo(folder, path.resolve(folder, given.replaceAll('\\', '/')));
  const isMatch = picomatch(pattern, { dot: true });
  return (file) => {
    const name = relativeTo(folder, file);
    return `${name}/`.startsWith(`${pattern}/`) || isMatch(name);
  };
}

export interface HeldOutRequest {
  folder: string;
  patterns: string[];
  /** Where the user gave them, for an error. */
  origin: string;
}

/** `testFiles` and the result are absolute. */
export function heldOutAmong(testFiles: string[], { folder, patterns, origin }: HeldOutRequest) {
  const files = patterns.flatMap((pattern) => {
    const matches = testFiles.filter(pathMatcher(folder, pattern));
    if (matches.length > 0) return matches;
    throw new FlipmutError(
      `${origin} has "${pattern}", which matches no test file that the runner runs. Check it against the runner's config and any test filters.`,
    );
  });
  return [...new Set(files)];
}

/** Names the function that is at fault, but neither the tests nor their values. */
export function heldOutFinding(
  failures: FailingTest[],
  { examples, sources }: Subject,
  areTheOnlyOnes: boolean,
): ReviewFinding {
  const owners = [...examples].flatMap(([owner, own]) => {
    const hasFailed = own.some(({ assertion: { node } }) =>
      failures.some(
        ({ file, name = '' }) =>
          file === moduleOf(node).file && testAround(node)?.namePattern.test(name),
      ),
    );
    return hasFailed ? [owner] : [];
  });
  const names = owners.map((owner) => `\`${functionName(owner)}\``).join(', ');
  const fail = `${plural(failures.length, 'held-out test')}${names && ` of ${names}`} ${failures.length > 1 ? 'fail' : 'fails'}`;
  return {
    step: 'failures',
    pattern: 'held-out',
    severity: 'HIGH',
    audience: 'code',
    file: owners[0] ? moduleOf(owners[0]).file : (sources[0]?.file ?? '.'),
    line: owners[0] && lineOf(owners[0]),
    code: '',
    reason: `${fail}${areTheOnlyOnes ? ', while all the other tests pass' : ' as well'}.`,
    suggestion:
      'Implement the requirement for any input, not only for those of the tests that you see.',
  };
}

/** What is wrong with a held-out test is told by its place and pattern alone. */
export const concealed = (finding: ReviewFinding): ReviewFinding => ({
  ...finding,
  subject: undefined,
  inputs: undefined,
  code: '',
  reason: 'This is a held-out test, so the details are left out.',
  suggestion: undefined,
  suppressed: finding.suppressed && 'by a comment',
});
