import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { checkOptions, settingsFrom } from '../../src/config/options.ts';
import { Fingerprint } from '../../src/analysis/fingerprint.ts';
import { overviewOf } from '../../src/store/overview.ts';
import { recordRun } from '../../src/store/record.ts';
import { StoreFile } from '../../src/store/store.ts';
import { ProjectState } from '../../src/store/project-state.ts';
import { choose, inOrderOfValue, seedOf, shardOf } from '../../src/workspace/scope/choice.ts';
import { instrumented } from '../support/execute.js';
import { createFolder } from '../support/project.js';

describe('fingerprints', () => {
  const differences = (before, after, file = 'a.ts') => {
    const [a, b] = [before, after].map((text) => new Fingerprint(file, text));
    return [
      a.outline !== b.outline && 'outline',
      ...a.bodies.map(({ hash }, part) => hash !== b.bodies[part]?.hash && `body ${part}`),
    ].filter(Boolean);
  };
  test.each([
    ['f(a)\ng()', '// note\n\nf( a ) /* more */\r\n\r\n  g()\n', []],
    ['function f() { return 1 }', 'function f() { return\n1 }', ['body 0']],
    ['function f() {}\nconst g = () => 1', 'function f() {}\nconst g = () => 2', ['body 1']],
    ['function f(a) {}', 'function f(a = 1) {}', ['outline']],
    ['`a\nb`', '`a\n\nb`', ['outline']],
    ['f()', '/** @jsx h */ f()', ['outline']],
    [
      "import a from 'a'; function f() { a }",
      "import a from 'a'; function f() { b }",
      ['outline', 'body 0'],
    ],
    ['not code (', 'not code  (', ['outline']],
  ])('%j to %j changes %j', (before, after, expected) =>
    expect(differences(before, after)).toEqual(expected),
  );
});

describe('what dependencies notice', () => {
  test.each([
    [
      'a module that shadows a folder',
      { code: { 'src/a/index.js': 'all' } },
      { 'src/a.js': '' },
      false,
    ],
    ['a manual mock', { code: { 'src/b.js': 'all' } }, { 'src/__mocks__/b.js': '' }, false],
    ['a new neighbour', { code: { 'src/b.js': 'all' } }, { 'src/c.js': '' }, true],
    [
      'a new match of a pattern',
      { code: { 'src/pages.js': 'all' } },
      { 'src/a/new.js': '' },
      false,
    ],
    ['a file that was missing', { others: ['file:data/none'] }, { 'data/none': '' }, false],
    ['a new entry in a listed folder', { others: ['folder:data'] }, { 'data/b': '' }, false],
    ['other content in a listed folder', { others: ['folder:data'] }, { 'data/a': '2' }, true],
    ['other content in a copied folder', { others: ['tree:data'] }, { 'data/a': '2' }, false],
  ])('%s', (_name, dependencies, change, holds) => {
    const root = createFolder({
      'src/a/index.js': '',
      'src/b.js': '',
      'src/pages.js': "import.meta.glob('./a/*.js')",
      'data/a': '1',
    });
    const look = () =>
      new ProjectState({
        root,
        startedAt: 0,
        setup: { digest: '' },
        outputs: [],
        environment: {},
        printOf: () => undefined,
      });
    const stamped = look().withDigest({ code: {}, others: [], ...dependencies });
    for (const [name, text] of Object.entries(change)) {
      fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
      fs.writeFileSync(path.join(root, name), text);
    }
    expect(look().isUnchanged(stamped)).toBe(holds);
  });
});

