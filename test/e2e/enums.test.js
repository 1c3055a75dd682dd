import { expect, test } from 'vitest';
import { createProject } from '../support/project.js';
import { toolchains } from '../support/toolchains.js';

const files = {
  'tsconfig.json':
    '{ "compilerOptions": { "types": [], "lib": ["es2020"], "skipLibCheck": true } }',
  'src/level.ts': "export const enum Level { Low = 'low', High = 'high' }",
  'src/label.ts': `import { Level } from './level';
    enum Size { Small = 2, Large = 5 }
    export const label = [Level.Low, Size.Small].join();`,
  'label.test.ts': `import { label } from './src/label';
    test('label', () => { expect(label).toBe('low,2'); });`,
};
const tsJest = { transform: { '\\.ts$': ['ts-jest', { diagnostics: false }] } };

test.each([toolchains.vitest4, toolchains.jest30])('enum values on $title', async (toolchain) => {
  const project = createProject(toolchain, files, { jest: tsJest });
  const operators = '--operators=string-literal,number-literal';
  const { verdicts } = await project.mutate(['--flaky-runs=1', operators]);
  expect(verdicts).toEqual({
    [`'low' → ""`]: 'Killed',
    [`'high' → ""`]: 'Survived',
    '2 → 3': 'Killed',
    '5 → 6': 'Survived',
  });
});
