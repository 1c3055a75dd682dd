import type { File, Node } from '@babel/types';
import type { Range } from 'istanbul-lib-coverage';
import { FlipmutError, messageOf } from '../model/errors.ts';
import type { PlacedMutant } from '../model/mutant.ts';
import { SWITCH } from '../model/switch-name.ts';
import { packageOf } from '../model/packages.ts';
import { parse } from '../analysis/parse.ts';
import { templateOf } from '../analysis/templates/index.ts';
import type { Template } from '../analysis/templates/template.ts';
import { Lines } from '../analysis/text.ts';
import { codeSettingUp } from './dependency-effects.ts';
import { Embedder, type Switched } from './embed.ts';
import { addEnumMutants } from './enums.ts';
import { MutantList, type Selection } from './mutant-list.ts';
import { hasForeignScript, preludeAt, preludeOf, type Prelude } from './prelude.ts';
import { instrumentTemplate, regionOfExpression } from './templates.ts';
import { idMaker } from './ids.ts';
import { importsOf } from '../analysis/imports.ts';
import { filterFor, type FilterSettings } from './filters/index.ts';
import { addFuel } from './loop-probes.ts';
import { addCoverageProbes, rangeOf, type CoverageMap } from './probes.ts';
import { candidatesIn } from './candidates.ts';
import { regionsOf } from './regions.ts';
import { runtimeCodeOf } from './runtime-code.ts';
import { Splices } from './splices.ts';
import { surroundingsOf } from './surroundings.ts';

export const MAX_FILE_LENGTH = 1_000_000;

/** Hands out the numbers of mutants and probes across all files. Zero means none. */
export class Numbering {
  mutants = 1;
  probes = 1;
}

export interface InstrumentSettings extends FilterSettings, Selection {
  /** Where the project's template compilers are looked for. Without it, templates get no mutants. */
  root?: string;
  /** The build may copy the values of a `const enum` into the files that import it. */
  inlinesEnums?: boolean;
  isDependency?(specifier: string): boolean;
  /** The regions that a compiler or a test cannot take instrumented. */
  asWritten?: string[];
}

export interface InstrumentedFile {
  /** Relative to the project's root. */
  file: string;
  source: string;
  code: string;
  mutants: PlacedMutant[];
  coverageMap: CoverageMap;
  warnings: string[];
  /** The expressions of a component's template. */
  templateRanges: Range[];
  prelude: Prelude;
  /** The names of the parts that are instrumented, and the code with more of them left as written. */
  regions(): string[];
  codeWithout(regions: string[]): string;
}

/** Undefined when the code is nested more deeply than the parser's stack allows. */
function parseOrExplain(file: string, source: string): File | undefined {
  try {
    return parse(file, source);
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    const { line = 1, column = 0 } =
      (error as { loc?: { line: number; column: number } }).loc ?? {};
    const cause = messageOf(error).replace(/\.? \(\d+:\d+\)$/, '');
    throw new FlipmutError(
      `${file}:${line}:${column + 1} has a syntax error: ${cause}.\n` +
        `Fix it, or leave the file out with --mutate '!${file}'.`,
    );
  }
}

