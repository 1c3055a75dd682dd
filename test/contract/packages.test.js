// State that the unmutated tests leave in a package must neither hide a mutant nor kill it.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createFolder, createProject, onEveryVersion } from '../support/project.js';

const packageOf = (name, files, manifest = {}) =>
  Object.fromEntries(
    Object.entries({
      'package.json': JSON.stringify({ main: 'index.js', ...manifest }),
      ...files,
    }).map(([file, text]) => [`node_modules/${name}/${file}`, text]),
  );

/** So that the loads of a package can be counted. */
const ONE_WORKER = ['--concurrency=1', '--spot-checks=0'];

/** Each keeps one value out of sight in its own way. */
const KEEPERS = {
  closure:
    'module.exports = (() => { let kept; return { set: (value) => (kept = value), get: () => kept }; })();',
  field:
    'module.exports = new (class { #kept; set(value) { this.#kept = value; } get() { return this.#kept; } })();',
  weak: 'const kept = new WeakMap(); module.exports = { set(value) { kept.set(module.exports, value); }, get: () => kept.get(module.exports) };',
  worldwide: `const kept = (globalThis[Symbol.for('kept')] ??= {}); module.exports = { set: (value) => (kept.value = value), get: () => kept.value };`,
  front: `const back = require('back'); module.exports = { set: (value) => back.set(value), get: () => back.get() };`,
};

