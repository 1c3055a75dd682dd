import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { checkAlignment } from '../../src/commands/review/alignment/index.ts';
import { parseRequirement } from '../../src/commands/review/alignment/requirement.ts';
import { termsOf } from '../../src/analysis/terms.ts';
import { createFolder } from '../support/project.js';
import { briefs, subjectOf, wordingOf } from '../support/review.js';

const REQUIREMENT = `# Calculator

A small library for the checkout page.

- It adds two numbers.
- It divides two numbers.
- Dividing by zero must throw an error.
- It must be written in TypeScript.

## Out of scope

- Square roots.`;
const SOURCE = ['add', 'divide', 'sqrt', 'sendEmail']
  .map((name) => `export const ${name} = (a, b) => a + b;`)
  .join('\n');
const ADDS = "it('returns the sum', () => { expect(add(1, 2)).toBe(3); });";
const DIVIDES = "it('gives the quotient', () => { expect(divide(6, 2)).toBe(3); });";
const ZERO = "it('rejects a divisor of 0', () => { expect(() => divide(1, 0)).toThrow(); });";
const VAGUE = "it('copes with huge operands', () => { expect(add(1e9, 1)).toBe(1000000001); });";

function align(tests, requirement = REQUIREMENT, judge = undefined) {
  const text = `import { add, divide, sqrt, sendEmail } from './src/c.js';\ndescribe('Calculator', () => {\n${tests.join('\n')}\n});`;
  const subject = subjectOf({ 'src/c.js': SOURCE, 'c.test.js': text }, requirement);
  return checkAlignment(subject.requirement, subject, judge);
}

test('splits a requirement into statements', () => {
  const text =
    '\uFEFF# Title\r\n\r\nIt rounds, e.g. 1.5 up. It must\r\nnot fail.\r\n\r\n1. **REQ-7**: First\r\n   continued\r\n```\r\n- code\r\n```\r\nExamples:\r\n- f(1) is 2\r\n';
  expect(
    parseRequirement('r.md', text).statements.map(({ id, line, text: own, isBinding }) => [
      id,
      line,
      own,
      isBinding,
    ]),
  ).toEqual([
    ['#1', 3, 'It rounds, e.g. 1.5 up.', false],
    ['#2', 3, 'It must not fail.', true],
    ['REQ-7', 6, '**REQ-7**: First continued', true],
    ['#4', 12, 'f(1) is 2', false],
  ]);
});

test('traces tests by their words, endings and synonyms aside', async () => {
  const { findings, traces } = await align([ADDS, DIVIDES, ZERO]);
  expect(findings).toEqual([]);
  expect(traces.map(({ statements }) => statements)).toEqual([['#2'], ['#3', '#4'], ['#4']]);
});

test.each([
  ['something else', "it('sends a welcome email', () => { expect(sendEmail('a')).toBe(true); });"],
  ['what is out of scope', "it('computes the sqrt', () => { expect(sqrt(9)).toBe(3); });"],
])('a test of %s is clear drift', async (_, extra) => {
  expect(briefs((await align([ADDS, DIVIDES, ZERO, extra])).findings)).toEqual([
    'untraced-test HIGH',
  ]);
});

test('a test of a required function in other words is only a note', async () => {
  expect(briefs((await align([ADDS, DIVIDES, ZERO, VAGUE])).findings)).toEqual([
    'untraced-test NOTE',
  ]);
});

test('a statement that no test touches is clear drift, and is quoted', async () => {
  expect((await align([ADDS, DIVIDES])).findings).toMatchObject([
    {
      pattern: 'uncovered-statement',
      severity: 'HIGH',
      file: 'requirement.md',
      line: 7,
      code: 'Dividing by zero must throw an error.',
    },
  ]);
});

