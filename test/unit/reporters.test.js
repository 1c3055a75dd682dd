import fs from 'node:fs';
import path from 'node:path';
import MarkdownIt from 'markdown-it';
import { describe, expect, test, vi } from 'vitest';
import { checkOptions, settingsFrom } from '../../src/config/options.ts';
import { toAgentText } from '../../src/report/agent.ts';
import { toAnnotations } from '../../src/report/github.ts';
import { toCodeQuality } from '../../src/report/gitlab.ts';
import { withReporter } from '../../src/report/index.ts';
import { readReport, toReport } from '../../src/report/json.ts';
import { toMarkdown } from '../../src/report/markdown.ts';
import { Progress } from '../../src/report/progress.ts';
import { toSarif } from '../../src/report/sarif.ts';
import { createFolder } from '../support/project.js';
import { hostileResult, manyFunctions, resultOf } from '../support/results.js';
import { sarifErrorsOf } from '../support/sarif.js';

const markdown = new MarkdownIt({ html: true, linkify: true });
// oxlint-disable-next-line no-control-regex
const CONTROL = /[\u0000-\u0008\u000b-\u001f\u202e]/;

function shop() {
  const source = `export const isBulk = (qty) => qty >= 10;
export const checkPassword = (password) => password.length < 8;
export function note(list) {
  list.push(1);
  return list;
}`;
  const survivors = ['>= → >', '< → <=', 'list.push(1); → ;'];
  return resultOf(
    { 'src/shop.js': source },
    ({ label }) => survivors.includes(label) && 'Survived',
  );
}

