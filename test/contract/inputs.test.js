// Each case has one mutant, which its test kills only while some input says "strict".
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createFolder, createProject, onEitherRunner } from '../support/project.js';
import { toolchains } from '../support/toolchains.js';

/** `cases` maps a name to an expression that gives the input's text. */
const filesFor = (cases) =>
  Object.fromEntries(
    Object.entries(cases).flatMap(([name, text]) => [
      [`src/${name}.js`, 'export const next = (n) => n + 1;'],
      [
        `test/${name}.test.js`,
        `import fs from 'node:fs'; import { next } from '../src/${name}.js';
        const orStrict = async (read) => { try { return await read(); } catch { return 'strict'; } };
        test('${name}', async () => {
          const n = next(1);
          if (String(${text}).includes('strict')) expect(n).toBe(2);
        });`,
      ],
    ]),
  );

/** The names of the cases whose mutant survived, and of those that were judged anew. */
async function mutate(project, env) {
  const args = [
    '--operators=arithmetic',
    '--mutate=src/*.js',
    '--concurrency=1',
    '--spot-checks=0',
  ];
  const { files, warnings } = await project.mutate(args, { env });
  project.warnings = warnings.join();
  const where = (holds) =>
    files.filter(({ mutants }) => holds(mutants[0])).map(({ file }) => path.parse(file).name);
  return {
    survived: where(({ status }) => status === 'Survived').toSorted(),
    anew: where(({ reused }) => !reused).toSorted(),
  };
}

const reading = (name) => `require('node:fs').readFileSync('data/${name}', 'utf8')`;
const dataFiles = (names, text) => Object.fromEntries(names.map((name) => [`data/${name}`, text]));

