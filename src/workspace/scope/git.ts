// What has changed since a ref's merge base, uncommitted and untracked work included.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { FlipmutError } from '../../model/errors.ts';

/** Lines of the file as it is now. Where lines were only removed, `count` is 0 and `first` the line before. */
export interface Hunk {
  first: number;
  count: number;
}

const HUNK_HEADER = /^@@ -\S+ \+(\d+)(?:,(\d+))? @@/gm;
const DIFF = [
  'diff',
  '--relative',
  '--find-renames',
  '--no-color',
  '--no-ext-diff',
  '--no-textconv',
];

function git(cwd: string, args: string[]): { ok: boolean; text: string; problem: string } {
  const { status, stdout, stderr, error } = spawnSync('git', ['--literal-pathspecs', ...args], {
    cwd,
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (error) throw new FlipmutError(`--since needs git, which could not be run: ${error.message}.`);
  return { ok: status === 0, text: stdout, problem: stderr.trim().split('\n')[0]! };
}

function mergeBaseOf(root: string, ref: string): string {
  const shallow = git(root, ['rev-parse', '--is-shallow-repository']);
  if (!shallow.ok) {
    throw new FlipmutError(
      `--since needs a git repository, and ${root} is in none that git can use (${shallow.problem}). Run "git init" and commit, or leave --since out.`,
    );
  }
  const deepen =
    'This clone is shallow: run "git fetch --unshallow", or check out with "fetch-depth: 0" on GitHub or "GIT_DEPTH: 0" on GitLab.';
  const isShallow = shallow.text.trim() === 'true';
  const commitOf = (name: string) =>
    git(root, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`]);
  const commit = commitOf(ref);
  if (!commit.ok) {
    const fetchIt = isShallow
      ? deepen
      : `Check the name, or fetch it with "git fetch origin ${ref.replace(/^origin\//, '')}".`;
    throw new FlipmutError(
      `git knows no commit "${ref}". ${commitOf(`origin/${ref}`).ok ? `Did you mean origin/${ref}?` : fetchIt}`,
    );
  }
  const base = git(root, ['merge-base', commit.text.trim(), 'HEAD']);
  if (!base.ok)
    throw new FlipmutError(
      `"${ref}" and HEAD have no commit in common. ${isShallow ? deepen : 'Give --since a ref that this branch comes from.'}`,
    );
  return base.text.trim();
}

/** Paths are relative to the project's root, which may be a subfolder of the repository. */
export class GitChanges {
  readonly deleted = new Set<string>();
  /** Each changed file with its former name, or with undefined if it is new. */
  readonly changed = new Map<string, string | undefined>();
  readonly #root: string;
  readonly #base: string;
  readonly #formerTexts = new Map<string, string>();

  constructor(root: string, ref: string) {
    this.#root = root;
    this.#base = mergeBaseOf(root, ref);
    const fields = this.#git(...DIFF, '--name-status', '-z', this.#base, '--').split('\0');
    while (fields.length > 1) {
      const [status = '', former = ''] = fields.splice(0, 2);
      const file = /^[RC]/.test(status) ? fields.shift()! : former;
      if (status === 'D') this.deleted.add(file);
      else if (status !== 'R100') this.changed.set(file, /^[AC]/.test(status) ? undefined : former);
    }
    const untracked = this.#git(
      'ls-files',
      '--others',
      '--exclude-standard',
      '--exclude=node_modules',
      '-z',
    )
      .split('\0')
      .filter(Boolean);
    for (const file of untracked) if (!this.#takeAsMoved(file)) this.changed.set(file, undefined);
  }

  formerTextOf(file: string): string {
    if (!this.#formerTexts.has(file))
      this.#formerTexts.set(file, git(this.#root, ['show', `${this.#base}:./${file}`]).text);
    return this.#formerTexts.get(file)!;
  }

  hunksOf(file: string): Hunk[] | 'all' {
    const former = this.changed.get(file);
    if (!former) return 'all';
    const diff = this.#git(
      ...DIFF,
      '--unified=0',
      '--inter-hunk-context=0',
      '--text',
      '--ignore-cr-at-eol',
      this.#base,
      '--',
      former,
      file,
    );
    return [...diff.matchAll(HUNK_HEADER)].map(([, first, count = '1']) => ({
      first: Number(first),
      count: Number(count),
    }));
  }

  /** Until it is staged, git sees a move as one deleted and one untracked file. */
  #takeAsMoved(file: string): boolean {
    const absolute = path.join(this.#root, file);
    const stats = fs.statSync(absolute, { throwIfNoEntry: false });
    if (!stats?.isFile()) return false;
    const origin = [...this.deleted].find(
      (gone) =>
        path.extname(gone) === path.extname(file) &&
        this.formerTextOf(gone) === fs.readFileSync(absolute, 'utf8'),
    );
    return origin !== undefined && this.deleted.delete(origin);
  }

  #git(...args: string[]): string {
    const { ok, text, problem } = git(this.#root, args);
    if (!ok) throw new FlipmutError(`"git ${args[0]}" failed: ${problem}`);
    return text;
  }
}
