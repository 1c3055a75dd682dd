// Angular's builder compiles the tests and then starts Vitest, which takes flipmut's reporter there too.
import path from 'node:path';
import { isFile } from '../../../src/analysis/files.ts';
import { readLooseJson } from '../../../src/config/json-text.ts';
import type { PlainCommand, RunnerRequest } from '../../../src/model/plugin.ts';
import { reporterIn } from './command.ts';

type Targets = { test?: { builder?: string; options?: { runner?: string } } };
type Workspace = { projects?: Record<string, { architect?: Targets; targets?: Targets }> };

/** Whether the command is an `ng test` that starts one Vitest. Each project would start its own. */
export function isAngularOnVitest({ root, launcher = [] }: RunnerRequest): boolean {
  const [program = '', subcommand, ...words] = launcher;
  const file = path.join(root, 'angular.json');
  if (path.parse(program).name !== 'ng' || subcommand !== 'test' || !isFile(file)) return false;
  const all = Object.entries((readLooseJson(file) as Workspace).projects ?? {});
  const named = all.filter(([name]) => words.includes(name));
  const [test, another] = (named.length > 0 ? named : all).flatMap(
    ([, { architect, targets }]) => (architect ?? targets)?.test ?? [],
  );
  const isKarma = test?.options?.runner === 'karma' || words.some((it) => it.endsWith('karma'));
  return !another && !isKarma && test?.builder === '@angular/build:unit-test';
}

/** As with ts-jest, a type error is no test's failure. */
export const withReporter = (command: PlainCommand, scratchDirectory: string): PlainCommand => ({
  ...command,
  args: [...command.args, '--reporters=dot', `--reporters=${reporterIn(scratchDirectory)}`],
  env: { ...command.env, NG_BUILD_TYPE_CHECK: '0' },
});