/** Runs the reporters as a run would, and returns what they printed. */
async function report(result, options, root = createFolder()) {
  let printed = '';
  const spies = [
    vi.spyOn(process.stdout, 'write').mockImplementation((text) => (printed += text)),
    vi.spyOn(console, 'log').mockImplementation((text) => (printed += `${text}\n`)),
  ];
  const mutants = result.files.flatMap((file) => file.mutants);
  try {
    await withReporter(settingsFrom(checkOptions(options, 'the test')), root, async (reporter) => {
      reporter.onStart({
        runner: 'vitest',
        runnerTitle: 'Vitest',
        sources: result.files,
        mutantCount: mutants.length,
        testFileCount: 1,
      });
      reporter.onBaseline({ stepDowns: [], tests: result.tests, flakyTests: [] });
      for (const mutant of mutants) reporter.onVerdict(mutant);
      await reporter.onEnd({ ...result, root });
    });
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
  return printed;
}

test('the terminal shows the worst findings, and counts the rest', async () => {
  const source = `${manyFunctions(30)}\nconst login = (a) => a > 1;`;
  const result = resultOf({ 'a.js': source }, ({ label }) => label === '> → >=' && 'Survived', {
    failOn: 'P0',
  });
  const printed = await report(result, { reporter: 'text' });
  expect(printed.match(/^P\d /gm)).toEqual(['P0 ', 'P1 ', 'P1 ', 'P1 ', 'P1 ']);
  expect(printed).toMatch(
    /31 findings: 1 P0, 30 P1\n\nP0 .*\n.*\n {2}Security code \(authentication\).*\n {2}- const login/,
  );
  expect(printed).toContain('… and 26 more in the report: 26 P1.');
  expect(printed).toContain('--fail-on P0 fails on 1 finding (1 P0).');
});

test('a long path is cut so that the table fits 100 columns', async () => {
  const result = resultOf({ [`src/${'modules/'.repeat(12)}cart.js`]: manyFunctions(1) });
  const rows = (await report(result, { reporter: 'text' })).match(/^(?:File|…\S+cart\.js) .*/gm);
  expect(rows.map(({ length }) => length)).toEqual([100, 100]);
});

test('each package of a workspace has its score', async () => {
  const result = resultOf(
    { 'apps/web/a.js': 'x = a * b;', 'apps/web/ui/b.js': 'x = a * b;', 'c.js': 'x = a * b;' },
    ({ file }) => file !== 'apps/web/a.js' && 'Survived',
    { invocation: { packages: ['apps/web', 'apps/web/ui'] } },
  );
  const scores = Object.entries(toReport(result).packages).map(([name, { score }]) => [
    name,
    score,
  ]);
  expect(Object.fromEntries(scores)).toEqual({ 'apps/web': 100, 'apps/web/ui': 0, '.': 0 });
  expect(await report(result, { reporter: 'text' })).toMatch(/^Package .*\napps\/web +100\.0%/m);
  expect(toMarkdown(result)).toMatch(/Packages, weakest first[^]*\| `apps\/web` \| 100\.0% /);
});

test('the time left follows the work that remains, and a pace that slows', ({ onTestFinished }) => {
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const progress = new Progress('mutants', 210, 200 + 10 * 100);
  const steps = (count, milliseconds) => {
    for (let step = 0; step < count; step++) {
      now += milliseconds;
      progress.step(1);
    }
  };
  steps(170, 100);
  expect(progress.millisecondsLeft).toBe(1030 * 100);
  steps(30, 500);
  expect(progress.millisecondsLeft).toBe(1000 * 500);
  progress.stop();
});

describe('the agent reporter', () => {
  const source =
    'const isBulk = (qty) => qty >= 10;\nfunction note(list) { list.push(a); return 1; }';
  const textWith = (failOn, survivors) =>
    toAgentText({
      ...resultOf({ 'a.js': source }, ({ label }) => survivors.includes(label) && 'Survived', {
        failOn,
      }),
      root: process.cwd(),
    }).replace(/\b[\da-f]{10}\b/g, 'ID');

  test('lists only what fails the gate, under the test to extend', () => {
    expect(textWith('P1', ['>= → >', '10 → 11', 'list.push(a); → ;']).split('\n')).toEqual([
      expect.stringMatching(/^flipmut FAIL: --fail-on P1 fails on 1 finding \(1 P1\)\./),
      '',
      'Extend a.test.js > works:',
      'P1 a.js:1:29 [ID] No test checks the case where `qty` equals `10`.',
      '- const isBulk = (qty) => qty >= 10;',
      '+ const isBulk = (qty) => qty > 10;',
      'Also line 1: `10` → `11` [ID]',
    ]);
  });

  test('is one line when the gate passes', () => {
    expect(textWith('P1', ['list.push(a); → ;'])).toMatch(/^flipmut PASS: [^\n]*$/);
  });
});

describe('markdown', () => {
  test('has the change of the score, what is new and fixed, and new findings first', () => {
    const result = resultOf(
      { 'a.js': manyFunctions(3) },
      ({ label }) => label === '> → >=' && 'Survived',
    );
    const fixed = result.files[0].mutants.find(({ status }) => status === 'Killed');
    const history = {
      trend: [],
      previousScore: result.score + 2.5,
      newlyUndetected: [result.findings[2].id],
      newlyDetected: [fixed.id],
    };
    const text = toMarkdown({ ...result, history, threshold: 99 });
    expect(text).toMatch(/\*\*Score: [\d.]+%\*\* \(−2\.5 points\).* 1 new survivor, 1 fixed\./);
    expect(text).toContain('is below the threshold of 99%');
    expect(text.match(/^\*\*P1.*/gm)).toEqual([
      '**P1** `a.js:3` in `above2` · **new**',
      '**P1** `a.js:1` in `above0`',
      '**P1** `a.js:2` in `above1`',
    ]);
    expect(text).toContain(
      '```diff\n- export const above2 = (größe) => größe > 2;\n+ export const above2 = (größe) => größe >= 2;\n```',
    );
    expect(text).toMatch(/1 fixed survivor<\/summary>\n\n- `a\.js:1`/);
  });

  test("keeps a threshold's folder as code, and says once what TypeScript rejects", () => {
    const result = resultOf({ '@team/a.js': manyFunctions(1) }, ({ label }) =>
      label === '> → >=' ? 'CompileError' : 'Survived',
    );
    const text = toMarkdown({ ...result, folderThresholds: { '@team': 50 } });
    expect(text).toContain('in `@team` is below');
    expect(text.match(/TypeScript rejects/g)).toHaveLength(1);
  });

  test('fits a limit by leaving out whole findings, and says so', () => {
    const text = toMarkdown(resultOf({ 'a.js': manyFunctions(300) }), { maxBytes: 9000 });
    const shown = text.match(/^```diff$/gm).length;
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(9000);
    expect(Buffer.byteLength(text)).toBeGreaterThan(8000);
    expect(text.match(/^```$/gm)).toHaveLength(shown);
    expect(text).toContain(`Not shown here: ${300 - shown} P1.`);
  });

  test('is the same from a saved report as from the run', async () => {
    const root = createFolder();
    await report(
      { ...shop(), threshold: 99, failOn: 'P1' },
      { reporter: 'json,markdown', out: '.' },
      root,
    );
    const run = readReport(path.join(root, 'mutation.json'));
    expect(toMarkdown(run)).toBe(fs.readFileSync(path.join(root, 'summary.md'), 'utf8'));
  });
});

