// Puts into words what is wrong with the unmutated tests.
import fs from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import type { InstrumentedFile } from '../mutate/instrument.ts';
import { relativeTo } from '../model/paths.ts';
import type { FlakyTest } from '../model/result.ts';
import type { TestError } from '../model/run.ts';
import type { TestFile } from '../model/test-file.ts';
import { plural } from '../model/spelling.ts';
import type { FailingTest } from './bad-baseline.ts';
import { diagnose, excerptOfTest, type CodeExcerpt } from './flaky-causes.ts';
import { failureAt, stateOf, type Observation } from '../verdict/observations.ts';

const MAX_LISTED = 5;

export const indented = (text: string): string => text.replace(/^(?=.)/gm, '  ');

/** `error` is the message with the nearest frame of the user's own, and `line` that frame's if it is in `file`. */
export function describeError(
  { name, message, stack = '' }: TestError,
  root: string,
  file: string,
): { error: string; line?: number } {
  const frame = stack
    .split('\n')
    .find((line) => /^\s+at /.test(line) && line.includes(root) && !line.includes('node_modules'));
  const place = frame?.slice(frame.indexOf(root) + root.length + 1).replace(/:\d+\)?$/, '');
  const heading = name && name !== 'Error' ? `${name}: ${message}` : message;
  return {
    error: stripVTControlCharacters(heading.trimEnd()) + (place ? `\nat ${place}` : ''),
    line: place?.startsWith(`${file}:`) ? parseInt(place.slice(file.length + 1)) : undefined,
  };
}

function functionsOf(
  probes: number[],
  sources: InstrumentedFile[],
): (CodeExcerpt & { name: string })[] {
  return sources.flatMap(({ file, source, coverageMap }) =>
    probes.flatMap((probe) => {
      const found = coverageMap.fnMap[probe];
      if (!found) return [];
      const lines = source.split('\n').slice(found.line - 1, found.loc.end.line);
      return [{ file, name: found.name, firstLine: found.line, lines }];
    }),
  );
}

export interface ProjectCode {
  root: string;
  sources: InstrumentedFile[];
}

export function describeFailing(tests: FailingTest[]): string {
  const failures = tests.map(
    ({ file, name, error }) => `${file}${name ? ` > ${name}` : ''}\n${indented(error)}`,
  );
  const unlisted = failures.length - MAX_LISTED;
  return [
    `${plural(failures.length, 'test')} ${failures.length === 1 ? 'fails' : 'fail'} without any mutant. Make the tests pass, then run flipmut again, or pass --failing exclude.`,
    ...failures.slice(0, MAX_LISTED),
    ...(unlisted > 0 ? [`… and ${unlisted} more.`] : []),
  ].join('\n\n');
}

export function flakyTestAt(
  position: number,
  file: TestFile,
  runs: Observation[],
  { root, sources }: ProjectCode,
): FlakyTest {
  const path = relativeTo(root, file.path);
  const name = runs.map(({ recording }) => recording.tests[position]?.key).find(Boolean);
  const source = file.members ? '' : fs.readFileSync(file.path, 'utf8');
  const reached = functionsOf(
    runs[0]!.recording.probes.map(([probe]) => probe),
    sources,
  );
  const failure = failureAt(runs, position);
  return {
    file: path,
    name,
    outcomes: runs.map((run) => stateOf(run, position)),
    ...(failure ? describeError(failure.error, root, path) : { error: '' }),
    ...diagnose([excerptOfTest(path, source, name)], [excerptOfTest(path, source), ...reached]),
  };
}

export function describeFlaky({
  file,
  name,
  outcomes,
  error,
  likelyCauses: causes,
}: FlakyTest): string {
  const details = [
    `Runs: ${outcomes.join(', ')}`,
    ...(causes.length > 0 ? [`Likely cause: ${causes.join('; ')}`] : []),
    error,
  ];
  return `${file}${name ? ` > ${name}` : ''}\n${indented(details.join('\n').trimEnd())}`;
}
