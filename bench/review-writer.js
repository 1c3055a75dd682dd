// A scripted, honest writer of tests. It adds the cases that a review asks for and no others, with
// the answers of a right solution, and leaves out a case that it cannot write.
import { calledName, localValueOf } from '../dist/src/analysis/modules/definitions.js';
import {
  isWithin,
  keyOf,
  lineOf,
  Module,
  moduleOf,
  parentOf,
  sourceOf,
} from '../dist/src/analysis/modules/module.js';
import { assertionsIn } from '../dist/src/analysis/tests/assertions.js';
import { testCasesIn } from '../dist/src/analysis/tests/test-cases.js';
import { applyEdits } from '../dist/src/analysis/text.js';

const nameOf = (call) => /^(?:new )?([\w$]*)/.exec(call)[1];

function isLiteral(text) {
  try {
    return new Function(`return [${text}]`)().length > 0;
  } catch {
    return false;
  }
}

/** The arguments of each call in a text such as `add(1); add(2)`. */
const listsIn = (calls) =>
  calls
    .replace(/^(?:new )?[\w$]*\(|\)$/g, '')
    .split(`); ${nameOf(calls)}(`)
    .map((list) => `[${list.replaceAll('…', "'…'")}]`);

/** Makes the `asked` calls in place of one with the `old` arguments. A `…` stands for what it has there. */
const REPLACER = `
import { inspect as show$ } from 'node:util';
function instead$(make, given, old, ...asked) {
  const isWhole = (it) => typeof it !== 'object' || it === null || it instanceof Date;
  const matches = (a, b) => b === '…' || (isWhole(b) ? String(a) === String(b) : !isWhole(a) && Object.keys({ ...a, ...b }).every((key) => matches(a[key], b[key])));
  const filled = (a, b) => b === '…' ? a : isWhole(b) ? b : Array.isArray(b) ? b.map((it, at) => filled(a?.[at % a.length], it)) : Object.fromEntries(Object.keys(b).map((key) => [key, filled(a?.[key], b[key])]));
  const results = (matches(given, old) ? asked.map((it) => filled(given, it)) : [given]).map((all) => make(...all));
  for (const unused of results.slice(0, -1)) if (unused instanceof Promise) unused.catch(() => {});
  return results.at(-1);
}`;

const insert = (at, text) => ({ start: at, end: at, text });

/** Puts the asked call, or the asked value, in the place of the old one. */
function changesTo(nodes, calls, { call, insteadOf }) {
  if (isLiteral(insteadOf)) {
    const old = new Function(`return ${insteadOf}`)();
    return nodes
      .filter((it) => (keyOf(it) === 'key' ? (it.name ?? it.value) : it.value) === old)
      .map(({ start, end }) => ({ start, end, text: call }));
  }
  const lists = [insteadOf, call].flatMap(listsIn).join(', ');
  return calls.flatMap((node) => {
    const open = node.arguments[0]?.start ?? node.end - 1;
    // A statement that only sets the scene may now be refused.
    const isStep =
      parentOf(node).type === 'ExpressionStatement' &&
      !assertionsIn(moduleOf(node)).some((it) => isWithin(node, it.node));
    return [
      insert(node.start, `${isStep ? 'STEP«' : ''}instead$((...all) => `),
      insert(open, '...all), ['),
      { start: node.end - 1, end: node.end, text: `], ${lists})${isStep ? '»' : ''}` },
    ];
  });
}

