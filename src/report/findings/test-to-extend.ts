// Chooses the test from which a new case or assertion is easiest to write.
import path from 'node:path';
import type { Finding } from '../../model/finding.ts';
import type { JudgedMutant, JudgedRun, Test } from '../../model/result.ts';

/** Plain runs do not tell single tests apart, so there a file stands as one. */
export const isWholeFile = ({ file, name }: Test): boolean => name.endsWith(file);

const stemOf = (file: string): string =>
  path.basename(file).replace(/(?:\.test|\.spec)?\.\w+$/, '');

/** `cart.test.js` is named after `cart.js`, and after `cart/src/index.js`. */
const isNamedAfter = (file: string, test: Test): boolean =>
  (stemOf(file) === 'index' ? ['index', ...file.split('/')] : [stemOf(file)]).includes(
    stemOf(test.file),
  );

/** The mutant nearest to a finding that tests run, in the same function if there is one. */
function nearestReached(finding: Finding, mutants: JudgedMutant[]): JudgedMutant | undefined {
  const distanceOf = ({ functionName, location }: JudgedMutant): number =>
    Math.abs(location.start.line - finding.location.start.line) +
    (functionName === finding.functionName ? 0 : Number.MAX_SAFE_INTEGER / 2);
  let nearest: JudgedMutant | undefined;
  for (const mutant of mutants)
    if (mutant.coveredBy.length > 0 && (!nearest || distanceOf(mutant) < distanceOf(nearest)))
      nearest = mutant;
  return nearest;
}

export function withTestsToExtend(findings: Finding[], { files, tests }: JudgedRun): Finding[] {
  const testsById = new Map(tests.map((test) => [test.id, test]));
  const mutantsByFile = new Map(files.map(({ file, mutants }) => [file, mutants]));
  return findings.map((finding) => {
    const { file, functionName } = finding;
    const near =
      finding.tests.length > 0
        ? { functionName, coveredBy: finding.tests }
        : nearestReached(finding, mutantsByFile.get(file) ?? []);
    const candidates = near?.coveredBy.flatMap((id) => testsById.get(id) ?? []) ?? [];
    const own = (near ? candidates : tests).filter((test) => isNamedAfter(file, test));
    const closest = own.length > 0 ? own : candidates;
    const subject = functionName.slice(functionName.lastIndexOf('.') + 1);
    const test = closest.find(({ name }) => name.includes(subject)) ?? closest[0];
    if (!test) return finding;
    const runsFunction = near?.functionName === functionName && !isWholeFile(test);
    return { ...finding, extend: { file: test.file, ...(runsFunction && { name: test.name }) } };
  });
}