onEitherRunner((toolchain) => {
  const isJest = toolchain.runner === 'jest';

  test('every way to look at a file makes it an input of that test file', async () => {
    const cases = {
      blob: `await (await fs.openAsBlob('data/blob')).text()`,
      stream: `await fs.createReadStream('data/stream').toArray()`,
      handle: `await fs.promises.open('data/handle').then((file) => file.readFile().finally(() => file.close()))`,
      json: `require('../data/json.json')`,
      link: `fs.readlinkSync('data/link')`,
      real: `await orStrict(() => fs.realpathSync.native('data/real') && '')`,
      disk: `await orStrict(() => fs.statfsSync('data/disk') && '')`,
      missing: `await orStrict(() => fs.readFileSync('data/missing'))`,
      required: `await orStrict(() => require('../later/required'))`,
      imported: `await orStrict(async () => (await ${isJest ? 'require' : 'import'}('../later/' + 'imported.js')).default)`,
      dotenv: `(process.loadEnvFile('data/dotenv'), ${isJest ? `require('node:vm').runInThisContext('process')` : 'process'}.env.FROM_FILE)`,
      ...(fs.globSync && { glob: `fs.globSync('globbed/*.txt')` }),
    };
    const project = createProject(toolchain, {
      ...filesFor({ ...cases, untouched: `'strict'` }),
      ...dataFiles(['blob', 'stream', 'handle'], 'strict'),
      'data/json.json': '"strict"',
      'data/dotenv': 'FROM_FILE=strict',
      'globbed/strict.txt': '',
    });
    const link = path.join(project.root, 'data/link');
    fs.symlinkSync('strict', link);
    expect((await mutate(project)).survived).toEqual([]);

    project.write({
      ...dataFiles(['blob', 'stream', 'handle', 'real', 'disk', 'missing'], 'lax'),
      'data/json.json': '"lax"',
      'data/dotenv': 'FROM_FILE=lax',
      'globbed/strict.txt': undefined,
    });
    fs.unlinkSync(link);
    fs.symlinkSync('lax', link);
    const names = Object.keys(cases).toSorted();
    const read = names.filter((name) => name !== 'required' && name !== 'imported');
    expect(await mutate(project)).toEqual({ survived: read, anew: read });

    const store = project.read('.flipmut/store.json');
    project.write({ 'later/required.json': '"lax"' });
    expect((await mutate(project)).survived).toEqual([...read, 'required'].toSorted());
    project.write({
      '.flipmut/store.json': store,
      'later/required.json': undefined,
      'later/imported.js': 'export default "lax";',
    });
    expect((await mutate(project)).survived).toEqual([...read, 'imported'].toSorted());
  });

  test('what JavaScript cannot be seen to read is not reused', async () => {
    const server = net.createServer((socket) => socket.end('strict'));
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => server.close());
    const ask = (port) => `await require('node:net').connect(${port}, '127.0.0.1').toArray()`;
    const project = createProject(
      toolchain,
      filesFor({
        own: `await new Promise((resolve) => {
          const server = require('node:net').createServer((socket) => { socket.end('strict'); server.close(); });
          server.listen(0, '127.0.0.1', async () => resolve(${ask('server.address().port')}));
        })`,
      }),
    );
    await mutate(project);
    expect(await mutate(project)).toEqual({ survived: [], anew: [] });

    const run = `require('node:child_process').execFileSync(process.execPath, ['-v'])`;
    const withSetup = createProject(
      toolchain,
      { ...filesFor({ any: `'strict'` }), 'setup.cjs': `module.exports = () => { ${run}; };` },
      { [toolchain.runner]: { globalSetup: './setup.cjs' } },
    );
    const alone = (text) => createProject(toolchain, filesFor({ any: text }));
    for (const blind of [
      withSetup,
      alone(ask(server.address().port)),
      alone(`await orStrict(() => process.dlopen({}, 'addon.node'))`),
      ...(fs.globSync
        ? [
            alone(
              `new (process.getBuiltinModule('node:sqlite').DatabaseSync)(':memory:') && 'strict'`,
            ),
          ]
        : []),
    ]) {
      await mutate(blind);
      expect(Object.values(JSON.parse(blind.read('.flipmut/store.json')).store.testFiles)).toEqual([
        { file: 'test/any.test.js', batches: [] },
      ]);
    }
  });

  test('listed variables, generated packages and dates count for the test files that use them', async () => {
    const soon = new Date(Date.now() + 3_600_000).toISOString();
    const project = createProject(toolchain, {
      ...filesFor({
        copied: `require('front').settings.SHOP_MODE`,
        dated: `Date.now() < Date.parse(require('../data/offer.json')) && 'strict'`,
        generated: `require('client')`,
        later: `require('lister').settings.SHOP_MODE`,
        lowered: `require('lowering').get('shop_mode')`,
        plain: `Date.now() && 'strict'`,
      }),
      'data/offer.json': JSON.stringify(soon),
      'node_modules/front/index.js': `module.exports = require('lister');`,
      'node_modules/lister/index.js': 'exports.settings = { ...process.env, unrelated: 1 };',
      'node_modules/lowering/index.js': `const all = Object.entries(process.env);
        exports.get = (key) => all.find(([name]) => name.toLowerCase() === key)[1];`,
      'node_modules/client/index.js': `module.exports = require('.generated/client');`,
      'node_modules/.generated/client.js': `module.exports = 'strict';`,
      // Moves the clock of flipmut and its workers, as the passing of time would.
      'node_modules/later.cjs': `const { now } = Date; const ahead = Number(require('fs').readFileSync(__dirname + '/ahead'));
        Date.now = () => now() + ahead;`,
      'node_modules/ahead': '0',
    });
    const NODE_OPTIONS = `--require=${JSON.stringify(path.join(project.root, 'node_modules/later.cjs'))}`;
    const env = { NODE_OPTIONS, SHOP_MODE: 'strict' };
    expect((await mutate(project, env)).survived).toEqual([]);

    project.write({
      'node_modules/.generated/client.js': `module.exports = 'lax';`,
      'node_modules/ahead': '7200000',
    });
    const changed = ['dated', 'generated'];
    expect(await mutate(project, { ...env, UNRELATED: '1' })).toEqual({
      survived: changed,
      anew: changed,
    });
    expect((await mutate(project, { ...env, SHOP_MODE: 'lax' })).anew).toEqual([
      'copied',
      'later',
      'lowered',
    ]);
    expect(project.warnings).toBe('');

    await mutate(project, { ...env, SHOP_MODE: 'lax', TZ: 'Etc/UTC' });
    expect(project.warnings).toContain('not reused, because of a change to the variable TZ.');
  });

  // Jest gives the tests a proxy of its own.
  test.skipIf(isJest)('the watched variables behave like those of Node', async () => {
    const project = createProject(toolchain, {
      ...filesFor({ any: `'strict'` }),
      'test/env.test.js': `import '../src/any.js'; import v8 from 'node:v8'; import { execFileSync } from 'node:child_process';
        test('are cloned', () => {
          expect(structuredClone({ all: [process.env] }).all[0].WORD).toBe('word');
          expect(v8.deserialize(v8.serialize(process.env)).WORD).toBe('word');
          expect(() => structuredClone(() => {})).toThrow('could not be cloned');
        });
        test('are inherited', () => {
          expect(process.env.hasOwnProperty('WORD')).toBe(true);
          const env = Object.create(process.env);
          env.OWN = 'own';
          expect([process.env.OWN, Object.keys(env)]).toEqual([undefined, ['OWN']]);
          const script = 'process.env.WORD + process.env.OWN';
          expect(execFileSync(process.execPath, ['-p', script], { env, encoding: 'utf8' })).toBe('wordown\\n');
        });`,
    });
    expect((await mutate(project, { WORD: 'word' })).survived).toEqual([]);
  });
});

