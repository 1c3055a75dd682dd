import { expect, test } from 'vitest';
import { createProject, onBothRunners } from '../support/project.js';

const files = {
  'src/sums.js': `export const isAdult = (age) => age >= 18;
export function count(to) { let n = 0; while (n < to) n++; return n; }
export const isShort = (text) => text.length <= 3;
export const isFree = (price) => price > 0;`,
  'a.test.js': `import { count, isAdult } from './src/sums.js';
    let isLocked = false;
    let age;
    test('locks', () => { isLocked = true; expect(isAdult(30)).toBe(true); isLocked = false; });
    test('follows', () => { expect(isLocked).toBe(false); });
    test('minor', () => { expect(isAdult(5)).toBe(false); });
    test('prepares', () => { age = 40; });
    test('depends', () => { expect(isAdult(age)).toBe(true); });
    test('counts', () => { expect(count(2)).toBe(2); });
    test('counts too', () => { expect(count(3)).toBe(3); });`,
  'b.test.js': `import { isAdult, isFree, isShort } from './src/sums.js';
    if (!isShort('a')) throw new Error('on load');
    test('old', () => { expect(isAdult(90)).toBe(true); });
    test('idle', () => { isFree(1); });`,
};

function killersIn({ mutants, tests }, label) {
  const namesOf = (ids = []) => ids.map((id) => tests.find((each) => each.id === id).name);
  const mutant = mutants[label];
  return {
    status: mutant.status,
    by: namesOf(mutant.killedBy).toSorted(),
    unproven: namesOf(mutant.unprovenKillers),
    after: namesOf(mutant.failedAfterKillers),
    onLoad: mutant.killedOnLoadBy ?? [],
    unnamed: mutant.unnamedKillersIn ?? [],
  };
}

onBothRunners((toolchain) => {
  test('--all-killers names every killer, also after a run that stopped at the first', async () => {
    const project = createProject(toolchain, files);
    const operators = '--operators=comparison,update-operator';
    const usual = await project.mutate([operators]);
    const all = await project.mutate([operators, '--all-killers']);
    expect(all.verdicts).toEqual(usual.verdicts);
    const none = { by: [], unproven: [], after: [], onLoad: [], unnamed: [] };
    const lists = (result) => ['>= → <', '++ → --', '<= → >'].map((id) => killersIn(result, id));
    expect(lists(all)).toEqual([
      {
        ...none,
        status: 'Killed',
        by: ['depends', 'locks', 'minor', 'old'],
        unproven: ['depends'],
        after: ['follows'],
      },
      { ...none, status: 'Timeout', by: ['counts', 'counts too'] },
      { ...none, status: 'Killed', onLoad: ['b.test.js'] },
    ]);

    const again = await project.mutate([operators, '--all-killers']);
    expect(lists(again)).toEqual(lists(all));
    expect([all, again].map(({ mutants }) => mutants['>= → <'].reused)).toEqual([undefined, true]);

    const advice = JSON.parse((await project.flipmut(['tests', '--json'])).stdout);
    expect({
      killNothing: Object.fromEntries(advice.killNothing.map((t) => [t.name, t.removable])),
      redundant: advice.redundant.map(({ name }) => name).toSorted(),
    }).toEqual({
      killNothing: { follows: false, prepares: false, idle: true },
      redundant: expect.toSatisfy((names) => names.length === 4),
    });
    expect(project.read('reports/flipmut/index.html')).toContain('5 of 9 tests could go together');
  });
});
