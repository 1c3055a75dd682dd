import { expect, test } from 'vitest';
import { followLanes } from '../../src/execute/lanes.ts';

const turn = () => new Promise((resolve) => setImmediate(resolve));

/** A mutant's name is its function's letter and a digit. Each goes on until it is ended. */
function lanesOf(names, width) {
  const underWay = new Map();
  const mutants = names.split(' ').map((name) => ({ name, file: 'a.js', functionName: name[0] }));
  const done = followLanes(
    mutants,
    width,
    ({ name }, stepAside) =>
      new Promise((resolve, fail) => {
        const end = () => resolve(underWay.delete(name));
        underWay.set(name, { stepAside, end, fail });
      }),
  );
  const after = async (name, action, ...args) => {
    underWay.get(name)[action](...args);
    await turn();
    return [...underWay.keys()].join(' ');
  };
  return { done, after };
}

test('mutants of one function wait for each other, unless one steps aside', async () => {
  const { after, done } = lanesOf('f1 f2 f3 g1', 9);
  expect(await after('g1', 'end')).toBe('f1');
  expect(await after('f1', 'stepAside')).toBe('f1 f2');
  expect(await after('f1', 'end')).toBe('f2');
  expect(await after('f2', 'end')).toBe('f3');
  expect(await after('f3', 'end')).toBe('');
  await done;
});

test('stepping aside keeps the width, and the order of the mutants', async () => {
  const { after } = lanesOf('f1 f2 g1 h1', 2);
  expect(await after('f1', 'stepAside')).toBe('f1 g1');
  expect(await after('g1', 'end')).toBe('f1 f2');
  expect(await after('f1', 'end')).toBe('f2 h1');
});

test('an error ends the wait', async () => {
  const { after, done } = lanesOf('f1 g1', 2);
  await Promise.all([expect(done).rejects.toBe('no'), after('f1', 'fail', 'no')]);
});

test('no mutants is no work', async () => {
  await expect(followLanes([], 2, () => Promise.reject('called'))).resolves.toBeUndefined();
});
