import vm from 'node:vm';
import { transformWithOxc } from 'vite';
import { expect } from 'vitest';
import { instrument, Numbering } from '../../src/mutate/instrument.ts';
import { applyEdit } from '../../src/model/mutant.ts';
import { selectOperators } from '../../src/mutate/operators/selection.ts';
import { Recorder } from '../../src/worker/recorder.ts';
import { watchRegex } from '../../src/worker/regex-variants.ts';
import { Switch } from '../../src/worker/switch.ts';
import { parse } from '../../src/analysis/parse.ts';

export function instrumented(
  source,
  { file = 'case.js', operators = ['all', 'classic'], ...settings } = {},
) {
  const numbering = new Numbering();
  const result = instrument(
    file,
    source,
    { selects: selectOperators(operators), skippedNoise: [], ...settings },
    numbering,
  );
  return { ...result, numbering };
}

/** The whole text of each mutant that would run. */
export const mutatedTexts = (source, options) =>
  instrumented(source, options)
    .mutants.filter(({ ignored }) => !ignored)
    .map(({ edit }) => applyEdit(source, edit));

function describeValue(value, depth = 0) {
  if (typeof value === 'function') return `function ${value.name}/${value.length}`;
  if (typeof value !== 'object' || !value)
    return Object.is(value, -0) ? '-0' : `${typeof value} ${String(value)}`;
  // An engine's error message quotes the code, which instrumenting changes.
  if ('stack' in value) return `error ${value.name}`;
  if ('source' in value && 'flags' in value) return String(value);
  return depth > 3
    ? '…'
    : Object.entries(value).map(([key, inner]) => [key, describeValue(inner, depth + 1)]);
}

/** Runs a script, and returns in order all that it passed to `log` and what it threw. */
export async function observe(code, file, prepare = () => {}) {
  const events = [];
  const context = vm.createContext({
    log(value) {
      events.push(describeValue(value));
      return value;
    },
  });
  prepare(context);
  const script = new vm.Script(
    file.endsWith('.ts') ? (await transformWithOxc(code, file)).code : code,
  );
  try {
    script.runInContext(context);
  } catch (error) {
    events.push(['threw', describeValue(error)]);
  }
  if (/\b(?:async|Promise)\b/.test(code)) await new Promise((resolve) => setImmediate(resolve));
  return events;
}

export function switchWith(state) {
  const control = Object.assign(new Switch(), state);
  control.watchRegex = (...regex) => watchRegex(...regex, () => control.recorder);
  return control;
}

/**
 * Proves for a script what must hold for every mutant: it parses and differs from the original;
 * while off it changes nothing; while on it acts like its plain edit; and where the recording says
 * that it changes no value, the plain edit acts like the original.
 */
export async function expectFaithful(source, options = {}) {
  const { file, code, mutants, numbering } = instrumented(source, options);
  const withSwitch = (state) =>
    observe(code, file, (context) => switchWith(state).installIn(context));
  const original = await observe(source, file);
  const recorder = new Recorder(numbering.mutants, numbering.probes);
  expect(await withSwitch({}), code).toEqual(original);
  expect(await withSwitch({ recorder }), code).toEqual(original);
  expect(code.split('\n'), 'line numbers').toHaveLength(source.split('\n').length);
  const { infected } = recorder.harvest();

  for (const { edit, index } of mutants.filter(({ ignored, isEdit }) => !ignored && !isEdit)) {
    const text = applyEdit(source, edit);
    expect(text).not.toBe(source);
    expect(() => parse(file, text), text).not.toThrow();
    const plain = await observe(text, file);
    expect(await withSwitch({ active: index }), text).toEqual(plain);
    if (!infected.includes(index))
      expect(plain, `said to change nothing: ${text}`).toEqual(original);
  }
  return { original, mutants };
}