describe('github', () => {
  test('annotations have the level of their severity and a path from the repository root', () => {
    const annotations = toAnnotations(shop(), 'web/');
    expect(annotations.map((line) => line.split('::')[1])).toEqual([
      'error file=web/src/shop.js,line=2,endLine=2,col=60,endColumn=61,title=P0 Survived in checkPassword',
      'warning file=web/src/shop.js,line=1,endLine=1,col=36,endColumn=38,title=P1 Survived in isBulk',
      'notice file=web/src/shop.js,line=4,endLine=4,col=3,endColumn=16,title=P2 Survived in note',
    ]);
    expect(annotations[1]).toContain('`10`.%0A- export const isBulk');
  });

  test('a range of several lines has no columns, and each level has at most ten', () => {
    const annotations = toAnnotations(
      resultOf({ 'a.js': `function login() {\n a();\n}\n${manyFunctions(20)}` }),
      '',
    );
    expect(annotations[0]).toMatch(/^::error file=a\.js,line=1,endLine=3,title=/);
    expect(annotations).toHaveLength(11);
  });

  test('the step summary is added to, within what is left of its mebibyte', async ({
    onTestFinished,
  }) => {
    const earlier = 'x'.repeat(1024 * 1024 - 5000);
    const file = path.join(createFolder({ summary: earlier }), 'summary');
    vi.stubEnv('GITHUB_STEP_SUMMARY', file);
    onTestFinished(() => vi.unstubAllEnvs());
    await report(resultOf({ 'a.js': manyFunctions(100) }), { reporter: 'github' });
    expect(fs.readFileSync(file, 'utf8').slice(earlier.length)).toMatch(/^\n## Mutation testing/);
    expect(fs.statSync(file).size).toBeLessThanOrEqual(1024 * 1024);
  });
});

test('SARIF is valid, and has what code scanning needs', () => {
  const log = toSarif(shop(), 'my web/');
  expect(sarifErrorsOf(log)).toEqual([]);
  expect(sarifErrorsOf({ ...log, runs: [{}] })).not.toEqual([]);
  const [{ results, tool }] = log.runs;
  expect(results.map(({ level, ruleId }) => `${level} ${ruleId}`)).toEqual([
    'error boundary',
    'warning boundary',
    'note deletion',
  ]);
  expect(results[0].locations[0].physicalLocation).toEqual({
    artifactLocation: { uri: 'my%20web/src/shop.js' },
    region: { startLine: 2, startColumn: 60, endColumn: 61 },
  });
  expect(Object.keys(tool.driver.rules.find(({ id }) => id === 'boundary'))).toEqual(
    expect.arrayContaining(['shortDescription', 'fullDescription', 'help']),
  );
});

test("GitLab's items have their severity, and fingerprints that differ and survive an edit above", () => {
  const items = toCodeQuality(shop(), 'web/');
  expect(items.map(({ severity }) => severity)).toEqual(['critical', 'major', 'minor']);
  expect(items[1]).toEqual({
    description: expect.stringContaining('`qty` equals `10`'),
    check_name: 'flipmut/boundary',
    fingerprint: expect.stringMatching(/^[\da-f]{40}$/),
    severity: 'major',
    location: { path: 'web/src/shop.js', lines: { begin: 1 } },
  });
  const fingerprints = (source) =>
    toCodeQuality(resultOf({ 'a.js': source }), '').map(({ fingerprint }) => fingerprint);
  expect(new Set(fingerprints(manyFunctions(5))).size).toBe(5);
  expect(fingerprints(`\n\n${manyFunctions(5)}`)).toEqual(fingerprints(manyFunctions(5)));
});

test('every format has a new finding before worse old ones', async () => {
  const old = shop();
  const findings = old.findings.map((each) => ({ ...each, new: each.severity === 'P2' }));
  const run = { ...old, findings, novelty: { by: 'known', killed: 0 }, onlyNew: true };
  const { results } = toSarif(run, '').runs[0];
  for (const text of [
    await report(run, { reporter: 'lines' }),
    (await report(run, { reporter: 'text' })).split('new finding')[1],
    toMarkdown(run),
    toAnnotations(run, '').join(),
    JSON.stringify(results),
    toCodeQuality(run, '')
      .map(({ location }) => `shop.js:${location.lines.begin}`)
      .join(),
  ])
    expect([...new Set(text.match(/(?<=shop\.js:)\d+/g))]).toEqual(['4', '2', '1']);
  expect(toAnnotations(run, '').map((line) => line.split(' ')[0])).toEqual(
    Array(3).fill('::notice'),
  );
  expect(
    new Set(results.map((each) => each.partialFingerprints.primaryLocationLineHash)).size,
  ).toBe(3);
});

test('a part of the project reports the step of the trend, and an interrupt counts its own mutants', async () => {
  const run = shop();
  const history = { ...run.history, previousScore: 99 };
  const overall = { score: 80.09, previousScore: 81.71, judged: 900, undetected: 180 };
  expect(
    toMarkdown({ ...run, history, overall }).match(/[^.]*[\d.]+% of 900.*?points\)|points/g),
  ).toEqual([' With earlier runs: 80.0% of 900 mutants (−1.7 points)']);
  const short = {
    ...run,
    counts: { ...run.counts, Pending: 3538 },
    unfinished: 40,
    interrupted: true,
  };
  for (const text of [toMarkdown(short), await report(short, { reporter: 'text' })]) {
    expect(text).toContain('Interrupted, with 40 mutants not judged.');
    expect(text).not.toMatch(/3,\d{3}/);
  }
});

