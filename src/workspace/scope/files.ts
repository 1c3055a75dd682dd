import fs from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import { escapePath, globSync } from 'tinyglobby';
import { findUp } from '../../config/project.ts';
import { FlipmutError } from '../../model/errors.ts';
import { relativeTo } from '../../model/paths.ts';
import { isSourceFile, SOURCE_EXTENSIONS } from '../../analysis/parse.ts';
import { ignoredByGit } from './repository.ts';

const ANY_SOURCE = `**/*.{${SOURCE_EXTENSIONS.join(',')}}`;
const isDeclaration = picomatch(['**/*.d.{ts,mts,cts}'], { dot: true });
const isTestByName = picomatch(
  [
    '**/*.{test,spec,test-d,bench,stories,cy}.*',
    '**/{__tests__,__mocks__,__fixtures__,__snapshots__}/**',
  ],
  { dot: true },
);
const isTestFolder = picomatch('**/{test,tests,spec,e2e,fixtures}/**');
export const isTestMaterial = (file: string): boolean => isTestByName(file) || isTestFolder(file);
/** Folders and files that hold no product code when they lie beside a `package.json`. */
const BESIDE_THE_PRODUCT =
  /^(?:dist|build|out|coverage|reports|examples?|docs|scripts|bench(?:marks?)?|public|vendor|cypress|storybook-static|.*\.(?:config|conf|setup|workspace)(?:\.\w+)+|(?:gulp|grunt)file\.\w+)$/i;
const GENERATED = /\n\/\/# sourceMappingURL=\S+\s*$/;

type Warn = (warning: string) => void;

export type LineRange = [first: number, last: number];

export const hasLineRanges = (patterns: string[]): boolean =>
  patterns.some((pattern) => /:\d+(?:-\d+)?$/.test(pattern));

export interface ScopedFile {
  file: string;
  source: string;
  /** Absent for the whole file. */
  ranges?: LineRange[];
}

function isBesideProduct(root: string, file: string): boolean {
  const parts = file.split('/');
  return parts.some(
    (part, depth) =>
      BESIDE_THE_PRODUCT.test(part) &&
      (depth === 0 || fs.existsSync(path.join(root, ...parts.slice(0, depth), 'package.json'))),
  );
}

function withoutIgnored(root: string, files: string[], warn: Warn): string[] {
  const ignored = new Set(
    ignoredByGit(root, files, ({ message }) => {
      if (findUp(root, '.git')) warn(`Files that git ignores may be mutated, since ${message}`);
    }),
  );
  const kept = files.filter((file) => !ignored.has(file));
  // A project may lie in a folder that an outer repository ignores as a whole.
  return kept.length > 0 ? kept : files;
}

const glob = (root: string, pattern: string): string[] =>
  globSync(pattern, {
    cwd: root,
    ignore: ['**/node_modules/**'],
    expandDirectories: false,
    followSymbolicLinks: false,
  });

function defaultSources(root: string, warn: Warn): string[] {
  const files = glob(root, ANY_SOURCE).filter(
    (file) => !isTestMaterial(file) && !file.includes('.min.') && !isBesideProduct(root, file),
  );
  return withoutIgnored(root, files, warn).filter(
    (file) => !GENERATED.test(fs.readFileSync(path.join(root, file), 'utf8')),
  );
}

function parsePattern(
  root: string,
  given: string,
): { pattern: string; range?: LineRange; isOneFile: boolean } {
  const [, name = given, first, last = first] = /^(.*):(\d+)(?:-(\d+))?$/.exec(given) ?? [];
  const range: LineRange | undefined = first ? [Number(first), Number(last)] : undefined;
  if (range && (range[0] < 1 || range[0] > range[1])) {
    throw new FlipmutError(
      `The line range in "${given}" is empty. Write it as file:first-last, counting from 1.`,
    );
  }
  // A backslash separates folders, unless it escapes a character that globs give a meaning.
  const slashed = name.replace(/\\(?![[\](){}!+@])/g, '/');
  const absolute = path.resolve(root, slashed);
  const stats = fs.statSync(absolute, { throwIfNoEntry: false });
  if (!stats) return { pattern: relativeTo(root, absolute), range, isOneFile: false };
  const literal = escapePath(relativeTo(root, fs.realpathSync.native(absolute)));
  return {
    pattern: stats.isFile() ? literal : path.posix.join(literal, ANY_SOURCE),
    range,
    isOneFile: stats.isFile(),
  };
}

/** The files to mutate. `supportFiles` are the runner's tests and set-up files, by absolute path. */
export function findSources(
  root: string,
  patterns: string[],
  supportFiles: Set<string>,
  warn: Warn = () => {},
): ScopedFile[] {
  const isMutable = (file: string): boolean =>
    isSourceFile(file) && !isDeclaration(file) && !supportFiles.has(path.join(root, file));
  const rangesByFile = new Map<string, LineRange[] | undefined>();
  const includes = patterns.filter((pattern) => !pattern.startsWith('!'));
  if (includes.length === 0) {
    for (const file of defaultSources(root, warn).filter(isMutable))
      rangesByFile.set(file, undefined);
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
