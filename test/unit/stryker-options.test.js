import { expect, test } from 'vitest';
import { translateStrykerOptions } from '../../src/commands/init/stryker-options.ts';

const translate = (config) => translateStrykerOptions(config, (glob) => !glob.includes('gone'));

test('every option with a counterpart is carried over', () => {
  expect(
    translate({
      $schema: 'schema.json',
      _comment: 'generated',
      testRunner_comment: 'see the docs',
      testRunner: 'vitest',
      vitest: { configFile: 'unit.config.ts', related: false },
      mutate: ['{src,lib}/**/*.ts', 'a.ts:3-9', '!gone/**'],
      thresholds: { break: 0 },
      mutator: { excludedMutations: ['StringLiteral', 'regex'] },
      reporters: ['Clear-Text', 'progress'],
      concurrency: 3,
      timeoutMS: 7500,
      disableBail: true,
      checkers: ['typescript'],
      tsconfigFile: 'tsconfig.lib.json',
      coverageAnalysis: 'perTest',
    }),
  ).toEqual({
    options: {
      runner: 'vitest',
      config: 'unit.config.ts',
      mutate: ['{src,lib}/**/*.ts', 'a.ts:3-9', '!gone/**'],
      threshold: 0,
      allKillers: true,
      operators: ['classic', '!StringLiteral', '!Regex'],
      reporter: ['text', 'json'],
      concurrency: 3,
      timeout: 7.5,
      typecheck: true,
      tsconfig: 'tsconfig.lib.json',
    },
    notes: [],
    needless: ['vitest.related', 'coverageAnalysis'],
  });
});

test.each([
  [{ thresholds: { high: 90, break: null } }, {}, /^thresholds.high: only "break"/],
  [{ concurrency: '50%' }, {}, /^concurrency "50%": give a number/],
  [{ testRunner: 'karma' }, {}, /^testRunner "karma": flipmut follows the test script/],
  [{ jest: { config: {}, configFile: 'j.js' } }, { config: 'j.js' }, /^jest.config: move/],
  [{ checkers: ['eslint'] }, {}, /^the checker "eslint"/],
  [{ dashboard: { project: 'a' } }, {}, /^dashboard$/],
  [{ reporters: ['dashboard'] }, { reporter: ['json'] }, /^the reporter "dashboard"/],
  [{ mutator: { excludedMutations: 'IfStatement' } }, {}, /"IfStatement": there is no such/],
  [{ mutate: 'a.js:5:4-6:4' }, { mutate: ['a.js:5-6'] }, /widened to whole lines/],
  [{ mutate: ['a.js', 'gone.js'] }, { mutate: ['a.js'] }, /"gone.js": it matches no source/],
  [{ mutate: ['!*.js', 'a.js'] }, { mutate: ['!*.js', 'a.js'] }, /exclusions before it/],
])('%j is listed', (config, options, note) => {
  expect(translate(config)).toEqual({
    options: { operators: ['classic'], ...options },
    notes: [expect.stringMatching(note)],
    needless: [],
  });
});
