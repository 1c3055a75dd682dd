import { expect, test } from 'vitest';
import { countStatuses } from '../../src/model/verdict.ts';
import { gateFailuresOf } from '../../src/verdict/gate.ts';

const shard = { index: 2, total: 2 };
const findings = [{ severity: 'P1' }];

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
