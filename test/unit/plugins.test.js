import path from 'node:path';
import { expect, test } from 'vitest';
import { setupOf } from '../../plugins/jest/setup.ts';
import { isAngularOnVitest } from '../../plugins/vitest/plain/angular.ts';
import { pluginFor } from '../../src/config/plugins.ts';
import { createFolder } from '../support/project.js';

const INSTALLED = {
  'node_modules/vitest/package.json': '{}',
  'node_modules/jest/package.json': '{}',
};

test.each([
  ['jest', { runner: 'jest', config: 'vite.config.js' }, {}],
  ['vitest', { config: 'vite.config.js' }, { scripts: { test: 'jest' } }],
  ['vitest', {}, { scripts: { test: 'vitest run' }, jest: {} }],
  ['jest', {}, { jest: {}, devDependencies: { vitest: '4' } }],
  ['jest', {}, { devDependencies: { jest: '30' } }],
])('the strongest sign chooses %s: %j, %j', async (name, options, manifest) => {
  const root = createFolder({ ...INSTALLED, 'package.json': JSON.stringify(manifest) });
  expect((await pluginFor(root, options)).name).toBe(name);
});

test('two runners that no sign tells apart are left to the user', async () => {
  await expect(pluginFor(createFolder(INSTALLED), {})).rejects.toThrow(
    'This project has both Vitest and Jest. Choose one with --runner vitest or --runner jest.',
  );
});

test.each([
  ['ts-jest', ['enum.ts']],
  ['babel-jest', []],
])('with %s, the set-up files among the sources are %j', (transformer, expected) => {
  const root = createFolder({ 'enum.ts': 'export const enum A { B }', 'other.ts': 'enum C {}' });
  const config = {
    transform: [['', `/node_modules/${transformer}/index.js`]],
    testEnvironment: 'node',
  };
  const { files } = setupOf({ globalConfig: {}, contexts: [{ config }] }, root, '30');
  expect(files().map((file) => path.basename(file))).toEqual(expected);
});

test("Angular's builder gets reruns only where the command starts one Vitest", () => {
  const onVitest = { architect: { test: { builder: '@angular/build:unit-test' } } };
  const onKarma = {
    targets: { test: { ...onVitest.architect.test, options: { runner: 'karma' } } },
  };
  const isRerun = (projects, ...words) =>
    isAngularOnVitest({
      root: createFolder({ 'angular.json': JSON.stringify({ projects }) }),
      launcher: ['node_modules/@angular/cli/bin/ng.js', 'test', ...words],
    });
  expect([
    isRerun({ app: onVitest, docs: { architect: {} } }),
    isRerun({ app: onVitest, old: onKarma }, 'app'),
    isRerun({ app: onVitest, lib: onVitest }),
    isRerun({ old: onKarma }),
    isRerun({ app: onVitest }, '--runner=karma'),
  ]).toEqual([true, true, false, false, false]);
});