test('tags come before words', async () => {
  const requirement = '- [R1] It adds.\n- [R2] It divides.\n- [R3] It rounds.';
  const { findings, traces } = await align(
    [
      "it('R2: adds', () => { add(1, 2); });",
      "// @req R1\nit('sends email', () => { sendEmail(); });",
      "it('[R9] adds', () => { add(1, 2); });",
    ],
    requirement,
  );
  expect(traces.slice(0, 2)).toMatchObject([
    { statements: ['R2'], by: 'tag' },
    { statements: ['R1'], by: 'tag' },
  ]);
  expect(findings.map(({ reason, severity }) => [severity, reason])).toEqual([
    ['HIGH', '"Calculator > [R9] adds" is tagged R9, which requirement.md does not have.'],
    ['HIGH', 'No test covers this statement. Every test names another.'],
  ]);
});

test('a requirement in another script leaves only doubts', async () => {
  expect(briefs((await align([ADDS], '- 二つの数を足すこと')).findings)).toEqual([
    'untraced-test NOTE',
    'uncovered-statement NOTE',
  ]);
});

describe('a judge', () => {
  function judgedBy(script, timeoutSeconds = 60) {
    const cwd = createFolder({ 'judge.cjs': script });
    const judge = { command: `"${process.execPath}" judge.cjs`, timeoutSeconds, cwd };
    return Object.assign(align([ADDS, DIVIDES, ZERO, VAGUE], REQUIREMENT, judge), { cwd });
  }
  const replying = (reply) => `console.log(${JSON.stringify(JSON.stringify(reply))});`;

  test('is given the doubtful cases, and can clear them', async () => {
    const run = judgedBy(
      `const fs = require('fs'); fs.writeFileSync('asked', fs.readFileSync(0)); ${replying({ decisions: [{ id: '1', aligned: true }] })}`,
    );
    expect((await run).findings).toEqual([]);
    expect(JSON.parse(fs.readFileSync(path.join(run.cwd, 'asked'), 'utf8'))).toMatchObject({
      version: 1,
      requirement: REQUIREMENT,
      cases: [{ id: '1', kind: 'test', file: 'c.test.js', line: 6, text: VAGUE.slice(0, -1) }],
    });
  });

  test('can make a failure of one', async () => {
    const { findings } = await judgedBy(
      replying({ decisions: [{ id: '1', aligned: false, reason: 'Size is not specified.' }] }),
    );
    expect(findings).toMatchObject([
      { severity: 'HIGH', reason: expect.stringContaining('Size is not specified.') },
    ]);
  });

  test.each([
    ['console.log("Sure!")', 'is not a JSON object: "Sure!'],
    [replying({ decisions: [{ id: '1', aligned: 'yes' }] }), 'wrong "decisions.0.aligned"'],
    [replying({ decisions: [{ id: '7', aligned: true }] }), 'decides "7", which was not asked'],
    ['console.error("no key"); process.exit(3)', 'ended with exit code 3.\nno key'],
  ])('that runs %s is refused', async (script, message) => {
    await expect(judgedBy(script)).rejects.toThrow(message);
  });

  test('that never answers is stopped', async () => {
    await expect(judgedBy('setInterval(() => {}, 1000)', 0.2)).rejects.toThrow(
      'did not answer within 0.2 s',
    );
  });
});

