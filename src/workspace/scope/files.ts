import fs from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import { escapePath, globSync } from 'tinyglobby';
import { FlipmutError } from '../../model/errors.ts';
import { relativeTo } from '../../model/paths.ts';
import { isSourceFile, SOURCE_EXTENSIONS } from '../../analysis/parse.ts';
import { isDeclaration, isTestByName } from './names.ts';
import { productOf, type Project, type Warn } from './product.ts';

const ANY_SOURCE = `**/*.{${SOURCE_EXTENSIONS.join(',')}}`;

export type LineRange = [first: number, last: number];

export const hasLineRanges = (patterns: string[]): boolean =>
  patterns.some((pattern) => /:\d+(?:-\d+)?$/.test(pattern));

export interface ScopedFile {
  file: string;
  source: string;
  /** Absent for the whole file. */
  ranges?: LineRange[];
}

const glob = (root: string, pattern: string): string[] =>
  globSync(pattern, {
    cwd: root,
    ignore: ['**/node_modules/**'],
    expandDirectories: false,
    followSymbolicLinks: false,
  });

export const allSourcesIn = (root: string): string[] => glob(root, ANY_SOURCE);

/** `name` is the path or glob from the root, and `pattern` matches the files that it stands for. */
export function parsePattern(
  root: string,
  given: string,
): { name: string; pattern: string; range?: LineRange; isOneFile: boolean } {
  const [, written = given, first, last = first] = /^(.*):(\d+)(?:-(\d+))?$/.exec(given) ?? [];
  const range: LineRange | undefined = first ? [Number(first), Number(last)] : undefined;
  if (range && (range[0] < 1 || range[0] > range[1])) {
    throw new FlipmutError(
      `The line range in "${given}" is empty. Write it as file:first-last, counting from 1.`,
    );
  }
  // A backslash separates folders, unless it escapes a character that globs give a meaning.
  const slashed = written.replace(/\\(?![[\](){}!+@])/g, '/');
  const absolute = path.resolve(root, slashed);
  const stats = fs.statSync(absolute, { throwIfNoEntry: false });
  const name = relativeTo(root, stats ? fs.realpathSync.native(absolute) : absolute);
  if (!stats) return { name, pattern: name, range, isOneFile: false };
  const literal = escapePath(name);
  return {
    name,
    pattern: stats.isFile() ? literal : path.posix.join(literal, ANY_SOURCE),
    range,
    isOneFile: stats.isFile(),
  };
}

/** The files to mutate. `explain` is told why, if no pattern names them. */
export function findSources(
  project: Project,
  patterns: string[],
  { warn = () => {}, explain }: { warn?: Warn; explain?(reason: string): void } = {},
): ScopedFile[] {
  const { root, supportFiles } = project;
  const isMutable = (file: string): boolean =>
    isSourceFile(file) && !isDeclaration(file) && !supportFiles.has(path.join(root, file));
  const rangesByFile = new Map<string, LineRange[] | undefined>();
  const includes = patterns.filter((pattern) => !pattern.startsWith('!'));
  if (includes.length === 0) {
    const { files, reason } = productOf(project, allSourcesIn(root), warn);
    for (const file of files) rangesByFile.set(file, undefined);
    explain?.(reason);
  }
  for (const given of includes) {
    const { pattern, range, isOneFile } = parsePattern(root, given);
    const matches = glob(root, pattern);
    const files = matches.filter((file) => isMutable(file) && (isOneFile || !isTestByName(file)));
    if (files.length === 0) {
      const found =
        matches.length > 0
          ? 'only tests, declarations or files that are not JavaScript or TypeScript'
          : `no file in ${root}`;
      throw new FlipmutError(
        `--mutate "${given}" matches ${found}. Give a glob of source files, such as "src/**/*.ts".`,
      );
    }
    for (const file of files) {
      const isWhole = !range || (rangesByFile.has(file) && !rangesByFile.get(file));
      rangesByFile.set(file, isWhole ? undefined : [...(rangesByFile.get(file) ?? []), range]);
    }
  }

  for (const given of patterns.filter((pattern) => pattern.startsWith('!'))) {
    const { pattern, range } = parsePattern(root, given.slice(1));
    if (range)
      throw new FlipmutError(
        `"${given}" cannot exclude lines. Use a "// flipmut disable" comment for that.`,
      );
    const isExcluded = picomatch(pattern, { dot: true });
    for (const file of rangesByFile.keys()) if (isExcluded(file)) rangesByFile.delete(file);
  }
  if (rangesByFile.size === 0) {
    throw new FlipmutError(
      `No source file is left to mutate in ${root}. Name the sources with --mutate, such as --mutate "src/**/*.ts".`,
    );
  }
  return [...rangesByFile.keys()].toSorted().map((file) => ({
    file,
    source: fs.readFileSync(path.join(root, file), 'utf8'),
    ranges: rangesByFile.get(file),
  }));
}
