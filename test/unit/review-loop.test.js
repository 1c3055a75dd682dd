import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { feedbackOf } from '../../src/commands/review/feedback.ts';
import { remember } from '../../src/commands/review/loop/memory.ts';
import { readState, STATE_FILE, stateAfter } from '../../src/commands/review/loop/state.ts';
import { parseTestCommand } from '../../src/commands/review/loop/test-command.ts';
import { STEPS } from '../../src/commands/review/model.ts';
import { createFolder } from '../support/project.js';

const STATE = { testFilePaths: ['a.test.js'], implFilePaths: ['a.js'], iteration: 1 };
const folderWith = (state) =>
  createFolder({
    [STATE_FILE]: typeof state === 'string' ? state : JSON.stringify({ ...STATE, ...state }),
  });

describe('the state file', () => {
  test.each([
    [0.8, 80],
    [0.57, 57],
    [1, 100],
    [0, 0],
    [75, 75],
    ['90%', 90],
  ])('has a threshold of %j as %d%%', (given, percent) => {
    expect(readState(folderWith({ mutationThreshold: given })).mutationThreshold).toBe(percent);
  });

  test('may have a BOM and CRLF', () => {
    expect(
      readState(
        folderWith(`\uFEFF${JSON.stringify(STATE, undefined, 2).replaceAll('\n', '\r\n')}`),
      ),
    ).toMatchObject(STATE);
  });

  test.each([
    [
      { testFilePaths: undefined },
      '"testFilePaths" in .tdd-working/state.json must be a list of one or more paths, but it is missing.',
    ],
    [
      { implFilePaths: 'a.js' },
      '"implFilePaths" in .tdd-working/state.json must be a list of one or more paths, not "a.js".',
    ],
    [{ mutationThreshold: 120 }, '"mutationThreshold"'],
    [{ iteration: 1.5 }, '"iteration"'],
    [{ history: {} }, '"history"'],
    [{ language: 'python' }, 'is "python", but flipmut reviews only JavaScript and TypeScript'],
    ['{"iteration": ', 'could not be read as JSON'],
    ['[]', 'must hold an object'],
  ])('is refused as %j', (state, message) => {
    expect(() => readState(folderWith(state))).toThrow(message);
  });

  test('keeps what it does not know', () => {
    const root = folderWith({ agent: { name: 'x' }, history: [{ iteration: 0, note: 'mine' }] });
    stateAfter(root, { verdict: 'WEAK_TESTS', mutationScore: 200 / 3 }, 1).save();
    expect(JSON.parse(fs.readFileSync(path.join(root, STATE_FILE), 'utf8'))).toEqual({
      ...STATE,
      agent: { name: 'x' },
      lastVerdict: 'WEAK_TESTS',
      mutationScore: 0.6666,
      phase: 'WRITING_TESTS',
      history: [
        { iteration: 0, note: 'mine' },
        {
          iteration: 1,
          verdict: 'WEAK_TESTS',
          mutationScore: 0.6666,
          completedAt: expect.stringMatching(/^\d{4}-.*Z$/),
        },
      ],
    });
  });
});

test('the test command gives the runner and its arguments', async () => {
  const root = createFolder({ 'package.json': '{}' });
  expect(await parseTestCommand('npx vitest run src/a', root)).toMatchObject({
    runner: 'vitest',
    runnerArgs: ['src/a'],
  });
});

const finding = (own) => ({
  step: 'cheating',
  pattern: 'stub',
  severity: 'HIGH',
  audience: 'code',
  file: 'a.js',
  code: '',
  reason: 'It is a stub.',
  ...own,
});

describe('across iterations', () => {
  function warningsOf(...reviews) {
    const root = createFolder({ '.tdd-working/reviewer/verdict.md': '' });
    return reviews.map(({ iteration, ...own }, index) => {
      const review = {
        verdict: 'WEAK_CODE',
        findings: [finding()],
        assertions: { total: 4, exact: 4 },
        ...own,
      };
      const memory = remember(root, review, iteration ?? index + 1);
      memory.save();
      return memory.warnings.map((warning) => warning.split(':')[0]).join();
    });
  }
  const passing = { verdict: 'ALL_PASS', findings: [] };

  test('the same findings three times are a stalemate, wherever they have moved', () => {
    expect(warningsOf({}, { findings: [finding({ line: 9 })] }, {})).toEqual(['', '', 'Stalemate']);
  });

  test('other findings, a repeated iteration or a new loop are not', () => {
    expect(warningsOf({}, { findings: [finding({ file: 'b.js' })] }, {}, {})).toEqual([
      '',
      '',
      '',
      '',
    ]);
    expect(warningsOf({}, {}, { iteration: 2 }, { iteration: 1 })).toEqual(['', '', '', '']);
    expect(warningsOf(passing, passing, passing)).toEqual(['', '', '']);
  });

  test('a better verdict on fewer or looser assertions may be collusion', () => {
    expect(warningsOf({}, { ...passing, assertions: { total: 3, exact: 3 } })).toEqual([
      '',
      'Possible collusion',
    ]);
    expect(warningsOf({}, { ...passing, assertions: { total: 4, exact: 1 } })).toEqual([
      '',
      'Possible collusion',
    ]);
    expect(warningsOf({}, { assertions: { total: 3, exact: 3 } })).toEqual(['', '']);
    expect(warningsOf({}, passing)).toEqual(['', '']);
  });
});

test("neither part of the feedback mentions the other's findings", () => {
  const findings = [
    finding(),
    finding({
      step: 'flakiness',
      pattern: 'flaky-test',
      audience: 'tests',
      reason: 'It varies.',
      outcomes: ['passed', 'failed'],
    }),
  ];
  const review = { steps: STEPS.map((name) => ({ name, summary: '' })), findings, warnings: [] };
  const [forTests, forCode] = feedbackOf(review)
    .join('\n\n')
    .split('## For whoever writes the code');
  expect(forTests).toContain('| Outcome | passed | failed |');
  expect(forTests).not.toMatch(/stub|cheating/i);
  expect(forCode).toContain('It is a stub.');
  expect(forCode).not.toMatch(/flaky|varies/i);
});