describe('the store', () => {
  const version1 = fs.readFileSync(
    path.join(import.meta.dirname, '../fixtures/store-1/store.json'),
    'utf8',
  );
  const holding = (text) => {
    const root = createFolder({ '.flipmut/store.json': text });
    const texts = () =>
      fs
        .readdirSync(path.join(root, '.flipmut'))
        .map((name) => fs.readFileSync(path.join(root, '.flipmut', name), 'utf8'));
    return { file: new StoreFile(root), root, texts };
  };

  test('of format 1 opens whole', () => {
    const { file } = holding(version1);
    expect([file.read(), file.warnings.size]).toEqual([JSON.parse(version1).store, 0]);
    expect(overviewOf(file.read()).modules.map((module) => [module.file, module.score])).toEqual([
      ['src/round.js', 0],
      ['src/price.js', expect.closeTo(100 / 3)],
    ]);
  });

  test.each([version1.slice(0, 200), version1.replace('Survived', 'Killed'), '', 'null'])(
    'is set aside when damaged (%#)',
    async (text) => {
      const { file, texts } = holding(text);
      await file.update((store) => store.trend.push({ score: 1 }));
      expect([file.read().trend, [...file.warnings], texts()]).toEqual([
        [{ score: 1 }],
        [expect.stringContaining('is damaged')],
        expect.arrayContaining([text]),
      ]);
    },
  );

  test('of a newer version is left alone', async () => {
    const { file, texts } = holding('{"version":99}');
    expect(file.read().mutants).toEqual({});
    await file.update((store) => store.trend.push('new'));
    expect([[...file.warnings], texts()]).toEqual([
      [expect.stringContaining('newer flipmut')],
      ['{"version":99}'],
    ]);
  });

  test("waits for another run's lock, keeps both runs' parts, and breaks a dead run's lock", async () => {
    const { root, file } = holding(version1);
    const lock = path.join(root, '.flipmut/store.json.lock');
    fs.mkdirSync(lock);
    const updates = ['a', 'b'].map((id) =>
      new StoreFile(root).update((store) => (store.mutants[id] = {})),
    );
    expect(file.read().mutants).not.toHaveProperty('a');
    fs.utimesSync(lock, 0, 0);
    await Promise.all(updates);
    expect(file.read().mutants).toMatchObject({ a: {}, b: {} });
  });

  test('keeps a bounded trend, and only mutants that still exist', () => {
    const root = createFolder({ 'a.js': '', 'b.js': '' });
    const store = { testFiles: {}, mutants: {}, trend: [] };
    const record = (file, id, status) =>
      recordRun(
        store,
        {
          root,
          invocation: { filters: [], runnerArgs: [] },
          tests: [],
          counts: {},
          files: [{ mutants: [{ id, file, status, location: { start: {} }, coveredBy: [] }] }],
        },
        { living: new Map([[file, new Set([id])]]), extendsTrend: true },
      );
    record('b.js', 'b', 'Killed');
    for (let run = 0; run < 300; run++) record('a.js', `a${run}`, run % 2 ? 'Killed' : 'Survived');
    expect([store.trend.length, Object.keys(store.mutants), store.trend[0].modules]).toEqual([
      200,
      ['b', 'a299'],
      { 'a.js': 0, 'b.js': 100 },
    ]);
  });
});

describe('fewer mutants', () => {
  const { mutants } = instrumented(
    'function f(a) {\n  if (a > 1) throw a;\n  return a + 2;\n}\nfunction g(b) {\n  b.push("x");\n}',
    { operators: ['all'] },
  );
  const settings = (options) => settingsFrom(checkOptions(options, 'the test'));

  test('a cap per function keeps the highest priorities', () => {
    const kept = choose(mutants, settings({ maxPerFunction: 2 })).map(
      ({ functionName, category }) => `${functionName} ${category}`,
    );
    expect(kept.toSorted()).toEqual(['f conditional', 'f exception', 'g deletion', 'g deletion']);
  });

  test('extreme takes all of one line, which the seed decides', () => {
    const linesFor = (seed) => [
      ...new Set(
        choose(mutants, settings({ extreme: true }), seed).map(
          ({ location }) => location.start.line,
        ),
      ),
    ];
    const drawn = [1, 2, 3, 4, 5, 6].map(linesFor);
    expect(drawn.every((lines) => lines.length === 1) && new Set(drawn.flat()).size > 1).toBe(true);
    expect(linesFor(1)).toEqual(drawn[0]);
  });

  test('shards are even, and together the whole', () => {
    const shards = [1, 2, 3].map((index) => shardOf(mutants, { index, total: 3 }));
    expect(new Set(shards.flat())).toEqual(new Set(mutants));
    expect(shards[0].length - shards[2].length).toBeLessThanOrEqual(1);
    expect(() => seedOf(settings({ shard: '1/2', sample: 5 }))).toThrow('the same --seed');
    expect(() => settings({ shard: '3/2' })).toThrow('K from 1 to N');
  });

  test('weak modules go first, and under a budget error handling goes before that', () => {
    const store = {
      mutants: { 1: { file: 'strong', status: 'Killed' }, 2: { file: 'weak', status: 'Survived' } },
    };
    const two = [
      { file: 'strong', category: 'exception' },
      { file: 'weak', category: 'value' },
    ];
    expect([false, true].map((hasBudget) => inOrderOfValue(two, store, hasBudget)[0].file)).toEqual(
      ['weak', 'strong'],
    );
  });
});