onEveryVersion((toolchain) => {
  test('a reload starts without the state that packages hold, however they hide it', async () => {
    const names = [...Object.keys(KEEPERS), 'modern', 'relay'];
    // Jest loads no ES module from a package without a flag.
    const modern =
      toolchain.runner === 'jest'
        ? packageOf('modern', { 'index.js': KEEPERS.closure })
        : packageOf(
            'modern',
            {
              'index.js': `export { default } from './kept.js';`,
              'kept.js':
                'let kept; export default { set: (value) => (kept = value), get: () => kept };',
            },
            { type: 'module' },
          );
    const imports = names.map((name) => `import ${name} from '${name}';`).join('\n');
    const project = createProject(toolchain, {
      ...Object.assign(
        {},
        ...Object.entries(KEEPERS).map(([name, text]) => packageOf(name, { 'index.js': text })),
      ),
      ...modern,
      // It is evaluated again through `import`, which first lists the names that it re-exports.
      ...packageOf('relay', {
        'index.js': `module.exports = require('./inner.js');`,
        'inner.js':
          'let kept; exports.set = (value) => ([kept] = [value]); exports.get = () => kept;',
      }),
      ...packageOf('back', { 'index.js': KEEPERS.closure }),
      ...packageOf('registry', {
        'index.js': `const names = new Set(); exports.clear = () => names.clear();
          exports.add = (name) => { if (names.has(name)) throw new Error('twice'); names.add(name); };`,
      }),
      ...packageOf('pure', {
        'index.js': 'const now = process.hrtime.bigint(); exports.loadedAt = () => now;',
      }),
      'src/wanted.js': `export const wanted = { ${names.map((name) => `${name}: true`).join(', ')} };`,
      'src/metrics.js': `import * as registry from 'registry';
        const run = (step, isOn) => isOn && step();
        run(registry.clear, true);
        registry.add('hits');`,
      'helper.js': `${imports}\nimport { wanted } from './src/wanted.js';
        export const all = { ${names.join(', ')} };
        for (const name in all) if (wanted[name]) all[name].set('on');`,
      'a.test.js': `import fs from 'node:fs'; import { all } from './helper.js';
        import { loadedAt } from 'pure'; import './src/metrics.js';
        test('is set up', () => {
          fs.appendFileSync(process.env.LOADS, loadedAt() + '\\n');
          for (const keeper of Object.values(all)) expect(keeper.get()).toBe('on');
        });`,
    });
    const log = path.join(createFolder(), 'loads');
    const args = ['--operators=boolean-literal', '--mutate=src', ...ONE_WORKER];
    const expected = ['Survived', ...names.map(() => 'Killed')];
    const options = { env: { LOADS: log } };
    const first = await project.mutate([...args, '--sample=2', '--seed=1'], options);
    expect(new Set(fs.readFileSync(log, 'utf8').trim().split('\n')).size).toBe(1);

    // This worker makes no unmutated run.
    const { verdicts, profile } = await project.mutate(args, options);
    expect(Object.values(verdicts)).toEqual(expected);
    expect([first.profile.freshFiles, profile.baseline.count, profile.tiers.fresh.count]).toEqual([
      [],
      0,
      0,
    ]);
  });

  test('a package whose objects can be put back is evaluated once', async () => {
    const log = path.join(createFolder(), 'loads');
    const noteLoad = `require('node:fs').appendFileSync(${JSON.stringify(log)}, 'x');`;
    const project = createProject(toolchain, {
      ...packageOf('host', {
        'index.js': `${noteLoad} const cache = new Map(), list = [], bytes = new Uint8Array(1);
          exports.plugins = {};
          exports.lazy = () => require('./lazy.js');
          exports.fill = () => { cache.set('key', 1); list.push(1); bytes[0]++; };
          exports.filled = () => [cache.size, list.length, bytes[0]];`,
        'lazy.js': 'exports.settings = {};',
      }),
      ...packageOf('plugin', { 'index.js': `${noteLoad} require('host').plugins.on = true;` }),
      'src/a.js': `const host = require('host');
        const run = (step, isOn) => isOn && step();
        run(host.fill, true);
        run(() => require('plugin'), true);
        run(() => (host.lazy().settings.on = 1), true);
        run(() => (host.plugins.stray = 1), false);
        run(() => {}, true);`,
      'a.test.js': `const host = require('host'); require('./src/a.js');
        test('is set up', () => {
          expect([host.filled(), host.plugins, host.lazy().settings]).toEqual([[1, 1, 1], { on: true }, { on: 1 }]);
        });`,
    });
    const { verdicts, profile } = await project.mutate([
      '--operators=boolean-literal',
      ...ONE_WORKER,
    ]);
    expect(Object.values(verdicts)).toEqual(['Killed', 'Killed', 'Killed', 'Killed', 'Survived']);
    expect([fs.readFileSync(log, 'utf8'), profile.tiers.fresh.count]).toEqual(['xx', 0]);
  });

  test.runIf(toolchain.runner === 'jest')(
    'packages that tests reset themselves start clean',
    async () => {
      const project = createProject(toolchain, {
        ...packageOf('store', { 'index.js': 'exports.items = [];' }),
        'src/a.js': `const add = (isOn) => isOn && require('store').items.push(1); add(true); add(false);`,
        'a.test.js': `afterEach(() => jest.resetModules());
        test.each([1, 2])('adds one', () => { require('./src/a.js'); expect(require('store').items).toEqual([1]); });`,
      });
      const { verdicts, profile } = await project.mutate(['--operators=boolean-literal']);
      expect([Object.values(verdicts), profile.freshFiles]).toEqual([['Killed', 'Killed'], []]);
    },
  );

  test("a reload starts without the state that Node's own modules and `performance` hold", async () => {
    /** How each is set, and whether it is. */
    const STATES = [
      ['events.defaultMaxListeners = 50', 'new events().getMaxListeners() === 50'],
      ['http.globalAgent.maxSockets = 20', 'http.globalAgent.maxSockets === 20'],
      ['http.globalAgent.options.own = 1', 'http.globalAgent.options.own === 1'],
      ['util.inspect.defaultOptions.depth = 7', 'util.inspect.defaultOptions.depth === 7'],
      ["dns.setDefaultResultOrder('ipv4first')", "dns.getDefaultResultOrder() === 'ipv4first'"],
      ['stream.setDefaultHighWaterMark(!0, 3)', 'stream.getDefaultHighWaterMark(!0) === 3'],
      ['zlib.Gzip.prototype.own = 1', 'zlib.Gzip.prototype.own === 1'],
      ['URLSearchParams.prototype.own = 1', 'URLSearchParams.prototype.own === 1'],
      ["performance.mark('up')", "performance.getEntriesByName('up').length > 0"],
      ["channels.subscribe('up', () => {})", "channels.hasSubscribers('up')"],
      ['process.umask(0o57)', 'process.umask() === 0o57'],
    ];
    const imports = ['events', 'http', 'util', 'dns', 'stream', 'zlib']
      .map((name) => `import ${name} from 'node:${name}';`)
      .concat("import channels from 'node:diagnostics_channel';")
      .join('\n');
    const project = createProject(toolchain, {
      'src/boot.js': `${imports}\nexport const steps = [${STATES.map(([set]) => `[true, () => (${set})]`)}];`,
      'a.test.js': `${imports}\nimport { steps } from './src/boot.js';
        for (const [isOn, step] of steps) if (isOn) step();
        test('boots', () => { expect([${STATES.map(([, isSet]) => isSet)}]).not.toContain(false); });`,
    });
    const { verdicts, profile } = await project.mutate(['--operators=boolean-literal']);
    expect(Object.values(verdicts)).toEqual(STATES.map(() => 'Killed'));
    expect([profile.freshFiles, profile.tiers.fresh.count]).toEqual([[], 0]);
  });
});