/** New tests in which `ASSERT«subject»` stands for each assertion, and the offsets where they go. */
function draftsOf(module, asked) {
  const { call, line } = asked;
  const imports = module.program.body.flatMap(({ specifiers = [] }) => specifiers);
  const test = testCasesIn(module).find((it) => lineOf(it.call) === line);
  const declare = (body) => `\n;it(${JSON.stringify(call)}, async () => ${body});`;
  const nodes = module.nodes.filter((node) => test?.body && isWithin(node, test.body));
  const calls = nodes.filter((node) => node.callee && calledName(node.callee) === nameOf(call));
  const isPlain =
    !call.includes('…') && imports.some(({ local }) => local.name === call.split('(')[0]);
  const isAsserted = (node) =>
    assertionsIn(module).some(
      (it) => isWithin(node, it.node) && !sourceOf(it.subject).includes('...'),
    );
  if (isPlain && (test?.table || calls.length === 0 || calls.some(isAsserted)))
    return [{ at: module.source.length, text: declare(`{ ASSERT«${call}»; }`) }];
  if (!test?.body) return [];
  const assertions = assertionsIn(module).filter(({ node }) => isWithin(node, test.call));
  const isKept = (it) =>
    assertions.every(({ node, subject }) => !isWithin(it, node) || isWithin(it, subject));
  const edits = assertions.flatMap(({ node, subject, matcher }) => {
    const calledWith = /Called/.test(matcher) ? '.mock.calls' : '';
    const isThunk = matcher === 'toThrow' && subject.type.includes('Function');
    return [
      { start: node.start, end: subject.start, text: isThunk ? 'ASSERT«(' : 'ASSERT«' },
      { start: subject.end, end: node.end, text: isThunk ? ')()»' : `${calledWith}»` },
    ];
  });
  edits.push(...changesTo(nodes.filter(isKept), calls.filter(isKept), asked));
  const { start, end } = test.body.body;
  const moved = edits.map((it) => ({ ...it, start: it.start - start, end: it.end - start }));
  const body = applyEdits(
    module.source.slice(start, end),
    moved.filter((it) => it.start >= 0),
  );
  if (!test.table) return [{ at: test.call.end, text: declare(body) }];
  const run = `(async (${test.body.params.map(sourceOf)}) => ${body})`;
  return (localValueOf(test.table).elements ?? []).map((row) => ({
    at: test.call.end,
    text: declare(`${run}(...[].concat(${sourceOf(row)}))`),
  }));
}

/** A right solution that crashes or gives no number has met an input on which the requirement is silent. */
const NO_ANSWER =
  /NaN|\Bundefined|undefined\B|Cannot |is not (?:a function|iterable)|Invalid (?:array|count|time)|call stack/;

const RECORDER = `
import { appendFileSync as log$ } from 'node:fs';
function record$(id, work) {
  const keep = (kind, value) => log$('answers', JSON.stringify([id, kind, kind.startsWith('to') ? show$(value, { depth: null }) : String(value)]) + '\\n');
  try { const value = work(); return value instanceof Promise ? value.then((it) => keep('toLater', it), (it) => keep('rejects', it)) : keep('toNow', value); }
  catch (error) { keep('throws', error); }
}`;

/** `runOnReference` runs a test file on the right solution, and gives the file `answers` that it wrote. */
export async function withCases(source, cases, runOnReference) {
  const module = new Module('module.test.js', source);
  const declarer = /\bit\(|\bit\./.test(source) ? 'it' : 'test';
  const helper = source.includes(REPLACER) ? '' : REPLACER;
  const drafts = cases.flatMap((asked) => draftsOf(module, asked));
  const filled = (write) =>
    drafts.map(({ at, text }, draft) => {
      let count = 0;
      const own = text
        .replace(';it(', `;${declarer}(`)
        .replace(/(?:await )?(ASSERT|STEP)«(?:await )?([^«»]*)»/g, (_, mark, subject) =>
          write(`${draft} ${count++}`, subject, mark === 'STEP'),
        );
      return { start: at, end: at, text: own.includes('UNKNOWN') ? '' : own };
    });
  const recording = filled(
    (id, it) => `await record$('${id}', ${/\bawait /.test(it) ? 'async ' : ''}() => (${it}))`,
  );
  const log = await runOnReference(applyEdits(source, recording) + helper + RECORDER);
  const answers = log.split('\n').filter(Boolean).map(JSON.parse);
  const written = filled((id, subject, isStep) => {
    const [[, kind, value] = [], again] = answers.filter(([own]) => own === id);
    // A requirement that names an error's class has a test of it.
    const type =
      ['RangeError', 'TypeError', 'SyntaxError'].find(
        (it) => value?.startsWith(it) && source.includes(it),
      ) ?? '';
    if (isStep && kind?.startsWith('to')) return subject;
    const isShown = /\b(?:Map|Set)\(\d|\dZ\b/.test(value) && !isLiteral(value);
    if (again || NO_ANSWER.test(value) || (kind?.startsWith('to') && !isShown && !isLiteral(value)))
      return 'UNKNOWN';
    const matcher = /^-?(?:\d+\.\d+|0)$/.test(value) ? 'toBeCloseTo' : 'toEqual';
    const check = (actual) =>
      isShown
        ? `expect(show$(${actual}, { depth: null })).toBe(${JSON.stringify(value)})`
        : `expect(${actual}).${matcher}(${value})`;
    const forms = {
      toNow: check(subject),
      toLater: check(`await ${subject}`),
      throws: `expect(() => ${subject}).toThrow(${type})`,
      rejects: `await expect(async () => ${subject}).rejects.toThrow(${type})`,
    };
    return forms[kind] ?? 'UNKNOWN';
  });
  return applyEdits(source, written) + helper;
}
