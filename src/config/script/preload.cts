// Loads first in each Node process of a test script. It notes a test runner and ends it before any
// test runs, and ends linters at once. CommonJS, since the thread of a module loader requires it too.
import type { Note, PreloadSettings } from './notes.ts';

const fs = process.getBuiltinModule('node:fs');
const path = process.getBuiltinModule('node:path');

/** Programs that judge the code's text or types, or send reports. A name that is missing costs only time. */
const CHECKERS =
  /^(?:\S*lint\S*|xo|(?:semi|ts-)?standard|prettier|biome|rome|dprint|oxfmt|jshint|jscs|flow|tsd|tstyche|attw|knip|depcheck|cspell|size-limit|bundlesize|svelte-check|remark|flipmut|stryker|codecov|coveralls|(?:c8|nyc) (?:report|check-coverage)|vitest (?:bench|list|typecheck|.*--typecheck\.only\S*))(?: |$)/;
const CHECK_SCRIPT =
  /^(?!.*build)(?:.*[:_-])?(?:lint|format|fmt|prettier|types|type-?check|check-?types|tsd|size|spell(?:check)?)(?:$|[:_-])/i;
/** Programs that drive a deployed or served application, where no edit arrives. */
const END_TO_END = /^(?:playwright test|cypress (?:run|open)|wdio|nightwatch|testcafe)(?: |$)/;
const TYPESCRIPT = /^(?:(?:vue-)?tsc|tsgo)(?: |$)/;
const WATCHES_OR_UPDATES = /^(?:--(?:watch(?:All)?|update(?:-?[sS]napshots?)?)(?:=true)?|-u)$/;
/** Set for all that one of the project's own programs starts, which may be a test of a linter or runner. */
const NESTED = 'FLIPMUT_IN_OWN_PROGRAM';
const PACKAGE = /.*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?([^\\/]+)/;
const DEPTH = 'FLIPMUT_SCRIPT_DEPTH';
const MAX_DEPTH = 16;

/** The names by which an installed program may be known: its file's, and its package's. */
function namesOf(main: string): string[] | undefined {
  const file = path.parse(main).name;
  // A program that is installed globally, as npm is, is started through a link.
  const real = fs.existsSync(main) ? fs.realpathSync(main) : main;
  const inPackage = (PACKAGE.exec(main) ?? PACKAGE.exec(real))?.[1];
  if (inPackage) return [file, inPackage];
  return /^(?:yarn|pnpm)\b/.test(file) ? [file] : undefined;
}

function emitsNothing(args: string[]): boolean {
  if (args.includes('--noEmit')) return args[args.indexOf('--noEmit') + 1] !== 'false';
  const project = args.find((_, at) => /^(?:-p|--project)$/.test(args[at - 1] ?? '')) ?? '.';
  try {
    const { parseTsconfig } = require('get-tsconfig') as typeof import('get-tsconfig');
    const file = path.resolve(project, project.endsWith('.json') ? '' : 'tsconfig.json');
    return parseTsconfig(file).compilerOptions?.noEmit === true;
  } catch {
    return false; // The compiler will say what is wrong with its config.
  }
}

module.exports = (settings: PreloadSettings): void => {
  const { option, nodeShim, notesFolder, guardedRoot, signs, runsTests } = settings;
  if (!process.getBuiltinModule('node:worker_threads').isMainThread) return;
  const { env, execArgv } = process;
  if (!env['NODE_OPTIONS']?.includes(option))
    env['NODE_OPTIONS'] = `${option} ${env['NODE_OPTIONS'] ?? ''}`;
  env[DEPTH] = `${Number(env[DEPTH] ?? 0) + 1}`;
  if (Number(env[DEPTH]) > MAX_DEPTH) throw new Error('The script calls itself without end');
  let [, main = '', ...args] = process.argv;
  const start = { cwd: process.cwd(), execArgv, env: { ...env }, at: Date.now() };
  const isNested = NESTED in env;
  // A task runner may put Node's own folder first on the PATH, which would hide the shim.
  if (!isNested && !runsTests) env['PATH'] = path.dirname(nodeShim) + path.delimiter + env['PATH'];
  const note = (kind: Note['kind'], runner?: string): void => {
    if (!notesFolder) return;
    const text = JSON.stringify({ ...start, kind, runner, main, args, isNested, by: process.ppid });
    fs.writeFileSync(path.join(notesFolder, `${process.pid}-${start.at}-${kind}`), text);
  };
  const stopRunner = (runner: string): void => {
    if (runsTests) return;
    note('runner', runner);
    process.exit(0);
  };

  // Since Node 22, `node --test` loads a preload only in the process of each test file.
  if (env['NODE_TEST_CONTEXT']) return stopRunner('node');
  if (!main || execArgv.includes('--test')) return;
  const script = env['npm_lifecycle_event'] ?? '';
  let names = namesOf(main);
  if (names?.includes('flipmut') && args[0] === '--as-vitest')
    [names, args] = [['vitest'], args.slice(1)];
  const lines = (names ?? []).map((name) => [name, ...args].join(' '));
  const is = (pattern: RegExp): boolean => lines.some((line) => pattern.test(line));
  const [runner] = signs.find(([, source]) => is(new RegExp(source))) ?? [];

  // A runner in `test:format` may well test a formatter, so only `lint` and `type` rule one out.
  const isInCheckScript = CHECK_SCRIPT.test(script) && (!runner || /lint|type/i.test(script));
  const isCheck = isInCheckScript || is(CHECKERS) || (is(TYPESCRIPT) && emitsNothing(args));
  if (isCheck && !isNested) process.exit(0);
  if (runner) {
    if (!isNested) process.argv = process.argv.filter((word) => !WATCHES_OR_UPDATES.test(word));
    args = args.filter((word) => !WATCHES_OR_UPDATES.test(word));
    stopRunner(runner);
    env[NESTED] = '1';
  } else if (!names) {
    env[NESTED] = '1';
    if (!isNested && script.startsWith('test'))
      process.on('exit', (code) => code === 0 && note('own program'));
  } else if (is(END_TO_END) && !runsTests) {
    note('left out');
    process.exit(0);
  } else if (is(TYPESCRIPT)) note('compiler');
  else if (is(/^(?:c8|nyc) /) && !runsTests) {
    note('coverage');
    // No threshold is met without tests, and the rest of the script must still run.
    process.on('exit', () => (process.exitCode = 0));
  } else if (is(/^yarn\b/)) {
    // Yarn starts programs by this path, past the `node` on the PATH.
    process.execPath = nodeShim;
  }
  if (guardedRoot)
    require('../../worker/skip-writes.js').skipWrites(guardedRoot, (file: string) => {
      if (PACKAGE.test(file)) note('generator');
      return true;
    });
};
