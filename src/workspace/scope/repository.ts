// Every call of git, and what git ignores.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { FlipmutError } from '../../model/errors.ts';

/** Git sets these for hooks. They hold only in the hook's own folder, and not for submodules. */
const LOCATION = /^GIT_(?:DIR|WORK_TREE|IMPLICIT_WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX)$/;
/** These would override the arguments that are given here. */
const OVERRIDES = /^GIT_(?:DIFF_OPTS|\w+_PATHSPECS)$/;

const environmentWithout = (...patterns: RegExp[]): NodeJS.ProcessEnv =>
  Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !patterns.some((each) => each.test(name))),
  );

export class GitError extends FlipmutError {}

export const holdsRepository = (folder: string): boolean =>
  fs.existsSync(path.join(folder, '.git'));

/** Git as seen from one folder of a working tree. */
export class Repository {
  readonly folder: string;
  readonly isShallow: boolean;
  #environment = environmentWithout(LOCATION, OVERRIDES);

  /** Throws a `GitError` if the folder is in no repository that git can use. */
  constructor(folder: string) {
    this.folder = folder;
    const askIfShallow = () => this.run(['rev-parse', '--is-shallow-repository']).trim() === 'true';
    try {
      this.isShallow = askIfShallow();
    } catch (error) {
      // A working tree that is kept apart from its repository is found only through the variables.
      if (!process.env['GIT_DIR'] || holdsRepository(folder)) throw error;
      this.#environment = environmentWithout(OVERRIDES);
      this.isShallow = askIfShallow();
    }
  }

  /** The output of a command that must succeed. */
  run(args: string[], input?: string): string {
    return this.#spawn(args, input, [0]).stdout;
  }

  /** For a command that says no with exit status 1, which gives undefined. */
  ask(args: string[], input?: string): string | undefined {
    const { status, stdout } = this.#spawn(args, input, [0, 1]);
    return status === 0 ? stdout : undefined;
  }

  /** The entries of `git ls-files`. */
  files(...args: string[]): string[] {
    return this.run(['ls-files', '-z', ...args])
      .split('\0')
      .slice(0, -1);
  }

  commitOf(name: string): string | undefined {
    return this.ask([
      'rev-parse',
      '--verify',
      '--quiet',
      '--end-of-options',
      `${name}^{commit}`,
    ])?.trim();
  }

  /** Those of the paths that match an ignore rule and are not tracked. */
  ignored(paths: string[]): string[] {
    // With the index, one path inside a submodule fails the whole call. "./" makes a leading ":" plain.
    const input = paths.map((name) => `./${name}\0`).join('');
    const matches = this.ask(['check-ignore', '--no-index', '--stdin', '-z'], input);
    if (!matches) return [];
    const tracked = new Set(this.files());
    const names = matches.split('\0').slice(0, -1);
    return names.map((name) => name.slice(2)).filter((name) => !tracked.has(name));
  }

  #spawn(args: string[], input: string | undefined, answers: number[]) {
    const result = spawnSync('git', args, {
      cwd: this.folder,
      env: this.#environment,
      input,
      encoding: 'utf8',
      maxBuffer: Infinity,
    });
    const { status, signal, stderr, error } = result;
    if (status !== null && answers.includes(status)) return result;
    const problem =
      stderr?.match(/^fatal: .*/m)?.[0] ??
      (stderr?.trim().split('\n')[0] || error?.message || `it ended with ${signal ?? status}`);
    throw new GitError(`"git ${args[0]}" failed: ${problem}`);
  }
}

/** The outermost folder on the way to a file that is a repository of its own, such as a submodule. */
function innerRepositoryOf(root: string, file: string): string | undefined {
  const parts = file.split('/');
  return parts
    .slice(0, -1)
    .map((_, depth) => parts.slice(0, depth + 1).join('/'))
    .find((folder) => holdsRepository(path.join(root, folder)));
}

/** Asks about each file the repository that it is in. One that git cannot use ignores nothing. */
export function ignoredByGit(
  root: string,
  files: string[],
  onError: (error: GitError) => void,
): string[] {
  const own: string[] = [];
  const inner = new Map<string, string[]>();
  for (const file of files) {
    const folder = innerRepositoryOf(root, file);
    if (!folder) own.push(file);
    else
      (inner.get(folder) ?? inner.set(folder, []).get(folder)!).push(file.slice(folder.length + 1));
  }
  let ignored: string[] = [];
  try {
    ignored = new Repository(root).ignored([...own, ...inner.keys()]);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    onError(error);
  }
  return ignored.concat(
    ...[...inner].map(([folder, inside]) =>
      (ignored.includes(folder)
        ? inside
        : ignoredByGit(path.join(root, folder), inside, onError)
      ).map((file) => `${folder}/${file}`),
    ),
  );
}

/** The files that `.gitattributes` marks as `linguist-generated`. None outside a repository. */
export function generatedByGit(root: string, files: string[]): string[] {
  try {
    const input = files.map((file) => `${file}\0`).join('');
    const output = new Repository(root).run(
      ['check-attr', '--stdin', '-z', 'linguist-generated'],
      input,
    );
    // Each answer is a path, the attribute's name and its value.
    const fields = output.split('\0');
    return files.filter((_, index) => /^(?:set|true)$/.test(fields[index * 3 + 2] ?? ''));
  } catch (error) {
    if (error instanceof GitError) return [];
    throw error;
  }
}