test.each([
  ['R1: Adds.', 'R1! R1: Adds.'],
  ['[REQ-1.2] adds', 'REQ-1.2! [REQ-1.2] adds'],
  ['(A_1) adds', 'A_1! (A_1) adds'],
  ['`FR2` adds', 'FR2! `FR2` adds'],
  ['R3 Adds', 'R3! R3 Adds'],
  ['It adds [R4].', 'R4! It adds [R4].'],
  ['UTF8 text is read.', '#1 UTF8 text is read.'],
  ['## R5: Adding', 'R5! R5: Adding'],
  ['It adds.\nR6: It divides. Always.', '#1 It adds. | R6! R6: It divides. Always.'],
  ['It is small! `add` shall add, i.e. Sum.', '#1 It is small! | #2! `add` shall add, i.e. Sum.'],
  ['> * [x] adds\n+ divides\n12) rounds', '#1! adds | #2! divides | #3! rounds'],
  [
    'It must, in each of the cases below and in no other, do this:\n- add',
    '#1 It must, in each of the cases below and in no other, do this: | #2! add',
  ],
  ['<!-- - hidden\n-->\n~~~\n- code\n~~~\n- shown\n- ***', '#1! shown'],
  ['Title\n=====\nIt has to add.', '#1! It has to add.'],
  ['## Background\n- old\n**Rules:**\n- new\nNon-goals:\n- never', '#1 old | #2! new'],
  ['| Rule | Effect |\n| --- | :-: |\n| a  | returns b |', '#1! a: returns b'],
  ['| Input | Result |\n|---|---|\n| a | returns b |', '#1? a: returns b'],
  [
    '- add(1) is 1\n- 2 → 4\n- is such as it is',
    '#1!? add(1) is 1 | #2!? 2 → 4 | #3!? is such as it is',
  ],
  [
    '- no dependencies\n- in O(n)\n- in add.ts\n- is exported\n- adds',
    '#1 no dependencies | #2 in O(n) | #3 in add.ts | #4 is exported | #5! adds',
  ],
])('%j has the statements %j, where ! binds and ? is an example', (text, expected) => {
  const { statements } = parseRequirement('r.md', text);
  const marked = statements.map(
    ({ id, isBinding, isExample, text: own }) =>
      `${id}${isBinding ? '!' : ''}${isExample ? '?' : ''} ${own}`,
  );
  expect(marked.join(' | ')).toBe(expected);
});

test.each([
  'throws errors, rejected, failures, refusing',
  'blank, empty, emptied, empties',
  'adds, sum, addition',
  'minus, subtracted, difference',
  'product, multiplies, multiplication',
  'quotient, divided, division',
  'trimmed, deletes, stripping',
  'zero, 0',
  'max, maximum',
  'min, minimum',
  'capitals, upperCase',
  'lowercase, lower',
  'spaces, whitespace',
  'digits, integer, numeric',
  'validate, validation, validating, validated',
  'it should return the status, a status x',
])('these mean the same: %s', (texts) => {
  const [first, ...others] = texts.split(', ').map(termsOf);
  expect(first.size).toBe(1);
  for (const other of others) expect(other).toEqual(first);
});

test.each([
  ["// @req 2\n// More.\nit('a', () => {});", 'tag #2'],
  ["it('a', () => { /* @covers #1, #2 */ });", 'tag #1 #2'],
  ["// @requirement #1\ndescribe('s', () => {\n\nit('a', () => {}); });", 'tag #1'],
  ["// @req #1\n\nit('a', () => {});", 'nothing'],
  ["it('UTF8', () => {});", 'nothing'],
  ["it('rounds', () => {});", 'words #2'],
  ["it('rounds prices to cents', () => {});", 'words #2'],
  ["it('rounds big odd weights', () => {});", 'nothing'],
  ["describe('prices', () => { it('rounds big odd weights', () => {}); });", 'words #2'],
  ["it('works', () => { add(1, 2); });", 'words #1'],
])('%j is traced by %s', async (source, expected) => {
  const { traces } = await align(
    [source],
    '# Calculator\n1. Adds numbers.\n2. Rounds prices to cents.',
  );
  expect([traces[0].by, ...traces[0].statements].join(' ')).toBe(expected);
});

test('each kind of gap has its own words', async () => {
  const tests = [
    ADDS,
    VAGUE,
    "it('mails receipts', () => { sendEmail(); });",
    "// @req R9\nit('divides', () => {});",
  ];
  expect(
    wordingOf((await align(tests, `${REQUIREMENT.split('##')[0]}- It logs each step.`)).findings),
  ).toMatchSnapshot();
});