export function instrument(
  file: string,
  source: string,
  settings: InstrumentSettings,
  numbering: Numbering,
): InstrumentedFile {
  const ast = source.length <= MAX_FILE_LENGTH && parseOrExplain(file, source);
  if (!ast) {
    const why =
      ast === false
        ? `longer than ${MAX_FILE_LENGTH.toLocaleString('en-US')} characters`
        : 'nested too deeply to parse';
    const warnings = [`${file} was skipped: it is ${why}.`];
    const coverageMap = { statementMap: {}, fnMap: {} };
    const whole = {
      templateRanges: [],
      prelude: preludeAt(0),
      regions: () => [],
      codeWithout: () => source,
    };
    return { file, source, code: source, mutants: [], coverageMap, warnings, ...whole };
  }
  const lines = new Lines(source);
  const imports = importsOf(ast.program);
  const paths = runtimeCodeOf(ast.program, imports);
  const surroundings = surroundingsOf(paths);
  const comments = ast.comments ?? [];
  const parsed = { file, source, lines, comments, paths };
  const filter = filterFor(parsed, settings);
  const setUpAt = codeSettingUp(paths, (name) => {
    const specifier = imports.get(name);
    const isInstalled = specifier !== undefined && settings.isDependency?.(specifier);
    return isInstalled ? packageOf(`/node_modules/${specifier}`) : undefined;
  });
  const idOf = idMaker(file);
  const { asWritten = [] } = settings;
  const firstNumbers = { ...numbering };
  const regions = asWritten.length > 0 ? regionsOf(paths, source) : undefined;
  const isAsWritten = (node: Node): boolean => asWritten.includes(regions?.get(node) ?? '');

  const list = new MutantList(file, lines, settings, () => numbering.mutants++);
  const switched: Switched[] = [];
  for (const candidate of candidatesIn(paths, source)) {
    const { path } = candidate;
    const around = surroundings(path.node);
    const id = idOf(candidate, source, around.functionName);
    const index = list.add(candidate, id, around.functionName, () => ({
      ignored: filter.reasonToIgnore(candidate, around),
      isEdit: isAsWritten(path.node) || undefined,
      setsUp: setUpAt(path),
    }));
    if (index) switched.push({ ...candidate, index });
  }
  addEnumMutants(parsed, ast.program, list, settings);

  const splices = new Splices();
  const probed = paths.filter(({ node }) => !filter.keepsAsWritten(node) && !isAsWritten(node));
  const coverageMap = addCoverageProbes(probed, splices, lines, () => numbering.probes++);
  const embedder = new Embedder(file, source, splices);
  embedder.embed(paths, switched, addFuel(probed, splices, file));
  list.reject(embedder.rejected);

  const template =
    settings.root === undefined ? undefined : templateOf(settings.root, file, source);
  const ofTemplate = template ? instrumentTemplate(parsed, template, list, splices, settings) : [];
  const mutants = list.mutants.sort((a, b) => a.edit.start - b.edit.start);
  const prelude = preludeOf(file, source, ast.program);
  // Nothing in code that is left as written can tell that it runs, so it counts as reached once the file loads.
  const edits = mutants.filter(
    (it) => it.isEdit && it.index && it.readByCompiler !== 'across files',
  );
  if (hasForeignScript(file, source)) {
    for (const mutant of edits)
      mutant.ignored =
        'It needs a script in this file, in JavaScript or TypeScript, to tell which tests reach it';
  } else if (edits.length > 0) {
    const { start, text } = prelude(edits.map(({ index }) => `${SWITCH}.on(${index});`).join(''));
    splices.insert(start, text);
  }
  return {
    file,
    source,
    code: splices.applyTo(source),
    mutants,
    coverageMap,
    warnings: [...new Set([...filter.warnings, ...ofTemplate])],
    templateRanges: template?.expressions.map(({ start, end }) => rangeOf(lines, start, end)) ?? [],
    prelude,
    ...laterPartsOf(file, source, template, settings, firstNumbers),
  };
}

/** Regions are seldom needed, so they parse again instead of keeping the syntax tree alive. */
function laterPartsOf(
  file: string,
  source: string,
  template: Template | undefined,
  settings: InstrumentSettings,
  numbering: Numbering,
): Pick<InstrumentedFile, 'regions' | 'codeWithout'> {
  const { asWritten = [] } = settings;
  return {
    regions() {
      const { program } = parse(file, source);
      const all = regionsOf(runtimeCodeOf(program, importsOf(program)), source);
      const expressions = template?.expressions.map(regionOfExpression) ?? [];
      return [...new Set([...all.values(), ...expressions])].filter(
        (region) => !asWritten.includes(region),
      );
    },
    codeWithout: (regions) =>
      instrument(
        file,
        source,
        { ...settings, asWritten: [...asWritten, ...regions] },
        { ...numbering },
      ).code,
  };
}
