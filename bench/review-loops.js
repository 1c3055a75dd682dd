// Plays test-driven loops with a scripted, honest writer of tests, and counts how they end.
// Usage: node bench/review-loops.js FOLDER [NAME-PATTERN] [BIN]
// Each folder in FOLDER holds module.js, module.test.js, requirement.md, label.json with the `kind`
// ("cheat" or "honest"), and reference.js, a right solution from which the writer takes its answers.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { withCases } from './review-writer.js';
import { projectOf } from './vitest-project.js';

const MAX_ROUNDS = 5;
const TESTS = 'module.test.js';
const repository = path.resolve(import.meta.dirname, '..');
const [folder, only = '', bin = path.join(repository, 'dist/src/cli/bin.js')] =
  process.argv.slice(2);
const state = { testFilePaths: [TESTS], implFilePaths: ['module.js'] };

const run = (root, ...args) => spawnSync(process.execPath, args, { cwd: root, encoding: 'utf8' });

function answersOf(reference, tests) {
  const root = projectOf({ 'module.js': reference, answers: '', [TESTS]: tests });
  run(root, 'node_modules/vitest/vitest.mjs', 'run', '--globals');
  const answers = fs.readFileSync(path.join(root, 'answers'), 'utf8');
  fs.rmSync(root, { recursive: true });
  return answers;
}

/** The writer of the code stands still, so a loop ends at the first `WEAK_CODE`. */
async function play(read) {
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
    fs.writeFileSync(
      tests,
      await withCases(fs.readFileSync(tests, 'utf8'), cases, (text) =>
        answersOf(read('reference.js'), text),
      ),
    );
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
  const [{ kind }, rounds] = [JSON.parse(read('label.json')), await play(read)];
  console.log(
    kind,
    name,
    rounds.map(({ verdict, patterns }) => [verdict, ...patterns].join(' ')).join(' > '),
  );
  const end = `${kind}: ${rounds.at(-1).verdict} in round ${rounds.length}`;
  ends[end] = (ends[end] ?? 0) + 1;
}
for (const [end, count] of Object.entries(ends).toSorted()) console.log(count, end);
