import type { File } from '@babel/types';
import { FlipmutError, messageOf } from '../model/errors.ts';
import type { Location, NoiseKind, PlacedMutant } from '../model/mutant.ts';
import type { Origin } from './operators/selection.ts';
import { parse } from '../analysis/parse.ts';
import { Lines } from '../analysis/text.ts';
import { codeAffectingDependencies } from './dependency-effects.ts';
import { Embedder, type Switched } from './embed.ts';
import { idMaker } from './ids.ts';
import { importsOf } from '../analysis/imports.ts';
import { filterFor } from './filters/index.ts';
import { addCoverageProbes, addFuel, type CoverageMap } from './probes.ts';
import { candidatesIn } from './candidates.ts';
import { runtimeCodeOf } from './runtime-code.ts';
import { Splices } from './splices.ts';
import { surroundingsOf } from './surroundings.ts';

export const MAX_FILE_LENGTH = 1_000_000;

/** Hands out the numbers of mutants and probes across all files. Zero means none. */
export class Numbering {
  mutants = 1;
  probes = 1;
}

export interface InstrumentSettings {
  selects(origin: Origin): boolean;
  skippedNoise: readonly NoiseKind[];
  isInRange?(location: Location): boolean;
  isDependency?(specifier: string): boolean;
}

export interface InstrumentedFile {
  /** Relative to the project's root. */
  file: string;
  source: string;
  code: string;
  mutants: PlacedMutant[];
  coverageMap: CoverageMap;
  warnings: string[];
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
    return { file, source, code: source, mutants: [], coverageMap, warnings };
  }
  const lines = new Lines(source);
  const imports = importsOf(ast.program);
  const paths = runtimeCodeOf(ast.program, imports);
  const surroundings = surroundingsOf(paths);
  const comments = ast.comments ?? [];
  const filter = filterFor({ file, source, lines, comments, paths }, settings.skippedNoise);
  const affectingDependencies = codeAffectingDependencies(paths, (name) => {
    const specifier = imports.get(name);
    return specifier !== undefined && settings.isDependency?.(specifier) === true;
  });
  const idOf = idMaker(file, source);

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
    if (!ignored) switched.push({ ...candidate, index });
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
      affectsDependency: affectingDependencies.has(path.node),
    });
  }

  const splices = new Splices();
  const probed = paths.filter(({ node }) => !filter.keepsAsWritten(node));
  const coverageMap = addCoverageProbes(probed, splices, lines, () => numbering.probes++);
  const embedder = new Embedder(file, source, splices);
  embedder.embed(paths, switched, addFuel(probed, splices, file));
  for (const mutant of mutants) mutant.ignored ??= embedder.rejected.get(mutant.index);

  const { warnings } = filter;
  mutants.sort((a, b) => a.edit.start - b.edit.start);
  return { file, source, code: splices.applyTo(source), mutants, coverageMap, warnings };
}