describe('what the tests call and assert', () => {
  const CART = `export class Cart { add(sku, price) {} remove(sku) {} total(coupon) {} }
    export const fee = (weight) => weight;`;
  const failuresOf = async (requirement, tests) => {
    const text = `import { Cart, fee } from './src/c.js'; const cart = new Cart();
      ${tests.map(([title, body]) => `test('${title}', () => { ${body} });`).join('\n')}`;
    const subject = subjectOf({ 'src/c.js': CART, 'c.test.js': text }, requirement);
    const { findings } = await checkAlignment(subject.requirement, subject);
    return briefs(findings)
      .filter((brief) => /HIGH|limit/.test(brief))
      .join();
  };
  const SHOP =
    '- A product can be added to the cart.\n- The total is the sum of the prices.\n- A negative price must be rejected.';
  const adds = ['adds a product', "cart.add('a', 5); expect(cart.size).toBe(1);"];
  const sums = ['totals the prices', 'expect(cart.total()).toBe(5);'];
  const rejects = ['rejects a negative price', "expect(() => cart.add('a', -1)).toThrow();"];

  test.each([
    ['the same words', [adds, sums, rejects], ''],
    [
      'other words',
      [
        ['an article goes in', adds[1]],
        ['amount due', sums[1]],
        ['not below nought', rejects[1]],
      ],
      '',
    ],
    [
      'other words for one statement',
      [adds, ['amount due', 'expect(cart.due).toBe(5);'], rejects],
      '',
    ],
    [
      'a parameter that is not asked for',
      [adds, sums, rejects, ['a coupon lowers the total', 'expect(cart.total(2)).toBe(3);']],
      'untraced-test HIGH',
    ],
    [
      'no error at all',
      [adds, sums, ['is big', 'expect(cart.size).toBe(2);']],
      'uncovered-statement HIGH',
    ],
    [
      'the opposite',
      [
        adds,
        sums,
        rejects,
        ['accepts a negative price', "cart.add('a', -1); expect(cart.total()).toBe(-1);"],
      ],
      'contradiction HIGH',
    ],
    [
      'a refusal by other means',
      [adds, sums, ['a negative price', "expect(cart.add('a', -1)).toBe(false);"]],
      '',
    ],
  ])('a suite with %s', async (_, tests, expected) => {
    expect(await failuresOf(SHOP, tests)).toBe(expected);
  });

  test.each([
    [
      '- `fee(3)` returns 10.',
      'a fee',
      'expect(fee(3)).toBe(12);',
      'contradiction HIGH,untested-limit NOTE',
    ],
    ['- `fee(3)` returns 10.', 'a fee', 'expect(fee(3)).toBe(10);', ''],
    ['- `fee(3)` is `10.50 EUR`.', 'a fee', 'expect(fee(3)).toBe("10.50 EUR");', ''],
    [
      '- A weight over 30 is rejected.',
      'a weight',
      'expect(fee(31)).toBe(62);',
      'contradiction HIGH',
    ],
    ['- A weight over 30 is refused.', 'a weight', 'expect(fee(30)).toBe(60);', ''],
    [
      '- A weight over 30 is refused.',
      'a weight',
      'expect(() => fee(500)).toThrow();',
      'untested-limit NOTE',
    ],
    [
      '- A weight of zero is refused.',
      'a weight of zero',
      'expect(fee(0)).toBe(3);',
      'contradiction HIGH',
    ],
    ['- Passwords must be hashed, salted and stored apart from logins.', 'adds', adds[1], ''],
    [
      '- Postage is by weight.\n- Parcels must be insured.',
      'fee(3) is 12',
      'expect(fee(3)).toBe(12);',
      '',
    ],
  ])('%s, tested as "%s" by %s', async (requirement, title, body, expected) => {
    expect(await failuresOf(requirement, [[title, body]])).toBe(expected);
  });
});