test('what Node, a native compiler or a custom environment reads first counts too', async () => {
  const project = createProject(
    toolchains.vitest4,
    {
      ...filesFor({
        environment: 'globalThis.WORD',
        option: 'process.env.FROM_OPTION',
      }),
      'data/option': 'FROM_OPTION=strict',
      'node_modules/vitest-environment-mine/package.json':
        '{ "type": "module", "main": "index.js" }',
      'node_modules/vitest-environment-mine/index.js': `import fs from 'node:fs';
        const word = fs.readFileSync('data/word', 'utf8');
        export default { name: 'mine', viteEnvironment: 'ssr', setup: (global) => ((global.WORD = word), { teardown() {} }) };`,
      'data/word': 'strict',
      'tsconfig.json': '{ "extends": "./data/base" }',
      'data/base.json': '{}',
    },
    { vitest: { environment: 'mine', execArgv: ['--env-file=data/option'] } },
  );
  expect((await mutate(project)).survived).toEqual([]);
  project.write({ 'data/word': 'lax' });
  expect((await mutate(project)).survived).toEqual(['environment']);
  project.write({ 'data/option': 'FROM_OPTION=lax' });
  expect((await mutate(project)).survived).toEqual(['environment', 'option']);
  project.write({ 'data/base.json': '{ "compilerOptions": {} }' });
  expect((await mutate(project)).anew).toEqual(['environment', 'option']);
});

onEitherRunner((toolchain) => {
  test('what is read once, by a dependency, the config, a plugin or the set-up, counts for all', async () => {
    const shared = {
      'setup.cjs': `module.exports = () => { process.env.SEED = ${reading('seed')}; process.env.COPY = process.env['ORIG' + 'INAL']; };`,
      'node_modules/settings/index.js': `let text; exports.get = () => (text ??= ${reading('settings')});`,
    };
    const configs = {
      jest: {
        'jest.config.json': undefined,
        'jest.config.js': `process.env.CONFIGURED = ${reading('config')}; module.exports = { globalSetup: './setup.cjs' };`,
        'babel.config.js': `const text = ${reading('plugin')};
          const inline = () => ({ visitor: { StringLiteral({ node }) { if (node.value === 'INLINED') node.value = text; } } });
          module.exports = { plugins: ['@babel/plugin-transform-modules-commonjs', [inline, { text }]] };`,
      },
      vitest: {
        'vitest.config.mjs': `import fs from 'node:fs';
          const inline = (code) => code.includes('INLINED') ? code.replace('INLINED', fs.readFileSync('data/plugin', 'utf8')) : undefined;
          export default {
            plugins: [{ name: 'inline', transform: inline }],
            test: { globals: true, globalSetup: './setup.cjs', env: { CONFIGURED: fs.readFileSync('data/config', 'utf8') } },
          };`,
      },
    };
    const project = createProject(toolchain, {
      ...filesFor({
        settings: `require('settings').get()`,
        settingsAgain: `require('settings').get()`,
        seed: 'process.env.SEED',
        config: 'process.env.CONFIGURED',
        plugin: `'INLINED'`,
        variable: 'process.env.COPY',
      }),
      ...dataFiles(['settings', 'seed', 'config', 'plugin'], 'strict'),
      ...shared,
      ...configs[toolchain.runner],
    });
    const job = (id) => ({ ORIGINAL: 'strict', CI: 'true', GITHUB_RUN_ID: id, BUILD_ID: id });
    expect((await mutate(project, job('1'))).survived).toEqual([]);

    const moved = createFolder();
    fs.cpSync(project.root, moved, { recursive: true, verbatimSymlinks: true });
    project.root = moved;
    expect(await mutate(project, job('2'))).toEqual({ survived: [], anew: [] });

    const store = project.read('.flipmut/store.json');
    const after = async (name, env) => {
      project.write({ '.flipmut/store.json': store, ...dataFiles([name], 'lax') });
      const { survived } = await mutate(project, { ...job('3'), ...env });
      project.write(dataFiles([name], 'strict'));
      return survived;
    };
    expect(await after('settings')).toEqual(['settings', 'settingsAgain']);
    for (const name of ['seed', 'config', 'plugin']) expect(await after(name)).toEqual([name]);
    expect(await after('unread', { ORIGINAL: 'lax' })).toEqual(['variable']);
  });
});
