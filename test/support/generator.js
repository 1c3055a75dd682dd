// Looks for the next wrong verdict. It writes small projects from parts that share state, and
// compares each of flipmut's verdicts with a run of the real runner on the real edit.
import { Lines } from '../../src/analysis/text.ts';
import { applyEdit } from '../../src/model/mutant.ts';
import { createProject } from './project.js';

/**
 * Each part has source code, and calls that tests may make in any order; `N` is a small number.
 * A `story` is calls for tests of their own, in this order, of which only the last is asserted.
 */
const PARTS = {
  lazy: {
    source: `let rates;
      export function load() { rates ??= { eur: 2 }; }
      export function convert(amount) { load(); return amount * rates.eur; }
      export function forget() { rates = undefined; }`,
    calls: ['load()', 'convert(N)', 'convert(N)', 'forget()'],
    story: ['load()', '[convert(N), forget()][0]'],
  },
  cache: {
    source: `const cache = new Map(); let misses = 0;
      const keyOf = (n) => 'k' + n;
      export function square(n) {
        if (!cache.has(keyOf(n))) { misses++; cache.set(keyOf(n), n * n); }
        return cache.get(keyOf(n));
      }
      export const missed = () => misses;`,
    calls: ['square(N)', 'square(N)', 'missed()'],
  },
  counter: {
    source: `let open = 0;
      export function enter() { open++; }
      export function leave() { open--; }
      export const depth = () => open;`,
    calls: ['enter()', 'leave()', 'depth()'],
    story: ['enter()', 'leave()', 'depth()'],
  },
  flag: {
    source: `let isBusy = false; const done = [];
      export function work(n) {
        if (isBusy) return 'busy';
        isBusy = true; done.push(n); isBusy = false;
        return done.length > 2 ? 'many' : 'few';
      }
      export function clear() { done.length = 0; }`,
    calls: ['work(N)', 'work(N)', 'clear()'],
  },
  last: {
    source: `let last;
      export function hasChanged(value) { const before = last; last = 'v' + value; return before !== undefined && before !== last; }
      export function remember() { last = last ?? 'none'; return typeof last; }`,
    calls: ['hasChanged(N)', 'remember()'],
  },
  problem: {
    source: `let problem = '';
      export function check(n) { problem = ''; if (n > 5) problem = 'too large'; return problem; }`,
    calls: ['check(N)', '[check(N), check(9)]'],
    story: ['[check(N), check(9)]'],
  },
  owner: {
    source: `const user = () => 'ada', seats = {};
      export function sit() { seats.first ??= user(); }
      export const isSeated = () => seats.first === user();`,
    calls: ['(sit(), isSeated())'],
  },
  listeners: {
    source: `const listeners = new Set();
      export function listen(listener) { listeners.add(listener); }
      export function mute(listener) { listeners.delete(listener); }
      export function emit(n) { for (const listener of listeners) listener(n + 1); }`,
    calls: ['listen(spy)', 'mute(spy)', 'emit(N)', 'spy.mock.calls.flat()'],
  },
  timer: {
    source: `let pending, saved = 0;
      export function saveSoon(n) { clearTimeout(pending); pending = setTimeout(() => { saved += n; }, 5); }
      export const total = () => saved;`,
    calls: [
      '(saveSoon(N), saveSoon(N), await wait())',
      '(saveSoon(N), await wait(), total())',
      'total()',
    ],
  },
  globals: {
    source: `export function install() { globalThis.level = (globalThis.level ?? 0) + 1; process.env.STAGE = 'on'; }
      export function uninstall() { delete globalThis.level; delete process.env.STAGE; }
      export const status = () => [globalThis.level ?? 0, process.env.STAGE === 'on'];`,
    calls: ['install()', 'uninstall()', 'status()', 'status()'],
  },
  plugin: {
    source: `export function register(n) { registry.add('p' + n); }
      export const has = (n) => registry.names().includes('p' + n);
      export const size = () => registry.names().length;`,
    calls: ['register(N)', 'has(N)', 'size()'],
  },
  pattern: {
    source: `const DIGIT = /\\d+/g; const LIMITS = { low: 1, high: 3 };
      export const next = (n) => DIGIT.exec('a1 b' + n + '0')?.[0] ?? 'end';
      export const isWithin = (n) => n >= LIMITS.low && n < LIMITS.high;`,
    calls: ['next(N)', 'isWithin(N)'],
  },
};

