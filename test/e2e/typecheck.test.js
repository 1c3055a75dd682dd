import { expect, test } from 'vitest';
import { createProject } from '../support/project.js';
import { toolchains } from '../support/toolchains.js';

test('--typecheck keeps rejected mutants out of the score, for just as long as they are rejected', async () => {
  const project = createProject(toolchains.vitest4, {
    'src/mode.ts': "export const mode = 'on';\nexport const label: string = 'label';",
    'src/use.ts': "import { mode } from './mode'; export const used: 'on' = mode;",
    'mode.test.js': `import { label } from './src/mode';
      test('label', () => { expect(label).toBe('label'); });`,
  });
  const refused = await project.flipmut(['--typecheck']);
  expect(refused).toMatchObject({ code: 2, output: expect.stringContaining('no tsconfig.json') });

  project.write({ 'tsconfig.json': '{ "compilerOptions": { "types": [], "lib": ["es5"] } }' });
  const args = ['--flaky-runs=1', '--reporter=json,markdown'];
  const checked = await project.mutate([...args, '--typecheck', '--threshold=100']);
  expect(checked).toMatchObject({ score: 100, findings: [], counts: { CompileError: 1 } });
  expect(checked.mutants[`'on' → ""`].statusReason).toMatch(/^src\/use.ts:1: TS2322/);
  expect(project.read('reports/flipmut/summary.md')).toContain('1 mutant that TypeScript rejects');

  const survives = { score: 50, counts: { CompileError: 0, Survived: 1 } };
  expect(await project.mutate(args)).toMatchObject(survives);
  project.write({ 'src/use.ts': "export { mode } from './mode';" });
  expect(await project.mutate([...args, '--typecheck'])).toMatchObject(survives);
});
