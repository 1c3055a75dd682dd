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
  test('a reload evaluates again the packages that hold state, and no others', async () => {
    const names = [...Object.keys(KEEPERS), 'modern'];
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
    const args = ['--operators=boolean-literal', '--mutate=src'];
    const expected = ['Survived', ...names.map(() => 'Killed')];
    const options = { env: { LOADS: log } };
    const first = await project.mutate([...args, '--sample=2', '--seed=1'], options);
    expect(new Set(fs.readFileSync(log, 'utf8').trim().split('\n')).size).toBe(1);

    // The stored baseline names the packages to a worker that makes no unmutated run.
    const { verdicts, profile } = await project.mutate(args, options);
    expect(Object.values(verdicts)).toEqual(expected);
    expect([first.profile.freshFiles, profile.baseline.count, profile.tiers.fresh.count]).toEqual([
      [],
      0,
      0,
    ]);
  });
});