const REGISTRY = `const names = [];
  module.exports = { add: (name) => void names.push(name), names: () => names };`;
const WAIT = 'const wait = () => new Promise((resolve) => setTimeout(resolve, 30));';
/** A slow test makes it worth running only the others. */
const SLOW = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 25);';
const AsyncFunction = (async () => {}).constructor;

/** The values of some calls in turn, from a fresh copy of the source. */
function valuesOf(source, calls) {
  const script = `const module = {}, globalThis = {}, process = { env: {} };
    { ${REGISTRY} } const registry = module.exports; ${WAIT}
    const spy = Object.assign((...args) => void spy.mock.calls.push(args), { mock: { calls: [] } });
    ${source.replaceAll('export ', '')}
    return [${calls.map((call) => `JSON.stringify(${call})`).join()}];`;
  return new AsyncFunction(script)();
}

/** A source, and test files that pass, since they expect what the code gives in their order. */
async function generate(seed, isCommonJs) {
  const random = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const between = (least, most) => least + Math.floor(random() * (most - least + 1));
  const times = (least, most, make) => Array.from({ length: between(least, most) }, make);
  for (let warmUp = 0; warmUp < 5; warmUp++) random();
  const all = Object.values(PARTS);
  const parts = [...new Set(times(2, 10, () => all[between(0, all.length - 1)]))];
  const source = parts.map((part) => part.source).join('\n');
  const names = [...source.matchAll(/export \w+ (\w+)/g)].map(([, name]) => name);
  const numbered = (text) => text.replaceAll(/\bN\b/g, () => between(1, 3));
  const call = (part = parts[between(0, parts.length - 1)]) =>
    numbered(part.calls[between(0, part.calls.length - 1)]);

  const list = `{ ${names.join(', ')} }`;
  const text = isCommonJs
    ? `const registry = require('registry');\n${source.replaceAll('export ', '')}\nmodule.exports = ${list};\n`
    : `import registry from 'registry';\n${source}\n`;
  const suites = {};
  for (const name of ['a', 'b'].slice(0, between(1, 2))) {
    const [once, before, after] = [0.3, 0.2, 0.2].map((chance) =>
      random() < chance ? [call()] : [],
    );
    const stories = parts.filter(({ story }) => story && random() < 0.6);
    const others = parts.filter((part) => !stories.includes(part));
    const tests = times(others.length * 2, others.length * 3, () => {
      const part = others[between(0, others.length - 1)];
      return { calls: times(1, 2, () => call(part)), chance: 0.6 };
    });
    for (const { story } of stories) {
      let place = -1;
      for (const [at, step] of story.entries()) {
        place = between(place + 1, tests.length);
        tests.splice(place, 0, {
          calls: [numbered(step)],
          chance: Number(at === story.length - 1),
        });
      }
    }
    const values = await valuesOf(
      source,
      [once, tests.map(({ calls }) => [before, calls, after])].flat(3),
    );
    values.splice(0, once.length);
    const bodies = tests.map(({ calls, chance }) => {
      const own = values
        .splice(0, before.length + calls.length + after.length)
        .slice(before.length);
      const lines = calls.map((each, at) =>
        own[at] && random() < chance ? `expect(${each}).toEqual(${own[at]});` : `${each};`,
      );
      return lines.join(' ');
    });
    const hooks = Object.entries({ beforeAll: once, beforeEach: before, afterEach: after });
    suites[name] = [
      `const spy = $mock.fn(); ${WAIT}`,
      ...hooks.flatMap(([hook, calls]) =>
        calls.map((each) => `${hook}(async () => { ${each}; });`),
      ),
      ...bodies.map((body, at) => `test('step ${at}', async () => { ${body} });`),
    ].join('\n');
  }
  // Some faults show only while few mutants are judged.
  const operators =
    random() < 0.25 && parts.includes(PARTS.counter) ? 'update-operator,string-literal' : 'all';
  return { text, list, suites, operators };
}

