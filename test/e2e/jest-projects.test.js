import path from 'node:path';
import { expect, test } from 'vitest';
import { plugin } from '../../dist/plugins/jest/plugin.js';
import { createFolder, createProject, onEveryVersion, start } from '../support/project.js';
import { toolchains } from '../support/toolchains.js';

const requestFor = ({ root }) => ({ root, filters: [], runnerArgs: [] });

async function runPlain(project, scratch, only) {
  const { file, args, env } = plugin.plainCommand(requestFor(project), scratch, only);
  return start(file, args, { cwd: project.root, env });
}

const mixed = {
  'jest.config.json': JSON.stringify({
    projects: [
      { transform: {}, globals: { WHERE: 'first' } },
      { displayName: 'lint', runner: './lint.js', testMatch: ['<rootDir>/src/*.js'] },
      { displayName: 'own', runner: './own.js', transform: {}, globals: { WHERE: 'own' } },
    ],
  }),
  'lint.js': "module.exports = class { async runTests() { throw new Error('style'); } };",
  'own.js': "module.exports = class extends require('jest-runner').default {};",
  'src/a.js': 'exports.word = "seen";',
  'a.test.js': "test('a', () => { process.stdout.write(`ran in ${WHERE}\\n`); });",
  'a.test.js.test.js': "test('b', () => { process.stdout.write('ran the other\\n'); });",
};

onEveryVersion((toolchain) => {
  test('a linter is left out, and a runner that does run tests gets plain runs', async () => {
    const project = createProject(toolchain, mixed);
    const runner = await plugin.open(requestFor(project));
    await runner.close();
    const files = runner.testFiles.filter((file) => path.basename(file.path) === 'a.test.js');
    expect(files.map((file) => [file.project, file.stepDown?.reason])).toEqual([
      ['project 1', undefined],
      ['own', expect.stringContaining('"runner"')],
    ]);
    const isSupport = (file) => runner.supportFiles.has(path.join(project.root, file));
    expect(['src/a.js', 'own.js'].map(isSupport)).toEqual([false, true]);

    const scratch = createFolder();
    expect(await runPlain(project, scratch)).toMatchObject({ code: 0 });
    expect(
      await runPlain(project, scratch, { files: ['a.test.js'], project: 'project 1' }),
    ).toMatchObject({ code: 0, stdout: 'ran in first\n' });
  });
}, 'jest');

test('a plain run hides its flags, tears down after a failure, and compiles a file again once it is edited', async () => {
  const project = createProject(
    toolchains.jest30,
    {
      'transformer.js':
        'exports.getCacheKey = (_, file) => String(require("fs").statSync(file).mtimeMs); exports.process = (code) => ({ code });',
      'down.js': "module.exports = () => { process.stdout.write('torn down'); };",
      'src/a.js': 'exports.word = "seen";',
      'a.test.js': `test('a', () => { expect(require('./src/a').word).toBe('seen'); });
        test('no flags', () => { expect(process.argv.slice(2)).toEqual([]); });`,
    },
    { jest: { transform: { 'src.a\\.js$': './transformer.js' }, globalTeardown: './down.js' } },
  );
  const scratch = createFolder();
  expect(await runPlain(project, scratch)).toMatchObject({ code: 0 });
  project.write({ 'src/a.js': 'exports.word = "";' });
  expect(await runPlain(project, scratch)).toMatchObject({ code: 1, stdout: 'torn down' });
});
