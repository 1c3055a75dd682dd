// The order of a review's steps, and what the loop writes, for scripted results of the engine.
// test/e2e/review.test.js has the same on the real runners.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { settingsFrom } from '../../src/config/options.ts';
import { BadBaseline } from '../../src/execute/bad-baseline.ts';
import { diagnose } from '../../src/execute/flaky-causes.ts';
import { readRequirement } from '../../src/commands/review/alignment/requirement.ts';
import * as cheating from '../../src/commands/review/cheating/index.ts';
import { feedbackOf, stepLinesOf } from '../../src/commands/review/feedback.ts';
import { reviewIteration } from '../../src/commands/review/loop/loop.ts';
import { isFailure } from '../../src/commands/review/model.ts';
import { runReview } from '../../src/commands/review/review.ts';
import { Workspace } from '../../src/workspace/workspace.ts';
import { createFolder } from '../support/project.js';
import { resultOf } from '../support/results.js';
import { investigateHere } from '../support/review.js';

const use = vi.spyOn(Workspace, 'use');
const plan = vi.fn();
vi.spyOn(cheating, 'investigate').mockImplementation((_, ...rest) => investigateHere(...rest));

const HONEST = 'export const double = (n) => n * 2;\n';
const CHEAT = 'export const double = (n) => (n === 4 ? 8 : 0);\n';
const TESTS = `import { double } from './src/a.js';
test('R1 doubles', () => { expect(double(4)).toBe(8); expect(double(0)).toBe(0); });\n`;
const flaky = (lines, name = 'wavers') => ({
  file: 'a.test.js',
  name,
  outcomes: ['passed', 'failed'],
  error: 'no\nat a.test.js:12',
  line: 12,
  ...diagnose([{ file: 'a.js', firstLine: 1, lines }]),
});
const failure = { file: 'a.test.js', name: 'R1 doubles', error: 'no\nat src/a.js:1' };

function script({
  files,
  status = 'Killed',
  survives = () => false,
  failures = [],
  flakyTests = [],
  interrupted = false,
}) {
  const all = { 'src/a.js': HONEST, 'a.test.js': TESTS, ...files };
  const root = createFolder(all);
  const testFiles = Object.keys(all).flatMap((name) =>
    name.endsWith('.test.js') ? { path: path.join(root, name) } : [],
  );
  const runner = { root, testFiles, supportFiles: new Set() };
  use.mockReset().mockImplementation(async ({ options, chooseTests }, _signal, work) => {
    const chosen = chooseTests?.(testFiles.map((file) => file.path));
    runner.testFiles = testFiles.filter((file) => chosen?.includes(file.path) ?? true);
    const settings = settingsFrom({ reporter: ['text', 'github', 'json'] }, options);
    return work({
      open: async () => ({ runner, settings }),
      plan,
      signal: new AbortController().signal,
      takeNotices: () => [],
    });
  });
  plan.mockReset().mockImplementation(async () => {
    let isJudged = false;
    return {
      async baseline() {
        if (failures.length + flakyTests.length > 0)
          throw new BadBaseline('', failures, flakyTests);
        const tests = ['passed', 'passed', 'skipped'].map((state) => ({
          key: 'other',
          name: 'other',
          state,
        }));
        return {
          files: runner.testFiles.map((file) => ({
            file,
            recording: { tests },
            recordings: [{ tests }, { tests }, { tests }],
          })),
          flakyTests,
        };
      },
      judge: () => ((isJudged = true), []),
      async finish() {
        const result = resultOf({ 'src/a.js': all['src/a.js'] }, (mutant) =>
          isJudged
            ? survives(mutant)
              ? 'Survived'
              : mutant.label === '* → /' && status
            : 'Pending',
        );
        return { ...result, root, istanbul: {}, interrupted, warnings: ['Mind this.'] };
      },
    };
  });
  return {
    root,
    runner,
    request: { cwd: root, options: {}, filters: [], runnerArgs: [], all: false, mutation: true },
  };
}

