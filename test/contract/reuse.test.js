import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createFolder, createProject, onEitherRunner, onEveryVersion } from '../support/project.js';
import { edit, judgedAnew, shop, SHOP_OPERATORS } from '../support/shop.js';

onEveryVersion((toolchain) => {
  test('a verdict is reused until a fixture, variable or snapshot that it rests on changes', async () => {
    const project = createProject(toolchain, {
      ...shop,
      'test/unit.test.js': `import { UNIT } from '../src/price.js'; test('unit', () => { expect(UNIT).toMatchSnapshot(); });`,
    });
    const mutate = (env) => project.mutate([SHOP_OPERATORS], { env });
    const first = await mutate();
    expect(first.verdicts).toMatchObject({
      '* → /': 'Killed',
      '"!" → ""': 'Survived',
      '"kg" → ""': 'Survived',
    });

    const again = await mutate({ UNREAD: 'changed' });
    expect([again.verdicts, again.coverage, again.tests]).toEqual([
      first.verdicts,
      first.coverage,
      first.tests,
    ]);
    expect([judgedAnew(again), again.profile.workerStarts.count]).toEqual([[], 0]);

    const header =
      toolchain.runner === 'vitest'
        ? 'Vitest Snapshot v1'
        : `Jest Snapshot v1, ${toolchain.title.endsWith('29') ? 'https://goo.gl/fbAQLP' : 'https://jestjs.io/docs/snapshot-testing'}`;
    project.write({
      'test/order.json': '{ "amount": 3, "count": 1, "total": 3 }',
      'test/__snapshots__/unit.test.js.snap': `// ${header}\n\nexports[\`unit 1\`] = \`"kg"\`;\n`,
    });
    const changed = await mutate({ SHOP_LABEL: 'a!' });
    expect(changed.verdicts).toMatchObject({
      '* → /': 'Survived',
      '"!" → ""': 'Killed',
      '"kg" → ""': 'Killed',
    });
  });
});

