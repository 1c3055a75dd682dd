import { expect, test } from 'vitest';
import { recordRun } from '../../src/store/record.ts';
import { createFolder } from '../support/project.js';

/** Returns a function that records a run of one file, given its statuses by mutant id. */
function history() {
  const root = createFolder({ 'a.js': '' });
  const store = { testFiles: {}, mutants: {}, trend: [] };
  return (statuses, narrowing) => {
    const mutants = Object.entries(statuses).map(([id, status]) => ({
      id,
      status,
      file: 'a.js',
      location: { start: {} },
      coveredBy: [],
    }));
    const invocation = { filters: [], runnerArgs: [], ...narrowing };
    const { trend, ...rest } = recordRun(
      store,
      { root, invocation, tests: [], counts: { Pending: 0 }, files: [{ mutants }] },
      { living: new Map([['a.js', new Set(Object.keys(statuses))]]), extendsTrend: true },
    );
    return { scores: trend.map(({ score }) => score), ...rest };
  };
}

const NO_NEWS = { previousScore: null, newlyUndetected: [], newlyDetected: [] };
const unit = { runnerArgs: ['--project=unit'] };

test.each([
  { filters: ['alpha'] },
  { runnerArgs: ['--ci', '-t', 'adds'] },
  { runnerArgs: ['--unheard-of'] },
  { chosenTests: ['a.test.js'] },
  unit,
])(
  'a run narrowed by %j can raise the history of a whole run, and never lowers it',
  (narrowing) => {
    const record = history();
    record({ a: 'Killed', b: 'Survived' });
    expect(record({ a: 'NoCoverage', b: 'NoCoverage' }, narrowing)).toEqual({
      scores: [50],
      ...NO_NEWS,
    });
    expect(record({ edited: 'NoCoverage', b: 'Survived' }, narrowing)).toEqual({
      scores: [50],
      ...NO_NEWS,
    });
    expect(record({ a: 'Killed', b: 'Killed' }, narrowing)).toMatchObject({
      scores: [50, 100],
      previousScore: 50,
      newlyDetected: ['b'],
    });
    expect(record({ a: 'Survived', b: 'Survived' }, narrowing).scores).toEqual([50, 100]);
  },
);

test('arguments that choose no tests make a whole run', () => {
  const record = history();
  record({ a: 'Killed' });
  expect(
    record({ a: 'Survived' }, { runnerArgs: ['--ci', '--maxWorkers', '2', '-i'] }),
  ).toMatchObject({ scores: [100, 0], newlyUndetected: ['a'] });
});

test('a project that always narrows in one way has a history, which other runs do not lower', () => {
  const record = history();
  record({ a: 'Killed', b: 'Killed' }, unit);
  expect(record({ a: 'NoCoverage', b: 'Killed' }, { filters: ['b'] }).scores).toEqual([100]);
  expect(record({ a: 'Survived', b: 'Killed' }, unit)).toMatchObject({
    scores: [100, 50],
    previousScore: 100,
    newlyUndetected: ['a'],
  });
});

test('a whole run does not claim to have fixed what a narrowed one left out', () => {
  const record = history();
  record({ a: 'Killed', b: 'NoCoverage' }, unit);
  expect(record({ a: 'Killed', b: 'Killed' })).toMatchObject(NO_NEWS);
});
