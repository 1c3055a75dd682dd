// Where tests load what the script builds, the instrumented sources are built once for all mutants.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { createFolder, createProject } from '../support/project.js';
import { toolchains } from '../support/toolchains.js';

const OPTIONS = ['--operators=arithmetic-operator', '--concurrency=1', '--flaky-runs=2'];

/** A command-line program whose build notes each text that it is given, and then runs `more`. */
async function mutateBuilt(more) {
  const log = `${createFolder({ builds: '' })}/builds`;
  const { verdicts } = await createProject(toolchains.vitest4, {
    'package.json': '{ "type": "module", "scripts": { "test": "node build.js && vitest run" } }',
    '.gitignore': 'dist',
    'build.js': `import fs from 'node:fs';
      const text = fs.readFileSync('src/cli.js', 'utf8');
      fs.appendFileSync(${JSON.stringify(log)}, JSON.stringify(text) + '\\n');
      fs.mkdirSync('dist', { recursive: true });
      fs.writeFileSync('dist/cli.js', text);
      ${more}`,
    'src/cli.js': 'export const sum = 6 * 3; export const spare = 8 / 2; console.log(sum);',
    'cli.test.js': `import { execFileSync } from 'node:child_process';
      test('prints', () => { expect(execFileSync(process.execPath, ['dist/cli.js']).toString()).toBe('18\\n'); });`,
  }).mutate(['--mutate=src', ...OPTIONS]);
  const built = fs.readFileSync(log, 'utf8').split('\n');
  const edits = ['6 / 3', '8 * 2'].filter((edit) =>
    built.some((text) => text.includes(edit) && !text.includes('flipmut')),
  );
  return { verdicts, edits };
}

test('a bundled program gets no build for a mutant', async () => {
  expect(await mutateBuilt('')).toEqual({
    verdicts: { '* → /': 'Killed', '/ → *': 'Survived' },
    edits: [],
  });
});

test('a build that checks the code is given the real edit of a survivor', async () => {
  const check = `const isWrong = text.includes('flipmut') || text.includes('8 * 2');
    if (isWrong && !text.includes('@ts-nocheck')) process.exit(1);`;
  expect(await mutateBuilt(check)).toEqual({
    verdicts: { '* → /': 'Killed', '/ → *': 'Killed' },
    edits: ['8 * 2'],
  });
});

test('a build that runs a source is given each real edit', async () => {
  const bake = `const { sum } = await import('./src/cli.js');
    fs.writeFileSync('dist/cli.js', text.replace('console.log(sum)', 'console.log(' + sum + ')'));`;
  expect(await mutateBuilt(bake)).toEqual({
    verdicts: { '* → /': 'Killed', '/ → *': 'Survived' },
    edits: ['6 / 3', '8 * 2'],
  });
});