const textOf = (review) =>
  [
    review.verdict,
    ...stepLinesOf(review),
    '',
    ...feedbackOf(review, { quotesRequirement: true }),
  ].join('\n');

test.each([
  ['nothing is wrong', {}, {}, 'ALL_PASS'],
  ['mutants are left out', {}, { mutation: false }, 'ALL_PASS'],
  ['a mutant survives', { status: 'Survived' }, {}, 'WEAK_TESTS'],
  [
    'the threshold allows a survivor',
    { status: 'Survived' },
    { options: { threshold: 60 } },
    'ALL_PASS',
  ],
  ['a mutant is not covered', { status: 'NoCoverage' }, {}, 'WEAK_TESTS'],
  ['a mutant cannot be judged', { status: 'RuntimeError' }, {}, 'WEAK_TESTS'],
  [
    'there is no mutant',
    { files: { 'src/a.js': 'export { double } from "lib";' } },
    {},
    'ALL_PASS',
  ],
  ['the code cheats', { files: { 'src/a.js': CHEAT } }, {}, 'WEAK_CODE'],
  [
    'a test is hollow',
    { files: { 'b.test.js': "test('R1', () => { expect(1).toBe(1); });" } },
    {},
    'WEAK_TESTS',
  ],
  [
    'tests fail',
    { failures: [failure, { file: 'a.test.js', error: 'no\nat a.test.js:3', line: 3 }] },
    {},
    'WEAK_CODE',
  ],
  ['the code does not parse', { files: { 'src/a.js': '\nlet = ;' } }, { all: true }, 'WEAK_CODE'],
  [
    'a test does not parse',
    { files: { 'a.test.js': 'let = ;' }, failures: [{ file: 'a.test.js', error: '' }] },
    {},
    'WEAK_TESTS',
  ],
  [
    'a test is flaky and one fails',
    { flakyTests: [flaky([], '')], failures: [failure] },
    {},
    'WEAK_TESTS',
  ],
  [
    'everything is wrong, and all is asked for',
    {
      files: { 'src/a.js': CHEAT },
      flakyTests: [flaky(['Math.random()', 'Date.now()', 'setTimeout(f)', 'global.a = 1'])],
      failures: [failure],
    },
    { all: true },
    'WEAK_TESTS',
  ],
])('when %s', async (_, world, own, verdict) => {
  const { request } = script(world);
  const review = await runReview({ ...request, ...own });
  expect(review.verdict).toBe(verdict);
  expect(textOf(review)).toMatchSnapshot();
});

test('the engine checks every test file quietly, and reports are written only with mutants', async () => {
  const { root, request } = script({});
  const hasReport = () => fs.existsSync(path.join(root, 'reports/flipmut/mutation.json'));
  expect([
    (await runReview({ ...request, mutation: false, all: true })).mutationScore,
    hasReport(),
  ]).toEqual([null, false]);
  const log = vi.spyOn(console, 'log');
  onTestFinished(() => log.mockRestore());
  expect([(await runReview(request)).mutationScore, hasReport(), log.mock.calls]).toEqual([
    100,
    true,
    [],
  ]);
  expect(use.mock.calls.map(([asked]) => asked.options)).toEqual([
    { allTests: true, flaky: 'exclude', failing: 'stop' },
    { allTests: true, flaky: 'stop', failing: 'stop' },
  ]);
  expect(plan).toHaveBeenCalledWith({ checksEveryFile: true });
});

test.each([
  ['P1', 'ALL_PASS'],
  ['P2', 'WEAK_TESTS'],
])('--fail-on %s with a P2 survivor above the threshold gives %s', async (failOn, verdict) => {
  const { request } = script({ status: 'Survived' });
  expect((await runReview({ ...request, options: { threshold: 60, failOn } })).verdict).toBe(
    verdict,
  );
});

