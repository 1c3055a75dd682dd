import { expect, test } from 'vitest';
import { ageCheck, createProject, onBothRunners } from '../support/project.js';

onBothRunners((toolchain) => {
  test("the script's config, variables, programs and filter reach warm runs and verify, and coverage settings choose the files", async () => {
    const { runner } = toolchain;
    const config = runner === 'jest' ? 'jest.config.json' : 'vitest.config.mjs';
    const scripts = {
      test: 'LIMIT=30 npm run unit -- --watch',
      unit: `${runner} --config unit.${config} --coverage age`,
    };
    const project = createProject(
      toolchain,
      {
        ...ageCheck,
        'package.json': JSON.stringify({ scripts }),
        'age.test.js': `${ageCheck['age.test.js'].replace('(30)', '(Number(process.env.LIMIT))')}
          test('programs', () => { expect(process.env.PATH).toContain(process.cwd() + '/node_modules/.bin'); });`,
        'other.test.js': "test('fails', () => { throw new Error(); });",
        'core/unloaded.js': 'export const one = () => 1;',
        'src/unmeasured.js': 'export const two = () => 2;',
      },
      {
        vitest: { coverage: { include: ['src', 'core/**'], exclude: ['**/unmeasured.js'] } },
        jest: { collectCoverageFrom: ['{src,core}/**', '!**/unmeasured.js'] },
      },
    );
    project.write({ [`unit.${config}`]: project.read(config), [config]: undefined });

    const { files, verdicts, history } = await project.mutate([
      '--operators=comparison-boundary,empty-arrow',
    ]);
    expect(files.map(({ file }) => file)).toEqual(['core/unloaded.js', 'src/age.js']);
    expect(Object.values(verdicts)).toEqual(
      expect.arrayContaining(['Killed', 'Survived', 'NoCoverage']),
    );
    // A run that the user has narrowed would not count towards the trend.
    expect(history.trend).toHaveLength(1);
    expect(await project.flipmut(['verify', '--status=Survived'])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('2 of 2 verdicts agree'),
    });
  });
});
