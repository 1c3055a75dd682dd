import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createFolder, createProject, onEveryVersion } from '../support/project.js';
import { toolchains } from '../support/toolchains.js';

const STRINGS = '--operators=string-literal';
const UNCOMPILED = { jest: { transform: {} } };
const words = (...names) => names.map((name) => `exports.${name} = () => "${name}";`).join('\n');
const statuses = ({ verdicts }) =>
  Object.fromEntries(Object.entries(verdicts).map(([label, it]) => [label.split('"')[1], it]));
const pragma = (name) => `/** @jest${'-'}environment ${name} */`;

/** Every file ran warm, and none needed a fresh environment. */
const expectFast = ({ profile }) =>
  expect([profile.freshFiles, profile.tiers.plain.count]).toEqual([[], 0]);

onEveryVersion((toolchain) => {
  test("a reload puts back Jest's own state, and what dependencies add to it", async () => {
    const leavesAllBehind = `const { tested } = require('./src/a'); require('matchers'); require('mocks');
      test('starts clean', () => {
        expect(tested()).toBeWord();
        expect({ loose: 1 }).not.toEqual({ loose: 2 });
        expect({ shown: 1 }).toMatchInlineSnapshot(\`
          {
            "shown": 1,
          }
        \`);
        expect([expect.toBeOwn, expect.not.toBeOwn, expect.getState().own, process.exitCode, jest.isMockFunction(setTimeout)])
          .toEqual([undefined, undefined, undefined, undefined, false]);
        expect(stub()).toBe('stub');
        expect(stub.mock.invocationCallOrder).toEqual([1]);
      });
      test('leaves it all behind', () => {
        expect.addEqualityTesters?.([(a) => (a?.loose ? true : undefined)]);
        expect.addSnapshotSerializer({ test: (it) => it?.shown, serialize: () => 'hidden' });
        expect.extend({ toBeOwn() {} });
        expect.setState({ own: true });
        process.exitCode = 0;
        jest.useFakeTimers({ legacyFakeTimers: true });
      });`;
    const project = createProject(
      toolchain,
      {
        'src/a.js': words('tested'),
        'node_modules/matchers/index.js':
          'expect.extend({ toBeWord: (word) => ({ pass: word.length > 0, message: () => "" }) });',
        'node_modules/mocks/index.js': 'globalThis.stub = jest.fn(() => "stub");',
        'a.test.js': leavesAllBehind,
        // Without a mock from a dependency, the dependencies stay loaded.
        'b.test.js': leavesAllBehind
          .replaceAll('process.exitCode', 'globalThis.exitCode')
          .replace("require('mocks')", "const stub = jest.fn(() => 'stub')"),
      },
      UNCOMPILED,
    );
    const result = await project.mutate([STRINGS]);
    expect(statuses(result)).toEqual({ tested: 'Killed' });
    expectFast(result);
  });

  test('a page keeps reporting errors, and passes nothing on that it cannot forget', async () => {
    const project = createProject(
      toolchain,
      {
        'src/a.js': `${words('handled', 'permanent')}
          exports.choose = () => (window.permanent ? exports.permanent() : "fallback");`,
        'a.test.js': `const { handled } = require('./src/a');
          test('a', () => {
            addEventListener('error', handled);
            removeEventListener('error', handled);
            Object.defineProperty(window, 'permanent', { value: true });
            document.body.addEventListener('click', () => handled()[0].length);
            document.body.click();
          });`,
        'b.test.js': "test('b', () => { expect(require('./src/a').choose()).not.toBe(''); });",
      },
      { dom: true, ...UNCOMPILED },
    );
    const result = await project.mutate([STRINGS]);
    expect(statuses(result)).toEqual({
      handled: 'Killed',
      permanent: 'NoCoverage',
      fallback: 'Killed',
    });
    expectFast(result);
  });

  test('a custom environment with state is made and torn down for each run, and can kill', async () => {
    const log = path.join(createFolder(), 'log');
    const project = createProject(
      toolchain,
      {
        'src/a.js': words('checked', 'judged', 'spare', 'polyfilled'),
        'stateful.js': `const log = (step) => require('fs').appendFileSync(${JSON.stringify(log)}, step);
          const seen = [];
          module.exports = class extends require('jest-environment-node').TestEnvironment {
            async setup() { await super.setup(); log('('); this.global.seen = seen; }
            handleTestEvent({ name, test }) {
              if (name === 'test_done' && !seen[1]) test.errors.push(new Error('empty'));
            }
            async teardown() { await super.teardown(); log(')'); if (!seen[0]) throw new Error('empty'); }
          };`,
        'a.test.js': `${pragma('./stateful.js')} const a = require('./src/a');
          test('a', () => { seen.push(a.checked(), a.judged(), a.spare()); });`,
        'polyfills.js': `module.exports = class extends require('jest-environment-jsdom').TestEnvironment {
            constructor(...args) { super(...args); Object.assign(this.global, { structuredClone, ID: process.env.JEST_WORKER_ID }); }
          };`,
        'b.test.js': `${pragma('./polyfills.js')}
          test('b', () => { expect(structuredClone(require('./src/a').polyfilled()) && ID).toBe(process.env.JEST_WORKER_ID); });`,
      },
      UNCOMPILED,
    );
    const result = await project.mutate([STRINGS, '--concurrency=2']);
    expect(statuses(result)).toEqual({
      checked: 'Killed',
      judged: 'Killed',
      spare: 'Survived',
      polyfilled: 'Killed',
    });
    expect(result.profile.freshFiles.map(({ file }) => file)).toEqual(['a.test.js']);
    const steps = fs.readFileSync(log, 'utf8');
    expect(steps.split(')').length).toBe(steps.split('(').length);
  });

  test('the filter, the sequencer and worker ids apply, and an obsolete snapshot kills', async () => {
    const filtered = toolchain === toolchains.jest30 ? 'test' : '({ test })';
    const own = (word) => `const { ${word} } = require('./src/a');
      test('${word}', () => {
        expect(process.env['DB_' + process.env.JEST_WORKER_ID]).toBe('made');
        if (${word}() && ${word === 'shot'}) expect(1).toMatchSnapshot();
      });`;
    const project = createProject(
      toolchain,
      {
        'src/a.js': words('shot', 'spare'),
        'filter.js': `module.exports = (paths) => ({ filtered: paths.filter((test) => !test.includes('live.')).map((test) => ${filtered}) });`,
        'sequencer.js': `module.exports = class extends require('@jest/test-sequencer').default {
          sort(tests) { return tests.filter((test) => !test.path.includes('slow.')); } };`,
        'up.js':
          "module.exports = ({ maxWorkers }) => { for (let id = 1; id <= maxWorkers; id++) process.env['DB_' + id] = 'made'; };",
        'a.test.js': own('shot'),
        'b.test.js': own('spare'),
        '__snapshots__/a.test.js.snap': `// Jest Snapshot v1, https://${toolchain === toolchains.jest30 ? 'jestjs.io/docs/snapshot-testing' : 'goo.gl/fbAQLP'}\n\nexports[\`shot 1\`] = \`1\`;\n`,
        'live.test.js': "require('./src/a'); throw new Error();",
        'slow.test.js': "require('./src/a'); throw new Error();",
      },
      {
        jest: {
          transform: {},
          maxWorkers: '1%',
          filter: '<rootDir>/filter.js',
          testSequencer: './sequencer.js',
          globalSetup: './up.js',
        },
      },
    );
    const result = await project.mutate([STRINGS, '--concurrency=2']);
    expect(statuses(result)).toEqual({ shot: 'Killed', spare: 'Survived' });
    expectFast(result);
  });
}, 'jest');