/**
 * Which edits make a test fail. To spare the runner a start for each, one test file has a block for
 * each edit and suite, with a copy of the edited source and of its package that no other block uses.
 */
async function failingAmong(project, { list, suites }, texts) {
  const isJest = project.toolchain.runner === 'jest';
  const blocks = texts.flatMap((text, at) =>
    Object.entries(suites).map(([name, suite]) => {
      const folder = `edits/${at}${name}`;
      project.write({
        [`${folder}/parts.js`]: text,
        [`${folder}/node_modules/registry/index.js`]: REGISTRY,
      });
      return `describe('${at}', ${isJest ? '' : 'async '}() => {
        beforeAll(() => { delete globalThis.level; delete process.env.STAGE; });
        afterAll(() => new Promise((resolve) => setTimeout(resolve, 10)));
        try { var ${list} = ${isJest ? 'require' : 'await import'}('./${folder}/parts.js'); }
        catch (error) { test('loads', () => { throw error; }); }
        ${suite}
      });`;
    }),
  );
  project.write({ 'edits.test.js': blocks.join('\n') });
  const own = isJest ? ['--json', '--noStackTrace'] : ['run', '--reporter=json'];
  await project.runner([...own, '--outputFile=edits.json', 'edits.test.js']);
  const [{ assertionResults: tests }] = JSON.parse(project.read('edits.json')).testResults;
  // Vitest skips the tests after a hook that fails.
  const failed = tests.filter(({ status }) => status !== 'passed');
  return new Set(failed.map(({ ancestorTitles }) => Number(ancestorTitles[0])));
}

/** `vitest` is added to that runner's config. Resolves to the number of verdicts, and to the wrong ones. */
export async function compareWithRealEdits(toolchain, seed, { vitest, args = [] } = {}) {
  const isCommonJs = toolchain.runner === 'jest';
  const generated = await generate(seed, isCommonJs);
  const { text: source, list, suites, operators } = generated;
  const header = isCommonJs
    ? `const ${list} = require('./src/parts.js');`
    : `import ${list} from './src/parts.js';`;
  const files = { 'src/parts.js': source, 'node_modules/registry/index.js': REGISTRY };
  for (const [name, suite] of Object.entries(suites))
    files[`${name}.test.js`] = `${header}\n${suite}\ntest('is slow', () => { ${SLOW} });`;
  const project = createProject(toolchain, files, { vitest, jest: { transform: {} } });
  // Spot checks would correct some of the faults that this looks for.
  const { mutants } = await project.mutate([
    '--mutate=src',
    `--operators=${operators}`,
    '--spot-checks=0',
    ...args,
  ]);
  const judged = Object.entries(mutants).filter(([, { status }]) => status !== 'Ignored');
  const lines = new Lines(source);
  const texts = judged.map(([, { location, replacement: text }]) =>
    applyEdit(source, {
      start: lines.offsetAt(location.start),
      end: lines.offsetAt(location.end),
      text,
    }),
  );
  const failing = await failingAmong(project, generated, texts);
  const wrong = judged.flatMap(([label, { status, statusReason }], at) => {
    const right = failing.has(at) ? ['Killed', 'Timeout'] : ['Survived', 'NoCoverage'];
    return right.includes(status) ? [] : `seed ${seed}: ${label} is ${status} (${statusReason})`;
  });
  return { count: judged.length, wrong };
}
