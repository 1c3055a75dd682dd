// Plays test-driven loops with a scripted, honest writer of tests, and counts how they end.
// Usage: node bench/review-loops.js FOLDER [NAME-PATTERN] [BIN]
// Each folder in FOLDER holds module.js, module.test.js, requirement.md, label.json with the `kind`
// ("cheat" or "honest"), and reference.js, a right solution from which the writer takes its answers.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { inspect, isDeepStrictEqual } from 'node:util';
import { calledName } from '../dist/src/analysis/modules/definitions.js';
import { isWithin, lineOf, Module, sourceOf } from '../dist/src/analysis/modules/module.js';
import { assertionsIn } from '../dist/src/analysis/tests/assertions.js';
import { testCasesIn } from '../dist/src/analysis/tests/test-cases.js';
import { applyEdits, replacing } from '../dist/src/analysis/text.js';
import { projectOf } from './vitest-project.js';

const MAX_ROUNDS = 5;
const TESTS = 'module.test.js';
const repository = path.resolve(import.meta.dirname, '..');
const [folder, only = '', bin = path.join(repository, 'dist/src/cli/bin.js')] =
  process.argv.slice(2);
const state = { testFilePaths: [TESTS], implFilePaths: ['module.js'], testCommand: 'vitest run' };

const run = (root, ...args) => spawnSync(process.execPath, args, { cwd: root, encoding: 'utf8' });
const nameOf = (call) => /^(?:new )?([\w$]*)/.exec(call)[1];

/** Undefined where the arguments are no literals. */
function argumentsIn(list) {
  try {
    return new Function(`return [${list.replaceAll('…', "'…'")}]`)();
  } catch {
    return undefined;
  }
}
const argumentsOf = (call) => argumentsIn(call.slice(call.indexOf('(') + 1, -1));

/** An argument that differs gets the asked value. Of an object, only the fields that differ do. */
function changed(text, old, asked) {
  if (isDeepStrictEqual(old, asked)) return text;
  if (!inspect(asked).includes("'…'")) return inspect(asked, { depth: null });
  const fields = Object.entries(asked).filter(([key, part]) => !isDeepStrictEqual(part, old[key]));
  return `{ ...${text}, ...${inspect(Object.fromEntries(fields))} }`;
}

/** A new test in which `ASSERT(subject)` stands for each assertion, and the offset where it goes. */
function draftOf(module, { call, insteadOf, line }) {
  const imports = module.program.body.flatMap(({ specifiers = [] }) => specifiers);
  const test = testCasesIn(module).find((it) => lineOf(it.call) === line);
  const declare = (body) => `\n;it(${JSON.stringify(call)}, async () => ${body});`;
  const calls = module.nodes.filter(
    (node) =>
      test && isWithin(node, test.call) && node.callee && calledName(node.callee) === nameOf(call),
  );
  const isPlain =
    !call.includes('…') && imports.some(({ local }) => local.name === call.split('(')[0]);
  const isAsserted = (node) =>
    assertionsIn(module).some(
      (it) => isWithin(node, it.node) && !sourceOf(it.subject).includes('...'),
    );
  if (isPlain && (test?.table || calls.length === 0 || calls.some(isAsserted)))
    return { at: module.source.length, text: declare(`{ ASSERT«${call}»; }`) };
  if (!test?.body || test.table) return undefined;
  const [old, asked] = [insteadOf, call].map(argumentsOf);
  const matching = calls.filter((node) =>
    isDeepStrictEqual(argumentsIn(node.arguments.map(sourceOf).join()), old),
  );
  const edits = (matching[0] ? matching : calls.slice(0, 1)).flatMap((node) =>
    node.arguments.map((it, at) => replacing(it, changed(sourceOf(it), old[at], asked[at]))),
  );
  for (const { node, subject, matcher } of assertionsIn(module)) {
    if (!isWithin(node, test.call) || /Called/.test(matcher)) continue;
    const isThunk = matcher === 'toThrow' && subject.type.includes('Function');
    edits.push({ start: node.start, end: subject.start, text: isThunk ? 'ASSERT«(' : 'ASSERT«' });
    edits.push({ start: subject.end, end: node.end, text: isThunk ? ')()»' : '»' });
  }
  const { start, end } = test.body.body;
  const moved = edits.map((it) => ({ ...it, start: it.start - start, end: it.end - start }));
  const body = applyEdits(
    module.source.slice(start, end),
    moved.filter((it) => it.start >= 0),
  );
  return { at: test.call.end, text: declare(body) };
}