test('a test file is skipped only if the code that Jest executes cannot load the source', async () => {
  const log = path.join(createFolder(), 'log');
  const project = createProject(
    toolchains.jest30,
    {
      'src/a.js': words('hidden', 'injected', 'mapped'),
      'routes.js':
        "exports['/api/*'] = require('./src/a'); /** Jest takes all that for a comment. */",
      'a.test.js':
        "test('a', () => { expect(require('./routes')['/api/*'].hidden()).not.toBe(''); });",
      'inject.js':
        'exports.process = (code) => ({ code: "const auto = req" + "uire(\'./src/a\');" + code });',
      'b.auto.test.js': "test('b', () => { expect(auto.injected()).not.toBe(''); });",
      'node_modules/host/package.json': '{ "peerDependencies": { "peer": "*" } }',
      'node_modules/host/index.js': "module.exports = require('peer');",
      'c.test.js': "test('c', () => { expect(require('host').mapped()).not.toBe(''); });",
      'node_modules/note/index.js': `require('fs').writeFileSync(${JSON.stringify(log)}, '');`,
      'unrelated.test.js': "require('note'); test('unrelated', () => {});",
    },
    {
      jest: {
        transform: { 'auto\\.test\\.js$': './inject.js' },
        moduleNameMapper: { '^peer$': '<rootDir>/src/a.js' },
      },
    },
  );
  const result = await project.mutate([STRINGS, '--mutate=src/a.js']);
  expect(statuses(result)).toEqual({ hidden: 'Killed', injected: 'Killed', mapped: 'Killed' });
  expect(fs.existsSync(log)).toBe(false);
});