describe('a custom reporter', () => {
  test('is called as the object that it is, and awaited', async () => {
    class Counter {
      #count = 0;
      onVerdict() {
        this.#count++;
      }
      async onEnd({ findings }) {
        await new Promise((resolve) => setTimeout(resolve, 5));
        this.seen = [this.#count, findings.length];
      }
    }
    const [result, counter] = [shop(), new Counter()];
    await report(result, { reporter: counter });
    expect(counter.seen).toEqual([result.files[0].mutants.length, 3]);
  });

  test.each(['onVerdict', 'onEnd'])('that fails in %s costs no other report', async (hook) => {
    const [root, other] = [createFolder(), { onEnd: vi.fn() }];
    const broken = { [hook]: () => Promise.reject(new Error('no network')) };
    await expect(
      report(shop(), { reporter: [broken, 'json', other], out: '.' }, root),
    ).rejects.toThrow(`A custom reporter failed in ${hook}: no network`);
    expect([fs.readdirSync(root), other.onEnd.mock.calls.length]).toEqual([['mutation.json'], 1]);
  });

  test.each([
    [{ reporter: [{ onDone() {} }] }, 'an object with a method such as onEnd'],
    [{ reporter: 'xml' }, 'must be one of text, lines, json, html'],
    [{ failOn: 'P3' }, 'must be one of P0, P1, P2'],
  ])('%j is refused', (options, message) => {
    expect(() => checkOptions(options, 'the test')).toThrow(message);
  });
});

describe('text stays text', () => {
  const result = hostileResult();

  test('in the terminal and in a CI log', async () => {
    const printed = await report(result, { reporter: 'text,agent' });
    expect(printed).toContain('@octocat');
    expect(printed).not.toMatch(CONTROL);
    expect(printed).not.toMatch(/^\s*::|##\[/m);
  });

  test('in markdown', () => {
    const html = markdown.render(toMarkdown(result));
    const outsideCode = html.replace(/<code[^]*?<\/code>/g, '');
    expect(html).toContain('@octocat');
    expect(html).not.toMatch(CONTROL);
    expect(outsideCode).not.toMatch(/octocat|hacked|example|Title|::|`/);
    expect(html.match(/<td/g)).toHaveLength(2 * 5);
  });

  test('in annotations', () => {
    for (const annotation of toAnnotations(result, '')) {
      expect(annotation).toMatch(/^::\w+ file=[^:,]+(?:,\w+=[^:,]+){3,5}::.+$/);
      expect(annotation).not.toMatch(CONTROL);
      expect(annotation).toContain('%250A');
    }
  });

  test('in SARIF and GitLab messages, also where they are read as Markdown', () => {
    const log = toSarif(result, '');
    expect(sarifErrorsOf(log)).toEqual([]);
    const sarif = log.runs[0].results.map(({ message }) => message.text);
    expect(sarif.join()).toContain('{{0}}');
    expect(sarif.join()).not.toContain('](');
    for (const text of [
      ...sarif,
      ...toCodeQuality(result, '').map(({ description }) => description),
    ]) {
      expect(text).not.toMatch(CONTROL);
      expect(markdown.render(text).replace(/<code[^]*?<\/code>/g, '')).not.toMatch(
        /octocat|img|script/,
      );
    }
  });
});