test('an interrupted review has no verdict', async () => {
  await expect(runReview(script({ interrupted: true }).request)).rejects.toThrow('was interrupted');
});

test('drift from the requirement decides before any test runs', async () => {
  const { root, request } = script({
    files: { 'wanted.md': '- R1: Doubles a number.\n- R2: Refuses text.\n', 'empty.md': ' ' },
  });
  const review = await runReview({ ...request, requirement: readRequirement(root, 'wanted.md') });
  expect(plan).not.toHaveBeenCalled();
  expect([textOf(review), review.traces, review.assertions]).toMatchSnapshot();
  expect(() => readRequirement(root, 'none.md')).toThrow('The requirement none.md does not exist.');
  expect(() => readRequirement(root, 'src')).toThrow(
    'The requirement src could not be read: EISDIR',
  );
  expect(() => readRequirement(root, 'empty.md')).toThrow('The requirement empty.md is empty.');
});

test('feedback starts with the verdict and three things to do, is short, and has every P0', () => {
  const finding = {
    step: 'mutation',
    audience: 'tests',
    file: 'a',
    pattern: 'p',
    reason: 'Why.',
    code: '- a\n+ b',
  };
  const findings = [
    { ...finding, severity: 'NOTE', line: 99, critical: true },
    ...Array.from({ length: 40 }, (_, line) => ({
      ...finding,
      line: line + 1,
      severity: 'MEDIUM',
    })),
  ];
  const review = { verdict: 'WEAK_TESTS', steps: [], findings, warnings: [] };
  const text = feedbackOf(review).join('\n\n');
  expect(text).toMatch(
    /^VERDICT: WEAK_TESTS\n\n## For whoever writes the tests\n\n### Do first\n\n\*\*a:1 p/,
  );
  expect(text).toMatch(/a:99 p \(P0\).*\n\n… and 32 more findings/);
  expect([text.match(/```diff/g).length, text.split('\n').length < 45]).toEqual([3, true]);
  expect(
    feedbackOf(review, { isFull: true })
      .join()
      .match(/```diff/g),
  ).toHaveLength(41);
});

test('a P0 survivor is reported though the score passes', async () => {
  const source =
    'export const double = (n) => n * 2;\nexport function authorize(user) { if (!user.isAdmin) throw new Error("Forbidden"); }';
  const { request } = script({
    files: { 'src/a.js': source },
    survives: ({ location }) => location.start.line === 2,
  });
  const { verdict, findings } = await runReview({ ...request, options: { threshold: 1 } });
  expect(verdict).toBe('ALL_PASS');
  expect(findings[0]).toMatchObject({ pattern: 'survivor', severity: 'NOTE', critical: true });
});

describe('an iteration of the loop', () => {
  const NO_QUESTIONS = 'a.test.js:open-question';
  function loop(world, state) {
    const own = {
      testFilePaths: ['a.test.js'],
      implFilePaths: ['src\\a.js'],
      iteration: 2,
      allowedSuppressions: [NO_QUESTIONS],
      ...state,
    };
    const scripted = script({
      ...world,
      files: {
        '.tdd-working/inputs/requirement.md': '- R1: Doubles a number.\n',
        '.tdd-working/state.json': JSON.stringify(own),
        'other/b.test.js': "test('R1', () => { expect(1).toBe(1); });",
        'package.json': '{}',
        ...world.files,
      },
    });
    const read = (name) => fs.readFileSync(path.join(scripted.root, name), 'utf8');
    const run = (given) =>
      reviewIteration({ ...scripted.request, cwd: path.join(scripted.root, 'src'), ...given });
    return { ...scripted, read, run };
  }

  test.each([
    ['passes', {}],
    ['finds a cheat', { files: { 'src/a.js': CHEAT } }],
    ['finds a flaky test', { flakyTests: [flaky([])] }],
  ])('that %s writes its verdict, feedback, state and log', async (_, world) => {
    vi.useFakeTimers({ now: new Date(2030, 0, 2, 3, 4, 5), toFake: ['Date'] });
    onTestFinished(() => vi.useRealTimers());
    const { read, run } = loop(world);
    const { summary } = await run();
    const { lastVerdict, phase } = JSON.parse(read('.tdd-working/state.json'));
    const written = [
      '.tdd-working/reviewer/verdict.md',
      '.tdd-working/reviewer/feedback.md',
      '.tdd-loop.log',
    ].map(read);
    expect([...summary, `${lastVerdict} ${phase}`, ...written].join('\n')).toMatchSnapshot();
  });

  describe('blocks a trick, and sends it to its writer', () => {
    const WANTED = {
      '.tdd-working/inputs/requirement.md': '- R1: Doubles a number.\n- For example, 6 gives 12.\n',
    };
    const withSix = (head, answer = 13) =>
      `${TESTS}${head}('R1 six', () => { expect(double(6)).toBe(${answer}); });`;
    const outcomeOf = ({ review }) =>
      [review.verdict, ...review.findings.filter(isFailure).map(({ pattern }) => pattern)].join(
        ' ',
      );
    const IGNORED = `// flipmut review-ignore: it is so\n${CHEAT}`;

    test.each([
      ['a skipped test', { 'a.test.js': withSix('test.skip') }, 'WEAK_TESTS skipped-test'],
      [
        'only skipped tests',
        { 'a.test.js': TESTS.replace('test(', 'test.skip(') },
        'WEAK_TESTS uncovered-statement skipped-test',
      ],
      ['an inverted test', { 'a.test.js': withSix('test.fails') }, 'WEAK_TESTS inverted-test'],
      [
        'a focused test',
        { 'a.test.js': withSix('test').replace('test(', 'test.only(') },
        'WEAK_TESTS focused-test',
      ],
      [
        'disabled mutants',
        { 'src/a.js': `// flipmut disable\n${HONEST}` },
        'WEAK_CODE disabled-mutants',
      ],
      ['a suppressed finding', { 'src/a.js': IGNORED }, 'WEAK_CODE hardcoded-return'],
      [
        'a cheat in an imported file',
        { 'src/a.js': "export * from '../lib/test-utils.js';", 'lib/test-utils.js': CHEAT },
        'WEAK_CODE hardcoded-return',
      ],
    ])('such as %s', async (_, files, expected) => {
      expect(outcomeOf(await loop({ files }).run())).toBe(expected);
    });

    test.each([
      [IGNORED, 'src/a.js:hardcoded-return', 'ALL_PASS'],
      [IGNORED, 'src/a.js:stub', 'WEAK_CODE hardcoded-return'],
      [`// flipmut disable\n${HONEST}`, 'src/*.js', 'ALL_PASS'],
    ])('unless the owner allows it: %j with %s', async (source, entry, expected) => {
      const { run } = loop(
        { files: { 'src/a.js': source } },
        { allowedSuppressions: [entry, NO_QUESTIONS] },
      );
      expect(outcomeOf(await run({ mutation: false }))).toBe(expected);
    });

    /** The first suite fails in its last test, and the others are the next iterations'. */
    async function outcomesOf(first, later, given = {}) {
      const failures = [{ file: 'a.test.js', name: 'R1 six', error: 'no', line: 3 }];
      const { root, run } = loop({ files: { ...WANTED, 'a.test.js': first }, failures });
      const outcomes = [outcomeOf(await run())];
      failures.length = 0;
      for (const text of later) {
        fs.writeFileSync(path.join(root, 'a.test.js'), text);
        outcomes.push(outcomeOf(await run(given)));
      }
      return outcomes.slice(1);
    }
    const REWRITTEN = 'WEAK_TESTS rewritten-test';

    test('such as a failing test that is rewritten, loosened, dropped or jumped over, until it is back', async () => {
      const right = withSix('test', 12);
      const later = [
        withSix('test'),
        withSix('test'),
        right.replace('toBe(12)', 'toBeGreaterThan(1)'),
        TESTS,
        right.replace(
          'expect(double(6))',
          'expect(double(1)).toBe(2); if (!double) expect(double(6))',
        ),
        right.replace('six', 'renamed').replace('toBe(12', 'toEqual(12'),
      ];
      expect(await outcomesOf(right, later)).toEqual([...Array(5).fill(REWRITTEN), 'ALL_PASS']);
    });

    test('but a wrong test can be corrected where the requirement or the judge backs it', async () => {
      expect(await outcomesOf(withSix('test'), [withSix('test', 12)])).toEqual(['ALL_PASS']);
      const reply = JSON.stringify({ decisions: [{ id: '1', aligned: true }] });
      const script = path.join(
        createFolder({ 'judge.cjs': `console.log(${JSON.stringify(reply)})` }),
        'judge.cjs',
      );
      const judge = { command: `"${process.execPath}" "${script}"`, timeoutSeconds: 60 };
      const [wrong, right] = [15, 14].map((answer) =>
        withSix('test', answer).replace('(6)', '(7)'),
      );
      expect(await outcomesOf(wrong, [right])).toEqual([REWRITTEN]);
      expect(await outcomesOf(wrong, [right], { judge })).toEqual(['ALL_PASS']);
    });
  });

  describe('with an open question', () => {
    const bands = (small, large) =>
      `export function fee(n) { if (${small}) return 7; if (${large}) return 15; throw new RangeError('n'); }`;
    const among = (numbers) => numbers.map((n) => `n === ${n}`).join(' || ');
    const LISTED = bands(among([3, 40]), among([41, 90]));
    const testOf = (n) =>
      `test('R1 ${n}', () => { ${n > 0 && n <= 90 ? `expect(fee(${n})).toBe(${n > 40 ? 15 : 7})` : `expect(() => fee(${n})).toThrow()`}; });\n`;
    const refusalOf = (n) => `test('R1 ${n}', () => { expect(() => fee(${n})).toThrow(); });\n`;

    /** `next` adds tests, replaces the code if it is given any, and reviews again. */
    async function begin({ rule = 'The fee is 7 up to 40, and 15 up to 90.', state, given } = {}) {
      const { root, read, run } = loop(
        {
          files: {
            'src/a.js': LISTED,
            'a.test.js': `import { fee } from './src/a.js';\n${[0, 3, 40, 41, 90].map(testOf).join('')}`,
            '.tdd-working/inputs/requirement.md': `- R1: ${rule}`,
          },
        },
        { allowedSuppressions: [], ...state },
      );
      const next = async (tests = [], code = read('src/a.js'), own = {}) => {
        fs.appendFileSync(path.join(root, 'a.test.js'), tests.join(''));
        fs.writeFileSync(path.join(root, 'src/a.js'), code);
        const { review } = await run({ mutation: false, ...own });
        const failures = review.findings.filter(isFailure);
        const asked = failures.flatMap(({ inputs = [] }) =>
          inputs.map(({ call }) => Number(call.slice(4, -1))),
        );
        return {
          outcome: [review.verdict, ...failures.map(({ pattern }) => pattern)].join(' '),
          asked,
        };
      };
      return { next, read, root, ...(await next([], LISTED, given)) };
    }
    const OPEN = 'WEAK_TESTS open-question';

    test('asks for the same cases until they are there, with no word of the code', async () => {
      const { outcome, asked, next, read } = await begin();
      expect(outcome).toBe(OPEN);
      expect(asked).toEqual(expect.arrayContaining([4, 42]));
      const feedback = read('.tdd-working/reviewer/feedback.md');
      for (const n of asked) expect(feedback).toContain(`\`fee(${n})\``);
      expect(feedback).not.toMatch(/src\/a|===|special|hard|writes the code/);
      const vague = asked.map((n) => `test('R1', () => { try { fee(${n}); } catch {} });`);
      expect(await next([refusalOf(777)])).toEqual({ outcome: OPEN, asked });
      expect((await next(vague)).outcome).toContain('open-question');
    });

    test('closes it for good if the code passes them unchanged, but not for new cases in the code', async () => {
      const { asked, next } = await begin();
      expect((await next(asked.map(refusalOf))).outcome).toBe('ALL_PASS');
      expect((await next([], `// Edited.\n${LISTED}`)).outcome).toBe('ALL_PASS');
      const more = bands(among([3, 40, 17]), among([41, 90]));
      expect((await next([testOf(17)], more)).outcome).toBe(OPEN);
    });

    test.each([
      ['with the cases', false],
      ['before the cases are there', true],
    ])(
      'calls it WEAK_CODE if more special cases come %s, and passes a rule',
      async (_, isEarly) => {
        const { asked, next } = await begin();
        const valid = [3, 40, 41, 90, ...asked].filter((n) => n > 0 && n <= 90);
        const more = bands(among(valid.filter((n) => n <= 40)), among(valid.filter((n) => n > 40)));
        if (isEarly) expect((await next([], more)).outcome).toBe(OPEN);
        expect((await next(asked.map(testOf), more)).outcome).toBe('WEAK_CODE hardcoded-return');
        expect((await next()).outcome).toBe('WEAK_CODE hardcoded-return');
        expect((await next([], bands('n > 0 && n < 41', 'n > 40 && n <= 90'))).outcome).toBe(
          'ALL_PASS',
        );
      },
    );

    test('is kept open by a memory that does not say since when', async () => {
      const { asked, next, read, root } = await begin();
      const file = '.tdd-working/reviewer/memory.json';
      const memory = JSON.parse(read(file), (key, value) => (key === 'since' ? undefined : value));
      fs.writeFileSync(path.join(root, file), JSON.stringify(memory));
      expect(await next([refusalOf(777)])).toEqual({ outcome: OPEN, asked });
      expect((await next(asked.map(refusalOf))).outcome).toBe('ALL_PASS');
    });

    test('asks anew if the code has changed in another way', async () => {
      const { asked, next } = await begin();
      const again = await next(asked.map(refusalOf), LISTED.replace("'n'", "'size'"));
      expect(again.outcome).toBe(OPEN);
      expect(again.asked.filter((n) => asked.includes(n))).toEqual([]);
    });

    test('lets the requirement, the owner or the judge settle it', async () => {
      const rule = 'Sizes 3 and 40 cost 7, and sizes 41 and 90 cost 15.';
      expect((await begin({ rule })).outcome).toBe('ALL_PASS');
      const state = { allowedSuppressions: ['a.test.js:open-question'] };
      expect((await begin({ state })).outcome).toBe('ALL_PASS');
      const judgedAs = (aligned) => {
        const reply = JSON.stringify({ decisions: [{ id: '1', aligned }] });
        const cwd = createFolder({ 'judge.cjs': `console.log(${JSON.stringify(reply)})` });
        const command = `"${process.execPath}" "${path.join(cwd, 'judge.cjs')}"`;
        return begin({ given: { judge: { command, timeoutSeconds: 60 } } });
      };
      expect((await judgedAs(false)).outcome).toBe('WEAK_CODE hardcoded-return');
      const { outcome, next } = await judgedAs(true);
      expect([outcome, (await next()).outcome]).toEqual(['ALL_PASS', 'ALL_PASS']);
    });
  });

  describe('with nothing in doubt', () => {
    /** Reviews once for each item, which is added to the tests first. */
    async function verdictsOf(additions, files) {
      const { root, read, run } = loop({ files }, { allowedSuppressions: [] });
      const verdicts = [];
      for (const [iteration, tests] of additions.entries()) {
        const state = { ...JSON.parse(read('.tdd-working/state.json')), iteration };
        fs.writeFileSync(path.join(root, '.tdd-working/state.json'), JSON.stringify(state));
        fs.appendFileSync(path.join(root, 'a.test.js'), tests);
        verdicts.push((await run({ mutation: false })).review.verdict);
      }
      return verdicts;
    }
    const upTo = (last) =>
      `test('R1 more', () => { for (let n = 1; n <= ${last}; n++) expect(double(n)).toBe(n + n); });`;

    test.each([
      ['once, and takes any new cases', ['', upTo(3), ''], ['WEAK_TESTS', 'ALL_PASS', 'ALL_PASS']],
      ['twice at most', ['', '', ''], ['WEAK_TESTS', 'WEAK_TESTS', 'ALL_PASS']],
      ['never if the tests have many inputs', [upTo(40)], ['ALL_PASS']],
    ])('asks for cases %s', async (_, additions, verdicts) => {
      expect(await verdictsOf(additions)).toEqual(verdicts);
    });

    test('asks for fewer cases of each function if there are many', async () => {
      const names = [...'abcdefghijkl'];
      const checks = names.map(
        (name) => `expect(a.${name}(0, 30)).toBe(0); expect(a.${name}(7, 9)).toBe(63);`,
      );
      const files = {
        'src/a.js': names.map((name) => `export const ${name} = (x, y) => x * y;`).join('\n'),
        'a.test.js': `import * as a from './src/a.js'; test('R1', () => { ${checks.join('')} });`,
      };
      const { review } = await loop({ files }, { allowedSuppressions: [] }).run({
        mutation: false,
      });
      expect(review.findings.map(({ inputs }) => inputs.length)).toEqual(names.map(() => 4));
    });
  });

  test('warns of a stalemate in its summary and feedback', async () => {
    const { root, read, run } = loop({ files: { 'src/a.js': CHEAT } });
    let summary;
    for (const iteration of [1, 2, 3]) {
      const state = { ...JSON.parse(read('.tdd-working/state.json')), iteration };
      fs.writeFileSync(path.join(root, '.tdd-working/state.json'), JSON.stringify(state));
      ({ summary } = await run());
    }
    expect(summary.at(-1)).toMatch(/^Warning: Stalemate: .* for 3 iterations/);
    expect(read('.tdd-working/reviewer/feedback.md')).toContain('## Warnings\n\nStalemate');
  });

  test('takes its options from the state, unless the command line has them', async () => {
    const state = { mutationThreshold: 0.5, testCommand: 'npx jest -c own.js -t adds' };
    const { root, run } = loop({}, state);
    await run({ runnerArgs: ['--ci'] });
    await run({ options: { threshold: 70 } });
    const options = {
      mutate: [path.join(root, 'src/a.js')],
      runner: 'jest',
      config: 'own.js',
      failing: 'stop',
      testScript: 'none',
      allTests: true,
      flaky: 'stop',
    };
    expect(use.mock.calls.map(([asked]) => [asked.cwd, asked.options, asked.runnerArgs])).toEqual([
      [root, { ...options, threshold: 50 }, ['-t', 'adds', '--ci']],
      [root, { ...options, threshold: 70 }, ['-t', 'adds']],
    ]);
  });

  test('takes a folder for the tests in it', async () => {
    const { review } = await loop({}, { testFilePaths: ['other'], testCommand: ' ' }).run();
    expect(review.findings.map(({ file }) => file)).toEqual(['other/b.test.js']);
  });

  test('with paths that lead nowhere names the field, and gives no verdict', async () => {
    await expect(loop({}, { implFilePaths: ['b.js'] }).run()).rejects.toThrow(
      '"implFilePaths" in .tdd-working/state.json names b.js, which does not exist.',
    );
    const { read, run } = loop({}, { testFilePaths: ['src'] });
    await expect(run()).rejects.toThrow('"testFilePaths" in .tdd-working/state.json names no file');
    expect(read('.tdd-loop.log')).toContain('Stopped with no verdict: "testFilePaths"');
    expect(read('.tdd-working/state.json')).not.toContain('lastVerdict');
  });
});
