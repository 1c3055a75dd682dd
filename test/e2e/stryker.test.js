import { expect, test } from 'vitest';
import { ageCheck, createProject } from '../support/project.js';
import { toolchains } from '../support/toolchains.js';

const { vitest4 } = toolchains;

test('after init, a run follows the StrykerJS config, and --undo takes it back', async () => {
  const project = createProject(vitest4, {
    ...ageCheck,
    'src/other.js': 'export const a = 1 < 2;',
    'package.json': '{ "devDependencies": { "jest": "*", "vitest": "*" } }',
    'vitest.config.mjs': undefined,
    'config/unit.mjs': 'export default { test: { globals: true } };',
    'stryker.config.mjs': `export default {
      testRunner: 'vitest',
      vitest: { configFile: 'config/unit.mjs' },
      mutate: ['{src,lib}/**/!(*.+(s|S)pec|*.+(t|T)est).+(js|ts)', 'gone/*.js', '!src/other.js'],
      mutator: { excludedMutations: ['ConditionalExpression', 'ArrowFunction'] },
      thresholds: { break: 30 },
      concurrency: 1,
      checkers: ['eslint'],
    };`,
  });
  const before = project.snapshot();
  expect((await project.flipmut(['init'])).stdout).toMatch(
    /^Added the settings of stryker.config.mjs[^]*"gone\/\*.js"[^]*- the checker[^]*config\/unit.mjs/,
  );
  expect(await project.runner(['--mutate'])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/4 mutants in 1 file[^]*25.0% is below the threshold of 30%/),
  });
  await project.flipmut(['init', '--undo']);
  expect(project.snapshot()).toEqual(before);
});

test("a flipmut config of the user's own is neither replaced nor removed", async () => {
  const own = '{ "threshold": 1 }';
  const project = createProject(vitest4, { 'stryker.conf.json': '{}', 'flipmut.config.json': own });
  expect((await project.flipmut(['init'])).stdout).toContain('Left flipmut.config.json alone');
  await project.flipmut(['init', '--undo']);
  expect(project.read('flipmut.config.json')).toBe(own);
});

test('a StrykerJS config that does not load stops init before it writes anything', async () => {
  const project = createProject(vitest4, { '.stryker.conf.json': '{\n"mutate" }' });
  const before = project.snapshot();
  expect(await project.flipmut(['init'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('.stryker.conf.json could not be loaded: line 2'),
  });
  expect(project.snapshot()).toEqual(before);
});