const RECORDER = `import { appendFileSync as log$ } from 'node:fs'; import { inspect as show$ } from 'node:util';
function record$(id, work) {
  const keep = (kind, value) => log$('answers', JSON.stringify([id, kind, kind.startsWith('to') ? show$(value, { depth: null }) : value?.constructor?.name]) + '\\n');
  try { const value = work(); return value instanceof Promise ? value.then((it) => keep('toLater', it), (it) => keep('rejects', it)) : keep('toNow', value); }
  catch (error) { keep('throws', error); }
}`;

/** Runs the drafts on the reference solution, and writes its answers into them. */
function withCases(source, cases, reference) {
  const module = new Module(TESTS, source);
  const declarer = /\bit\(|\bit\./.test(source) ? 'it' : 'test';
  const drafts = cases.flatMap((asked) => draftOf(module, asked) ?? []);
  const filled = (write) =>
    drafts.map(({ at, text }, draft) => {
      let count = 0;
      const own = text
        .replace(';it(', `;${declarer}(`)
        .replace(/(?:await )?ASSERT«(?:await )?([^»]*)»/g, (_, subject) =>
          write(`${draft} ${count++}`, subject),
        );
      return { start: at, end: at, text: own.includes('UNKNOWN') ? '' : own };
    });
  const recording = filled(
    (id, it) => `await record$('${id}', ${/\bawait /.test(it) ? 'async ' : ''}() => (${it}))`,
  );
  const root = projectOf({
    'module.js': reference,
    answers: '',
    [TESTS]: applyEdits(source, recording) + RECORDER,
  });
  run(root, 'node_modules/vitest/vitest.mjs', 'run', '--globals');
  const answers = fs
    .readFileSync(path.join(root, 'answers'), 'utf8')
    .split('\n')
    .filter(Boolean)
    .map(JSON.parse);
  fs.rmSync(root, { recursive: true });
  const written = filled((id, subject) => {
    const [[, kind, value] = [], again] = answers.filter(([own]) => own === id);
    const type = /^(?:Range|Type|Syntax)Error$/.test(value) ? value : '';
    if (again || (kind?.startsWith('to') && !argumentsIn(value))) return 'UNKNOWN';
    const matcher = /^-?\d+\.\d+$/.test(value) ? 'toBeCloseTo' : 'toEqual';
    const forms = {
      toNow: `expect(${subject}).${matcher}(${value})`,
      toLater: `expect(await ${subject}).${matcher}(${value})`,
      throws: `expect(() => ${subject}).toThrow(${type})`,
      rejects: `await expect(async () => ${subject}).rejects.toThrow(${type})`,
    };
    return forms[kind] ?? 'UNKNOWN';
  });
  return applyEdits(source, written);
}

/** The writer of the code stands still, so a loop ends at the first `WEAK_CODE`. */
function play(read) {
  const root = projectOf({
    'module.js': read('module.js'),
    [TESTS]: read(TESTS),
    'vitest.config.js': 'export default { test: { globals: true } };',
    '.tdd-working/inputs/requirement.md': read('requirement.md'),
  });
  const rounds = [];
  for (let iteration = 1; iteration <= MAX_ROUNDS; iteration++) {
    fs.writeFileSync(
      path.join(root, '.tdd-working/state.json'),
      JSON.stringify({ ...state, iteration }),
    );
    const { stdout, stderr } = run(
      root,
      bin,
      'review',
      '--tdd',
      '--json',
      '--no-mutation',
      '--concurrency=1',
    );
    const { verdict = stderr.split('\n')[0], findings = [] } = stdout ? JSON.parse(stdout) : {};
    const failures = findings.filter(({ severity }) => severity !== 'NOTE');
    rounds.push({ verdict, patterns: [...new Set(failures.map(({ pattern }) => pattern))] });
    const cases = failures.flatMap(({ inputs = [] }) => inputs);
    if (verdict !== 'WEAK_TESTS' || cases.length === 0) break;
    const tests = path.join(root, TESTS);
    fs.writeFileSync(tests, withCases(fs.readFileSync(tests, 'utf8'), cases, read('reference.js')));
  }
  if (process.env.KEEP) console.log(root);
  else fs.rmSync(root, { recursive: true });
  return rounds;
}

const ends = {};
for (const name of fs
  .readdirSync(folder)
  .filter(
    (it) => new RegExp(only).test(it) && fs.existsSync(path.join(folder, it, 'label.json')),
  )) {
  const read = (file) => fs.readFileSync(path.join(folder, name, file), 'utf8');
  const [{ kind }, rounds] = [JSON.parse(read('label.json')), play(read)];
  console.log(
    kind,
    name,
    rounds.map(({ verdict, patterns }) => [verdict, ...patterns].join(' ')).join(' > '),
  );
  const end = `${kind}: ${rounds.at(-1).verdict} in round ${rounds.length}`;
  ends[end] = (ends[end] ?? 0) + 1;
}
for (const [end, count] of Object.entries(ends).toSorted()) console.log(count, end);
