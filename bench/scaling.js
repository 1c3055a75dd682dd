// Generated code, ten times larger in one dimension at a time.
import fs from 'node:fs';
import path from 'node:path';
import { instrument, Numbering } from '../dist/src/mutate/instrument.js';
import { selectOperators } from '../dist/src/mutate/operators/selection.js';
import { prepare, runFlipmut } from './flipmut.js';
import { workspace } from './layout.js';
import { megabytes, printTable, seconds, times } from './print.js';

const MODULES = 10;
const range = (length) => Array.from({ length }, (_, index) => index);
const functionText = (index) =>
  `export function f${index}(a, b) {\n  if (a > b) return a - b;\n  return a + b * ${index};\n}\n\n`;

function generate(modules, { functions, testFiles }) {
  const directory = path.join(workspace, 'generated');
  fs.rmSync(directory, { recursive: true, force: true });
  fs.mkdirSync(path.join(directory, 'src'), { recursive: true });
  fs.symlinkSync(modules, path.join(directory, 'node_modules'));
  const write = (name, text) => fs.writeFileSync(path.join(directory, name), text);
  write('package.json', '{ "type": "module" }');
  for (const index of range(functions / 2))
    write(`src/m${index}.js`, functionText(0) + functionText(1));
  // Each test file covers some modules; with more files than modules, several cover the same.
  for (const index of range(testFiles)) {
    const covered = range(functions / 2).filter((module) => module % MODULES === index % MODULES);
    const tests = covered.map(
      (module) => `import * as m${module} from './src/m${module}.js';
        test('m${module}', () => expect([m${module}.f0(3, 1), m${module}.f1(1, 2)]).toEqual([2, 3]));`,
    );
    write(`t${index}.test.js`, ["import { expect, test } from 'vitest';", ...tests].join('\n'));
  }
  return directory;
}

function instrumenting(name, source) {
  const once = () => {
    const started = performance.now();
    const { code, mutants } = instrument(
      'a.js',
      source,
      { selects: selectOperators([]), skippedNoise: [] },
      new Numbering(),
    );
    return { code, mutants, milliseconds: performance.now() - started };
  };
  const [{ code, mutants, milliseconds }] = range(3)
    .map(once)
    .toSorted((a, b) => a.milliseconds - b.milliseconds);
  return {
    Input: name,
    Mutants: mutants.length,
    'Time, best of 3': `${Math.round(milliseconds)} ms`,
    Output: `${Math.round(code.length / 1000)} kB`,
  };
}

export async function run({ tarball }) {
  const modules = path.join(prepare('css-vitest', tarball), 'node_modules');
  const rows = [];
  let base;
  for (const size of [
    { functions: 20, testFiles: 10 },
    { functions: 200, testFiles: 10 },
    { functions: 20, testFiles: 100 },
  ]) {
    const { wall, mutants, megabytes: peak } = await runFlipmut(generate(modules, size), []);
    base ??= wall;
    rows.push({
      Mutants: mutants.length,
      'Test files': size.testFiles,
      Wall: seconds(wall),
      'Against the first': times(wall / base),
      'Peak memory': megabytes(peak),
    });
  }
  printTable('A generated project', rows);
  printTable('Instrumenting', [
    ...[1000, 10_000].map((lines) =>
      instrumenting(
        `${lines} lines`,
        range(lines / 5)
          .map(functionText)
          .join(''),
      ),
    ),
    ...[200, 2000].map((terms) =>
      instrumenting(
        `${terms} terms`,
        `export const sum = (a) => ${Array(terms).fill('a').join(' + ')};`,
      ),
    ),
  ]);
}
