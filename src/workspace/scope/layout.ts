// A project's files as packages and imports tie them together, read without asking a runner.
import fs from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import { readText } from '../../analysis/files.ts';
import { specifiersIn } from '../../analysis/imports.ts';
import { candidatesFor, createResolver, isRelative } from '../../analysis/resolve.ts';
import {
  entriesOf,
  manifestOrNothing,
  outputFoldersOf,
  stringsIn,
  topOf,
  workspaceGlobsOf,
} from '../../config/packaging.ts';
import { memoized } from '../../model/memoized.ts';
import { relativeTo } from '../../model/paths.ts';

const { join, dirname, relative } = path.posix;

/** Nx marks a project with `project.json` alone. */
const PACKAGE_MARKS = ['package.json', 'project.json'];
const ALIAS_PREFIX = /^(?:[@~#$]\/?|\/)/;
const SCRIPT_PATH = /['"`]([\w./-]+\.[cm]?[jt]sx?)['"`]/g;

/** All paths are relative to the root, which is `.` as a folder. */
export class Layout {
  readonly #root: string;
  readonly #files: Set<string>;
  readonly #resolve = createResolver();
  /** The root, and the members of its workspace. */
  readonly packages: string[];

  constructor(root: string, files: string[]) {
    this.#root = root;
    this.#files = new Set(files);
    const globs = workspaceGlobsOf(root);
    const isMember = picomatch(
      globs.filter((glob) => !glob.startsWith('!')),
      { ignore: globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)) },
    );
    const folders = files.map((file) => this.packageOf(file));
    this.packages = [...new Set(['.', ...folders.filter((folder) => isMember(folder))])];
  }

  readonly textOf = memoized((file: string) => readText(path.join(this.#root, file)));

  readonly manifestOf = memoized((folder: string) =>
    manifestOrNothing(path.join(this.#root, folder)),
  );

  readonly #outputsOf = memoized((folder: string) =>
    outputFoldersOf(path.join(this.#root, folder)),
  );

  readonly #packageAt: (folder: string) => string = memoized((folder: string) =>
    folder === '.' ||
    PACKAGE_MARKS.some((name) => fs.existsSync(path.join(this.#root, folder, name)))
      ? folder
      : this.#packageAt(dirname(folder)),
  );

  packageOf(file: string): string {
    return this.#packageAt(dirname(file));
  }

  /** The folder right below its package that a file is in, or the package's own. */
  areaOf(file: string): string {
    const folder = this.packageOf(file);
    return dirname(file) === folder ? folder : join(folder, topOf(relative(folder, file)));
  }

  /** A build may put a `package.json` in its output, so every package above the file is asked. */
  isBuilt(file: string): boolean {
    const folder = this.packageOf(file);
    const isOutput = this.#outputsOf(folder).includes(topOf(relative(folder, file)));
    return isOutput || (folder !== '.' && this.isBuilt(folder));
  }

  #fileAt(base: string): string[] {
    const file = candidatesFor(base).find((each) => this.#files.has(join(each)));
    return file ? [join(file)] : [];
  }

  /** The sources of a package's entries. `dist/esm/cli.min.js` may come from `src/cli.ts`. */
  entriesOf(folder: string): string[] {
    return ['index.js', ...entriesOf(path.join(this.#root, folder))].flatMap((entry) => {
      const file = join(folder, entry);
      if (entry.includes('*')) {
        const matches = picomatch(file.replace('*', '{*,**/*}'));
        return [...this.#files].filter((each) => matches(each) && !this.isBuilt(each));
      }
      if (!this.isBuilt(file)) return this.#fileAt(file);
      const parts = entry.replace(/\.[^/]*$/, '').split('/');
      return parts
        .slice(1)
        .flatMap((_, index) =>
          ['src', 'source', 'lib', '.'].map((top) => [top, ...parts.slice(index + 1)]),
        )
        .flatMap((stem) => this.#fileAt(join(folder, ...stem)))
        .filter((source) => !this.isBuilt(source))
        .slice(0, 1);
    });
  }

  /** The files that a package's `files` list names. */
  listedBy(folder: string): string[] {
    const globs = stringsIn(this.manifestOf(folder).files);
    const spread = (glob: string): string[] =>
      ['', '/**'].map((below) => join(folder, glob.replace(/^!|\/$/g, '')) + below);
    const matches = picomatch(globs.filter((glob) => !glob.startsWith('!')).flatMap(spread), {
      ignore: globs.filter((glob) => glob.startsWith('!')).flatMap(spread),
    });
    return [...this.#files].filter((file) => matches(file));
  }

  #importedAs(specifier: string, from: string): string[] {
    const resolved = this.#resolve(path.join(this.#root, dirname(from)), specifier);
    if (resolved && !this.isBuilt(relativeTo(this.#root, resolved)))
      return [relativeTo(this.#root, resolved)];
    const named = this.packages.find((folder) =>
      isRelative(specifier)
        ? join(dirname(from), specifier, '.') === folder
        : `${specifier}/`.startsWith(`${this.manifestOf(folder).name}/`),
    );
    if (named) return this.entriesOf(named);
    // An alias in a bundler's config most often stands for the package or its `src`.
    if (isRelative(specifier) || !specifier.includes('/')) return [];
    const bare = specifier.replace(ALIAS_PREFIX, '');
    return ['.', 'src'].flatMap((top) => this.#fileAt(join(this.packageOf(from), top, bare)));
  }

  /** What a file imports if it has this text. */
  importsIn(file: string, text: string): string[] {
    return specifiersIn(text).flatMap((specifier) => this.#importedAs(specifier, file));
  }

  readonly importsOf = memoized((file: string) => this.importsIn(file, this.textOf(file)));

  /** The scripts whose paths a file spells out, as a test does that starts one. */
  namedIn(file: string, text = this.textOf(file)): string[] {
    return [...text.matchAll(SCRIPT_PATH)].flatMap(([, name = '']) =>
      [dirname(file), this.packageOf(file)]
        .map((folder) => join(folder, name))
        .filter((each) => this.#files.has(each)),
    );
  }

  /** The given files and all that they import. */
  reachedFrom(files: string[]): Set<string> {
    const found = new Set(files.filter((file) => this.#files.has(file)));
    for (const file of found)
      for (const imported of this.importsOf(file))
        if (this.#files.has(imported)) found.add(imported);
    return found;
  }
}
