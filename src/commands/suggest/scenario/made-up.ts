// First scenarios for exports that no test calls: plain calls with made-up arguments. They come
// from a test file that does not exist yet, and are varied like those of any other.
import path from 'node:path';
import { Module } from '../../../analysis/modules/module.ts';
import { isFunction } from '../../../analysis/path.ts';
import { fieldsOf, type Parameter, type Shape } from '../../../analysis/types/shape.ts';
import type { ProjectExport } from '../code/catalog.ts';
import type { MutantSearch } from '../search/runs.ts';
import { samplesFor } from '../vary/samples.ts';
import { destinationOf } from '../write/destination.ts';
import { importFor, importText } from '../write/imports.ts';
import type { Style } from '../write/style.ts';
import { Scenario } from './scenario.ts';
import { Suite } from './suite.ts';
import { unusedName } from './syntax.ts';

/** How many first scenarios one call gets at most, each with other arguments. */
const MAX_TRIES = 20;

/** A test with a faked collaborator would mostly test the fake. */
const isCollaborator = (shape: Shape): boolean =>
  fieldsOf(shape).some(
    (it) => !it.isOptional && (it.shape.kind === 'function' || isCollaborator(it.shape)),
  );

/** Lists and callbacks get a name, so that a test can look at them after the call. */
function callsOf(callee: string, parameters: Parameter[], { dialect }: Style): string[] {
  const needed = parameters.filter(({ isOptional, isRest }) => isRest || !isOptional);
  const unknown = needed.filter(({ shape }) => shape.kind === 'open');
  if (unknown.length > 1 || needed.some(({ shape }) => isCollaborator(shape))) return [];
  const samples = needed.map(({ shape, name }) => samplesFor(shape, name, 'any value'));
  const counts = samples.map(({ length }) => length);
  const tries = counts.includes(0) ? 0 : Math.min(MAX_TRIES, Math.max(1, ...counts));
  return Array.from({ length: tries }, (_, attempt) => {
    let setUp = '';
    const args = needed.map(({ name, shape: { kind } }, position) => {
      const text = samples[position]?.[attempt % (counts[position] ?? 1)];
      const spy = `${dialect.mockApi}.fn(${text === '() => {}' ? '' : text})`;
      if (kind !== 'array' && kind !== 'function') return text;
      setUp += `const ${name} = ${kind === 'array' ? text : spy};\n`;
      return name;
    });
    return `${setUp}${callee}(${args.join(', ')});`;
  });
}

/** The methods of an instance or an object are called by variations. */
function textsFor({ name, definition }: ProjectExport, { catalog, style }: Suite): string[] {
  const [parameters = []] = catalog.signaturesOf(name);
  if (isFunction(definition)) return callsOf(name, parameters, style);
  if (!definition.type.startsWith('Class')) return [`${name};`];
  const instance = unusedName(
    name.replace(/^[A-Z]+/, (it) => it.toLowerCase()),
    name,
  );
  return callsOf(`const ${instance} = new ${name}`, parameters, style);
}

/** The exports that lead to a mutant, unless a test that could be adapted has them already. */
export function uncalledExportsFor(
  root: string,
  { target, words, isExhausted }: MutantSearch,
): ProjectExport[] {
  const { model, mutant, suites } = target;
  const isCalled = (name: string): boolean =>
    suites.some((it) => it.importNamed(name) ?? it.properties.has(name));
  const leading = model.catalog.exports.filter(
    ({ file, name, imported }) =>
      file === path.join(root, mutant.file) && (words.callers.includes(name) || imported !== name),
  );
  // Code that tests reach indirectly is better tested through them, as long as that may still work.
  const isAdaptable = !isExhausted || leading.some(({ name }) => isCalled(name));
  return target.isEntered && isAdaptable ? [] : leading;
}

/** For mutants of one source file. */
export function madeUpScenarios(root: string, searches: MutantSearch[]): Scenario[] {
  const [first] = searches;
  if (!first) return [];
  const { model, mutant } = first.target;
  const { style, catalog, host } = model;
  const exports = [...new Set(searches.flatMap((it) => uncalledExportsFor(root, it)))];
  const texts = [...new Set(exports.flatMap((it) => textsFor(it, model)))];
  const name = destinationOf(root, mutant.file, model);
  // Arguments may name enums of other files.
  const code = texts.join('\n');
  const enums = (code.match(/\w+(?=\.)/g) ?? []).flatMap((it) => catalog.exportNamed(it) ?? []);
  const imports = [...new Set([...exports, ...enums])]
    .filter((it) => unusedName(it.name, code) !== it.name)
    .map((it) => importFor(it, model, path.dirname(path.join(root, name))));
  const lines = [
    style.header,
    importText([...style.runnerImports, ...imports], style.layout),
    `${style.testFunction}('', () => {});`,
  ];
  const suite = new Suite(new Module(name, lines.join('\n')), style, catalog, host);
  return suite.tests.flatMap((test) =>
    texts.flatMap((text) => Scenario.from({ test, tearDown: '' }, text) ?? []),
  );
}
