// Every call of git, and what git ignores.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { FlipmutError } from '../../model/errors.ts';

/** Git sets these variables for hooks, and they hold only in the hook's own folder, and not for submodules. */
const LOCATION = /^GIT_(?:DIR|WORK_TREE|IMPLICIT_WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX)$/;
/** Variables that would override the arguments that are given here. */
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

/** Asks each repository, submodules too, which of the files it ignores. */
export function ignoredByGit(
  root: string,
  files: string[],
  onError: (error: GitError) => void,
): string[] {
  const foldersOf = (file: string): string[] =>
    [...file.matchAll(/\//g)].map(({ index }) => file.slice(0, index + 1));
  const inner = [...new Set(files.flatMap(foldersOf))].filter((folder) =>
    holdsRepository(path.join(root, folder)),
  );
  const ignored = new Set<string>();
  for (const prefix of ['', ...inner]) {
    try {
      const git = new Repository(path.join(root, prefix));
      for (const name of git.files('--others', '--ignored', '--exclude-standard', '--directory'))
        ignored.add(prefix + name);
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      onError(error);
    }
  }
  return files.filter((file) => [file, ...foldersOf(file)].some((name) => ignored.has(name)));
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
