import type { File, Node } from '@babel/types';
import { FlipmutError, messageOf } from '../model/errors.ts';
import { applyEdit, type Location, type PlacedMutant } from '../model/mutant.ts';
import { SWITCH } from '../model/switch-name.ts';
import { packageOf } from '../model/packages.ts';
import type { Origin } from './operators/selection.ts';
import { parse } from '../analysis/parse.ts';
import { Lines } from '../analysis/text.ts';
import { codeSettingUp } from './dependency-effects.ts';
import { Embedder, type Switched } from './embed.ts';
import { idMaker } from './ids.ts';
import { importsOf } from '../analysis/imports.ts';
import { filterFor, type FilterSettings } from './filters/index.ts';
import { addCoverageProbes, addFuel, type CoverageMap } from './probes.ts';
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

export interface InstrumentSettings extends FilterSettings {
  selects(origin: Origin): boolean;
  isInRange?(location: Location): boolean;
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
  /** The offset of the first statement. */
  codeStart: number;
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
    const whole = { codeStart: 0, regions: () => [], codeWithout: () => source };
    return { file, source, code: source, mutants: [], coverageMap, warnings, ...whole };
  }
  const lines = new Lines(source);
  const imports = importsOf(ast.program);
  const paths = runtimeCodeOf(ast.program, imports);
  const surroundings = surroundingsOf(paths);
  const comments = ast.comments ?? [];
  const filter = filterFor({ file, source, lines, comments, paths }, settings);
  const setUpAt = codeSettingUp(paths, (name) => {
    const specifier = imports.get(name);
    const isInstalled = specifier !== undefined && settings.isDependency?.(specifier);
    return isInstalled ? packageOf(`/node_modules/${specifier}`) : undefined;
  });
  const idOf = idMaker(file, source);
  const { asWritten = [] } = settings;
  const firstNumbers = { ...numbering };
  const regions = asWritten.length > 0 ? regionsOf(paths, source) : undefined;
  const isAsWritten = (node: Node): boolean => asWritten.includes(regions?.get(node) ?? '');

  const mutants: PlacedMutant[] = [];
  const switched: Switched[] = [];
  for (const candidate of candidatesIn(paths, source)) {
    const { edit, path, operators } = candidate;
    const around = surroundings.get(path.node)!;
    const id = idOf(candidate, around.functionName);
    const location = { start: lines.positionAt(edit.start), end: lines.positionAt(edit.end) };
    if (!settings.selects(candidate) || settings.isInRange?.(location) === false) continue;
    const ignored = filter.reasonToIgnore(candidate, around);
    const index = ignored ? 0 : numbering.mutants++;
    const isEdit = isAsWritten(path.node) || undefined;
    if (!ignored && !isEdit) switched.push({ ...candidate, index });
    mutants.push({
      id,
      file,
      operator: operators[0]!.name,
      category: operators[0]!.category,
      location,
      replacement: edit.text,
      functionName: around.functionName,
      index,
      edit,
      ignored,
      isEdit,
      setsUp: setUpAt(path),
    });
  }

  const splices = new Splices();
  const probed = paths.filter(({ node }) => !filter.keepsAsWritten(node) && !isAsWritten(node));
  const coverageMap = addCoverageProbes(probed, splices, lines, () => numbering.probes++);
  const embedder = new Embedder(file, source, splices);
  embedder.embed(paths, switched, addFuel(probed, splices, file));
  for (const mutant of mutants) mutant.ignored ??= embedder.rejected.get(mutant.index);

  const { warnings } = filter;
  mutants.sort((a, b) => a.edit.start - b.edit.start);
  const start = ast.program.body[0]?.start ?? source.length;
  // Nothing in such a region can tell that it runs, so its mutants count as reached once the file loads.
  const text = mutants
    .map(({ isEdit, index }) => (isEdit && index ? `${SWITCH}.on(${index});` : ''))
    .join('');
  return {
    file,
    source,
    code: applyEdit(splices.applyTo(source), { start, end: start, text }),
    mutants,
    coverageMap,
    warnings,
    codeStart: start,
    ...laterPartsOf(file, source, settings, firstNumbers),
  };
}

/** These are seldom needed, so they parse again instead of keeping the syntax tree alive. */
function laterPartsOf(
  file: string,
  source: string,
  settings: InstrumentSettings,
  numbering: Numbering,
): Pick<InstrumentedFile, 'regions' | 'codeWithout'> {
  const { asWritten = [] } = settings;
  return {
    regions() {
      const { program } = parse(file, source);
      const all = regionsOf(runtimeCodeOf(program, importsOf(program)), source);
      return [...new Set(all.values())].filter((region) => !asWritten.includes(region));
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
