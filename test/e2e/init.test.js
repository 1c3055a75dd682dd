import { expect, test } from 'vitest';
import { ageCheck, createProject } from '../support/project.js';
import { toolchains } from '../support/toolchains.js';

const IMPORT = "import { flipmut } from 'flipmut/vitest';";
const PREPARE = `node -e \\"import('flipmut/launcher').catch(() => {})\\"`;
const noConfig = { 'vitest.config.mjs': undefined, 'jest.config.json': undefined };

test.each([
  [
    'vitest4',
    'vitest.config.ts',
    "import { defineConfig } from 'vitest/config';\r\n\r\nexport default defineConfig({\r\n\ttest: {}, // why\r\n});\r\n",
    `import { defineConfig } from 'vitest/config';\r\n${IMPORT}\r\n\r\nexport default defineConfig({\r\n\ttest: {},\r\n\tplugins: [flipmut()], // why\r\n});\r\n`,
  ],
  [
    'vitest4',
    'vite.config.js',
    'import a from "a"\nconst config = mergeConfig(base, defineConfig(() => ({ plugins: [a()] })))\nexport default config\n',
    'import a from "a"\nimport { flipmut } from "flipmut/vitest"\nconst config = mergeConfig(base, defineConfig(() => ({ plugins: [a(), flipmut()] })))\nexport default config\n',
  ],
  [
    'vitest4',
    'vitest.config.cjs',
    'module.exports = { plugins };\n',
    "const { flipmut } = require('flipmut/vitest');\nmodule.exports = { plugins: [plugins, flipmut()].flat() };\n",
  ],
  [
    'vitest4',
    'vitest.config.mjs',
    undefined,
    `${IMPORT}\n\nexport default { plugins: [flipmut()] };\n`,
  ],
  [
    'vitest4',
    'package.json',
    '{\n\t"scripts": {\n\t\t"prepare": "husky || true",\n\t\t"test": "vitest"\n\t}\n}',
    `{\n\t"scripts": {\n\t\t"prepare": "${PREPARE} && husky || true",\n\t\t"test": "vitest"\n\t}\n}`,
  ],
  ['vitest4', '.gitignore', 'dist', 'dist\n# flipmut\n/.flipmut/\n/reports/flipmut/'],
  [
    'jest30',
    'jest.config.js',
    'module.exports = {\n  verbose: true,\n};\n',
    "module.exports = {\n  verbose: true,\n  reporters: ['default', 'flipmut/jest'],\n};\n",
  ],
  [
    'jest30',
    'jest.config.json',
    '{ "reporters": ["summary"] }',
    '{ "reporters": ["summary", "flipmut/jest"] }',
  ],
  [
    'jest30',
    'package.json',
    '{\n  "scripts": { "test": "jest" }\n}\n',
    '{\n  "scripts": { "test": "jest" },\n  "jest": { "reporters": ["default", "flipmut/jest"] }\n}\n',
  ],
])(
  "init edits a %s project's %s, is repeatable and can be undone",
  async (toolchain, file, before, after) => {
    const project = createProject(toolchains[toolchain], { ...noConfig, [file]: before });
    const original = project.snapshot();
    expect(await project.flipmut(['init'])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`to ${file}.`),
    });
    expect(project.read(file)).toBe(after);
    expect((await project.flipmut(['init'])).stdout).toContain('nothing changed');
    await project.flipmut(['init', '--undo']);
    expect(project.snapshot()).toEqual(original);
    expect(project.read('node_modules/.bin/vitest')).not.toContain('flipmut');
  },
);

test('a config that init cannot follow is left alone, with what to do', async () => {
  const config = "export { default } from './base.js';\n";
  const project = createProject(toolchains.vitest4, { 'vitest.config.mjs': config });
  expect(await project.flipmut(['init'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Left vitest.config.mjs alone'),
  });
  expect(project.read('vitest.config.mjs')).toBe(config);
});

test('a config with a syntax error stops init before it writes anything', async () => {
  const project = createProject(toolchains.vitest4, { 'vitest.config.mjs': 'export default {' });
  const before = project.snapshot();
  expect(await project.flipmut(['init'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Nothing was changed'),
  });
  expect(project.snapshot()).toEqual(before);
});

test.each([
  ['pnpm', { 'pnpm-lock.yaml': '' }, ['prepare', 'vitest']],
  ['yarn', { 'yarn.lock': '__metadata:\n  version: 8\n' }, ['vitest']],
])('under %s, init adds a script that stands for Vitest', async (manager, lockfile, scripts) => {
  const project = createProject(toolchains.vitest4, { ...ageCheck, ...lockfile });
  const original = project.snapshot();
  expect((await project.flipmut(['init'])).stdout).toContain(`Run "${manager} vitest --mutate"`);
  const manifest = JSON.parse(project.read('package.json'));
  expect(Object.keys(manifest.scripts)).toEqual(scripts);
  const words = manifest.scripts.vitest.split(' ').slice(1);
  const [args, output] =
    manager === 'yarn'
      ? [['--mutate', '--mutate.operators=comparison-boundary'], 'Score: ']
      : [['run'], '2 passed'];
  expect(await project.flipmut([...words, ...args])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(output),
  });
  await project.flipmut(['init', '--undo']);
  expect(project.snapshot()).toEqual(original);
});