onEitherRunner((toolchain) => {
  test('each edit costs the verdicts that depend on it, and no others', async () => {
    const project = createProject(toolchain, shop);
    const mutate = (...args) => project.mutate([SHOP_OPERATORS, ...args]);
    const first = await mutate();

    for (const file of Object.keys(shop).filter((name) => name.endsWith('.js'))) {
      project.write({ [file]: `// A comment.\n\n${shop[file]}` });
    }
    edit(project, 'src/round.js', 'value < 1', 'value < 2');
    const commented = await mutate();
    expect([judgedAnew(commented), commented.profile.baseline.count]).toEqual([[], 0]);
    expect(commented.mutants['* → /']).toMatchObject({
      id: first.mutants['* → /'].id,
      location: { start: { line: 6 } },
    });

    edit(project, 'src/round.js', 'Math.round(value)', '6');
    const calleeChanged = await mutate();
    expect(calleeChanged.verdicts['* → /']).toBe('Survived');
    expect(judgedAnew(calleeChanged)).toEqual(['"kg" → ""', '* → /']);
    expect(calleeChanged.history).toMatchObject({
      newlyUndetected: [first.mutants['* → /'].id],
      trend: [{}, {}],
    });

    edit(project, 'src/round.js', 'return 6', 'return value');
    project.write({
      'test/unit.test.js': `import { UNIT } from '../src/price.js'; test('unit', () => { expect(UNIT).toBe('kg'); });`,
    });
    expect((await mutate()).verdicts).toMatchObject({ '"kg" → ""': 'Killed', '* → /': 'Killed' });

    edit(project, 'test/check.js', 'toBe(expected)', 'toBeDefined()');
    const weakened = await mutate('--mutate=src/price.js', '--mutate=src/p*.js');
    expect([weakened.verdicts['* → /'], judgedAnew(weakened), weakened.files.length]).toEqual([
      'Survived',
      ['* → /'],
      1,
    ]);

    project.write({ 'package-lock.json': '{}' });
    expect(Object.values((await mutate()).mutants).filter(({ reused }) => reused)).toEqual([]);
  });

  test('code that runs only while a mutant is on is part of what its verdict rests on', async () => {
    const project = createProject(toolchain, {
      'src/a.js':
        'function fallback() { return "same"; }\nexport function pick() { return true ? "same" : fallback(); }',
      'a.test.js': `import { pick } from './src/a.js'; test('picks', () => { expect(pick()).toBe(process.env.SECRET_WORD.slice(0, 4)); expect(pick()).not.toBe(0); });`,
    });
    const mutate = () =>
      project.mutate(['--operators=boolean-literal'], { env: { SECRET_WORD: 'same-and-secret' } });
    expect((await mutate()).verdicts).toEqual({ 'true → false': 'Survived' });
    edit(project, 'src/a.js', 'return "same";', 'return process.env.SECRET_WORD;');
    const { verdicts, profile } = await mutate();
    expect([verdicts, profile.baseline.count]).toEqual([{ 'true → false': 'Killed' }, 0]);
    // The last two are what the runner itself looks at.
    expect(project.read('.flipmut/store.json')).not.toMatch(
      /and-secret|flipmut-test-|BUILD_ID|file:src/,
    );

    // As a CI cache is: on another machine, in another folder.
    const moved = createFolder();
    fs.cpSync(project.root, moved, { recursive: true, verbatimSymlinks: true });
    project.root = moved;
    expect(judgedAnew(await mutate())).toEqual([]);
  });

  const EDITS = [
    ['src/round.js', 'Math.round(value)', 'Math.max(value, 6)'],
    ['src/round.js', 'value < 1', 'value + 1 < 2'],
    ['src/price.js', 'name + "!"', 'name + "?" + UNIT'],
    ['src/price.js', 'export const UNIT', '// Note.\nconst spare = "x";\nexport const UNIT'],
    ['src/price.js', 'amount * count', 'count * amount + 0'],
    ['test/check.js', 'toBe(expected)', 'toBeGreaterThan(0)'],
    ['test/order.json', '"amount": 3, "count": 2', '"amount": 6, "count": 1'],
    ['test/label.test.js', "toMatch(process.env.SHOP_LABEL ?? 'a')", 'toMatch(/a./)'],
    [
      'test/price.test.js',
      "test('total',",
      "test('unit', () => same(price.UNIT.length, 2));\ntest( 'total',",
    ],
  ];
  const steps = Number(process.env.FLIPMUT_EDIT_STEPS ?? 4);

  test(
    'after each of a series of random edits, reuse gives what --force gives',
    { timeout: 60_000 * steps },
    async () => {
      const [reusing, forced] = [createProject(toolchain, shop), createProject(toolchain, shop)];
      const seed = toolchain.runner === 'jest' ? 1 : 2;
      const series = fc.sample(fc.shuffledSubarray(EDITS, { minLength: 1, maxLength: 2 }), {
        seed,
        numRuns: steps,
      });
      const essence = ({ mutants, coverage, tests }) => [
        Object.values(mutants).map(({ id, status, location, coveredBy }) => ({
          id,
          status,
          location,
          coveredBy,
        })),
        coverage,
        tests,
      ];
      const applied = new Set();
      let reused = 0;
      await reusing.mutate([SHOP_OPERATORS]);
      for (const edits of series) {
        for (const each of edits) {
          const [file, from, to] = each;
          const isUndo = applied.delete(each) || !applied.add(each);
          for (const project of [reusing, forced])
            edit(project, file, ...(isUndo ? [to, from] : [from, to]));
        }
        const result = await reusing.mutate([SHOP_OPERATORS]);
        expect(essence(result), JSON.stringify(edits)).toEqual(
          essence(await forced.mutate([SHOP_OPERATORS, '--force'])),
        );
        reused += Object.values(result.mutants).filter((mutant) => mutant.reused).length;
      }
      expect(reused).toBeGreaterThan(0);
    },
  );

  test('a run with other operators keeps the results of the first, and ignores side files of another shape', async () => {
    const project = createProject(toolchain, shop);
    await project.mutate(['--operators=arithmetic']);
    project.write({
      '.flipmut/imports.json': project
        .read('.flipmut/imports.json')
        .replace('"modules":{', '"modules":{"a":1,'),
      '.flipmut/runs.json': '{ "a": 1 }',
    });
    await project.mutate(['--operators=string-literal']);
    const again = await project.mutate(['--operators=arithmetic']);
    expect([again.verdicts['* → /'], judgedAnew(again)]).toEqual(['Killed', []]);
  });

  test('only test files that can load a mutated file are run', async () => {
    const project = createProject(toolchain, {
      'src/a.js': 'export const word = "word";',
      'src/b.js': 'export const other = 1;',
      'other.test.js': "import './src/b.js'; test('other', () => { throw new Error('It ran'); });",
      'computed.test.js': `test('computed', async () => { const name = './src/a.js'; expect((${toolchain.runner === 'jest' ? 'require' : 'await import'}(name)).word).toBe('word'); });`,
    });
    const args = ['--mutate=src/a.js', '--operators=value'];
    const { verdicts, warnings } = await project.mutate(args);
    expect([verdicts, warnings]).toEqual([{ '"word" → ""': 'Killed' }, []]);
    expect((await project.flipmut([...args, '--all-tests'])).output).toContain('other.test.js');
  });
});