test.for([
  ['in band', {}, ['Timeout', 'Killed', 'Killed', 'Survived']],
  ['with forceExit', { forceExit: true }, Array(4).fill('Survived')],
])(
  'an endless timer, an exit code and a late log count as they do for Jest %s',
  async ([, config, expected]) => {
    const project = createProject(
      toolchains.jest30,
      {
        'src/a.js': `exports.run = (when) => {
        const spinner = setInterval(() => {}, 80);
        when(true, () => clearInterval(spinner));
        when(false, () => (process.exitCode = 1));
        setTimeout(() => when(false, () => console.log('late')), 200);
        when(false, () => setTimeout(() => {}, 100));
      };`,
        'a.test.js': "test('a', () => require('./src/a').run((isOn, step) => isOn && step()));",
      },
      { jest: { transform: {}, ...config } },
    );
    const result = await project.mutate(['--operators=boolean-literal']);
    const all = Object.values(result.verdicts).map((it) => it.replace('NoCoverage', 'Survived'));
    expect(all).toEqual(expected);
    expectFast(result);
  },
);

test('with --isolate, no two loads of a test file share a process', async () => {
  const project = createProject(
    toolchains.jest30,
    {
      'src/a.js': `exports.word = "seen"; exports.other = "spare";`,
      // Node's own modules are the same for every environment of a process.
      'a.test.js': `const dns = require('dns');
        dns.word ??= require('./src/a').word;
        require('./src/a');
        test('a', () => { expect(dns.word).toBe('seen'); });`,
    },
    UNCOMPILED,
  );
  expect(statuses(await project.mutate([STRINGS, '--isolate']))).toEqual({
    seen: 'Killed',
    spare: 'Survived',
  });
});

test('a Jest from the future runs warm if it passes the self-test, and otherwise plainly', async () => {
  const project = createProject(
    toolchains.jest30,
    {
      'src/a.js': words('seen'),
      'a.test.js': "test('a', () => { expect(require('./src/a').seen()).toBe('seen'); });",
    },
    UNCOMPILED,
  );
  fs.unlinkSync(path.join(project.root, 'node_modules/jest'));
  project.write({
    'node_modules/jest/package.json': '{ "version": "99.0.0", "bin": "bin/jest.js" }',
    'node_modules/jest/bin/jest.js': "require('jest-cli/bin/jest');",
  });
  expectFast(await project.mutate([STRINGS]));

  // Its runtime has stopped reading modules through the transformer.
  project.write({
    'node_modules/runtime.js': `module.exports = class extends require('jest-runtime').default {
      constructor(...args) { delete args[3].transform; super(...args); } };`,
    'jest.config.json': '{ "transform": {}, "runtime": "<rootDir>/node_modules/runtime.js" }',
  });
  const { code, output } = await project.flipmut([STRINGS, '--concurrency=1']);
  expect([code, output]).toEqual([0, expect.stringMatching(/self-test[^]*Score: 100/)]);
});
