import { expect, test } from 'vitest';
import { countStatuses, SAME_VALUE } from '../../src/model/verdict.ts';
import { checkOptions } from '../../src/config/options.ts';
import { gateSettingsOf } from '../../src/config/gate-settings.ts';
import { verdictsOf } from '../../src/model/summary.ts';
import { gateFailuresOf } from '../../src/verdict/gate.ts';
import { createFolder } from '../support/project.js';

const shard = { index: 2, total: 2 };
const findings = [{ severity: 'P1' }];
const onlyNew = { failOn: 'P1', onlyNew: true, novelty: { by: 'known' } };

test.each([
  ['no mutant', {}, { threshold: 100, failOn: 'P2' }, []],
  ['only ignored mutants', { Ignored: 2 }, { threshold: 100, budget: 1 }, []],
  ['no gate', { Pending: 2 }, { budget: 1 }, []],
  ['a threshold of 0', { Pending: 2 }, { threshold: 0, budget: 1 }, []],
  [
    'a partial score that is high enough',
    { Killed: 1, Pending: 2 },
    { threshold: 100, budget: 1 },
    [],
  ],
  ['a sample of uncovered mutants', { NoCoverage: 1, Pending: 2 }, { failOn: 'P0' }, []],
  ['an empty shard', { Pending: 1 }, { failOn: 'P0', shard }, []],
  ['a severe finding in a shard', { Survived: 1 }, { failOn: 'P1', findings, shard }, ['1 P1']],
  [
    'a spent budget',
    { Pending: 2 },
    { threshold: 1, budget: 0.1 },
    ['no mutant was judged: the budget of 0.1 s'],
  ],
  [
    'a budget that settles only uncovered mutants',
    { NoCoverage: 1, Pending: 2 },
    { failOn: 'P0', budget: 1 },
    ['no mutant that a test reaches was judged'],
  ],
  ['only errors', { RuntimeError: 2 }, { failOn: 'P0' }, ['2 mutants ended in a RuntimeError']],
  ['an interrupt', { Pending: 2 }, { threshold: 1, interrupted: true }, ['was interrupted']],
  ['verdicts that were dropped', { Pending: 2 }, { threshold: 1 }, ['2 mutants got no verdict']],
  ['only uncovered mutants', { NoCoverage: 2 }, { threshold: 1 }, ['0.0% is below']],
  [
    'an error beside a kill',
    { Killed: 1, RuntimeError: 1 },
    { threshold: 51 },
    ['50.0%, counting'],
  ],
  ['an old finding', { Survived: 1 }, { ...onlyNew, findings }, []],
  [
    'a new finding',
    { Survived: 2 },
    { ...onlyNew, findings: [...findings, { severity: 'P0', new: true }] },
    ['1 new finding (1 P0)'],
  ],
  [
    'nothing to tell new by',
    { Survived: 1 },
    { ...onlyNew, novelty: undefined, findings },
    ['All count as new'],
  ],
  [
    'both gates',
    { Survived: 1 },
    { threshold: 1, failOn: 'P2', findings },
    ['is below', '--fail-on P2'],
  ],
])('the gate on %s', (_, counts, run, reasons) => {
  const failures = gateFailuresOf({
    counts: { ...countStatuses([]), ...counts },
    findings: [],
    ...run,
  });
  expect(failures.map(({ reason }) => reason)).toEqual(
    reasons.map((text) => expect.stringContaining(text)),
  );
});

const times = (count, status, more) => Array.from({ length: count }, () => ({ status, ...more }));

test('a file is held to the threshold of the innermost folder that has one', () => {
  const files = Object.entries({
    'src/a.js': times(1, 'Killed'),
    'src/old/b.js': times(3, 'Survived'),
    'src/older.js': times(1, 'Survived'),
    'c.js': times(1, 'Survived'),
  }).map(([file, mutants]) => ({ file, mutants }));
  const root = createFolder(Object.fromEntries(files.map(({ file }) => [file, ''])));
  const reasonsFor = (folderThresholds) =>
    gateFailuresOf({
      ...verdictsOf(files.flatMap(({ mutants }) => mutants)),
      ...gateSettingsOf(checkOptions({ folderThresholds }, 'the test'), root),
      files,
      findings: [],
    }).map(({ reason }) => reason);
  expect(reasonsFor({ './src/': 50, 'src\\old': 0 })).toEqual([]);
  expect(reasonsFor('src/**=51, src/old=0,.=1')).toEqual([
    'The score of 50.0% in src is below the threshold of 51%.',
    'The score of 0.0% in . is below the threshold of 1%.',
  ]);
  for (const absent of ['lib=50', '..=50'])
    expect(() => reasonsFor(absent)).toThrow('no such folder');
  for (const wrong of ['src', 'src=', 'src=101', 80])
    expect(() => reasonsFor(wrong)).toThrow('FOLDER=N');
});

test('a run that is cut short estimates the score of the whole run', () => {
  const unreached = [
    ...times(15, 'NoCoverage'),
    ...times(5, 'Survived', { statusReason: SAME_VALUE }),
  ];
  const whole = verdictsOf([...unreached, ...times(60, 'Killed'), ...times(20, 'Survived')]);
  const left = [...times(76, 'Pending', { unfinished: true }), ...times(500, 'Pending')];
  const short = verdictsOf([...unreached, ...times(3, 'Killed'), ...times(1, 'Survived'), ...left]);
  expect([whole.score, short.score, short.unfinished]).toEqual([60, 60, 76]);
  const none = { ...verdictsOf([...unreached, ...left]), findings: [], threshold: 1, budget: 1 };
  expect([none.score, gateFailuresOf(none)]).toMatchObject([null, [{ kind: 'nothing-judged' }]]);
  const fails = (threshold) => gateFailuresOf({ ...short, findings: [], threshold }).length;
  expect([fails(60), fails(61)]).toEqual([0, 1]);
});
