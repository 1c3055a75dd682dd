import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ageCheck, createProject, onEveryVersion, start } from '../support/project.js';
import { toolchains } from '../support/toolchains.js';

const STRINGS = '--operators=string-literal';

onEveryVersion((toolchain) => {
  test('after init, `vitest --mutate` works and every other call passes through', async () => {
    const project = createProject(toolchain, {
      ...ageCheck,
      'src/other.js': 'export const a = 1 < 2;',
    });
    expect(await project.flipmut(['init'])).toMatchObject({ code: 0 });
    const { code, stdout } = await project.runner([
      '--mutate',
      'src/age.js',
      'age.test',
      '--mutate.operators=comparison',
      '--mutate.threshold',
      '50',
      '-t',
      'minor',
    ]);
    expect(stdout).toMatch(/4 mutants in 1 file[^]*1 test passed[^]*below the threshold of 50%/);
    expect(code).toBe(1);
    expect(await project.runner(['run'])).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^(?![^]*mutant)[^]*2 passed/),
    });
  });

  test('`vitest run -- --mutate` needs only the plugin, and takes its options', async () => {
    const project = createProject(toolchain, {
      ...ageCheck,
      'vitest.config.mjs': `import { flipmut } from 'flipmut/vitest';
        export default { plugins: [flipmut({ operators: 'comparison', threshold: 99 })], test: { globals: true } };`,
    });
    expect(await project.runner(['run', '--', '--mutate'])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('Score: 25.0% (1 of 4'),
    });
  });

  test("the project's aliases, plugins, set-up files, environments, fixtures and pool apply", async () => {
    const { verdicts } = await createProject(toolchain, {
      'vitest.config.mjs': `import base from './config/base.config.ts';
        const jsx = { jsx: { runtime: 'classic', pragma: 'h' } };
        export default { ...base, oxc: jsx, esbuild: { jsxFactory: 'h' }, resolve: { alias: { '@': import.meta.dirname + '/src' } },
          plugins: [{ name: 'answer', enforce: 'pre', transform: (code) => code.replace('__ANSWER__', '42') }] };`,
      'config/base.config.ts': `export default { test: { pool: 'threads', isolate: false, coverage: { enabled: true },
        setupFiles: 'setup.js', globalSetup: 'global.js', includeSource: ['src/inline.js'] } };`,
      'setup.js': 'globalThis.h = (tag, props, ...children) => [tag, ...children];',
      'global.js': "import './src/shared.js'; export default ({ provide }) => provide('port', 1);",
      'src/shared.js': 'export const shared = 1;',
      'src/view.tsx':
        'declare const __: number; export const view = (): unknown => <b>{"tsx" as string}{__ANSWER__}</b>;',
      'src/dom.js': 'export const title = () => (document.title = "dom");',
      'src/inline.js': `const word = () => "inline";
        if (import.meta.vitest) import.meta.vitest.test('inline', ({ expect }) => expect(word()).toBe('inline'));`,
      'view.test.ts': `import { test as base, expect, inject } from 'vitest'; import { view } from '@/view';
        const test = base.extend({ made: async ({}, use) => use(view()) });
        test('view', ({ made }) => expect([made, inject('port'), typeof document]).toEqual([['b', 'tsx', 42], 1, 'undefined']));`,
      'dom.test.js': `// @vitest${'-'}environment jsdom
        import { test, expect } from 'vitest'; import { title } from '@/dom'; test('dom', () => expect(title()).toBe('dom'));`,
    }).mutate([STRINGS]);
    expect(verdicts).toEqual({
      '"dom" → ""': 'Killed',
      '"inline" → ""': 'Killed',
      '"tsx" → ""': 'Killed',
    });
  });

  test('projects each judge with their own config, and --project narrows the run', async () => {
    const project = createProject(toolchain, {
      'vitest.config.mjs':
        "export default { test: { projects: [{ test: { name: 'a', globals: true, include: ['a.test.js'] } }, 'b'] } };",
      'b/vitest.config.mjs': "export default { test: { name: 'b', globals: true } };",
      'src/words.js': 'export const a = () => "a", b = () => "b";',
      'a.test.js': "import { a } from './src/words.js'; test('a', () => expect(a()).toBe('a'));",
      'b/b.test.js': "import { b } from '../src/words.js'; test('b', () => expect(b()).toBe('b'));",
    });
    expect(Object.values((await project.mutate([STRINGS])).verdicts)).toEqual(['Killed', 'Killed']);
    expect(Object.values((await project.mutate([STRINGS, '--project=b'])).verdicts)).toEqual([
      'NoCoverage',
      'Killed',
    ]);
  });
}, 'vitest');

test('a source that Vitest leaves to Node is judged in plain runs', async () => {
  const files = {
    'src/a.mjs': 'export const a = () => "a";',
    'a.test.js': "import { a } from './src/a.mjs'; test('a', () => expect(a()).toBe('a'));",
  };
  const project = createProject(toolchains.vitest4, {
    ...files,
    'vitest.config.mjs':
      'export default { test: { globals: true, server: { deps: { external: [/a\\.mjs/] } } } };',
  });
  const { verdicts, warnings } = await project.mutate([STRINGS, '--flaky-runs=2']);
  expect([verdicts, warnings]).toEqual([
    { '"a" → ""': 'Killed' },
    [expect.stringMatching(/^Plain runs .*past the instrumenter/)],
  ]);
});

test('a source that a plugin reads from the disk itself gets plain runs', async () => {
  const project = createProject(toolchains.vitest4, {
    'src/a.js': 'export const words = () => ["seen", "spare"];',
    'a.test.js': `import { words } from './src/a.js'; test('words', () => { expect(words()[0]).toBe('seen'); });`,
    'vitest.config.mjs': `import fs from 'node:fs';
      const transform = (_code, id) => (id.endsWith('src/a.js') ? fs.readFileSync(id, 'utf8') : null);
      export default { plugins: [{ name: 'reader', transform }], test: { globals: true } };`,
  });
  expect((await project.mutate([STRINGS])).verdicts).toEqual({
    '"seen" → ""': 'Killed',
    '"spare" → ""': 'Survived',
  });
});

test('the prepare script restores the launcher, and both are harmless without flipmut', async () => {
  const project = createProject(toolchains.vitest4, ageCheck);
  const config = project.read('vitest.config.mjs');
  await project.flipmut(['init']);
  const prepare = () => start('npm', ['run', 'prepare', '--silent'], { cwd: project.root });
  const launcher = path.join(project.root, 'node_modules/.bin/vitest');
  fs.renameSync(path.join(project.root, 'node_modules/.bin/.vitest.original'), launcher);
  await prepare();
  expect(fs.readFileSync(launcher, 'utf8')).toContain('Installed by flipmut');

  fs.unlinkSync(path.join(project.root, 'node_modules/flipmut'));
  project.write({ 'vitest.config.mjs': config });
  expect(await prepare()).toMatchObject({ code: 0, output: '' });
  expect(await project.runner(['run'])).toMatchObject({ code: 0 });
  expect(await project.runner(['--mutate'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('needs flipmut'),
  });
});
