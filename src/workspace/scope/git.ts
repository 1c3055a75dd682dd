// What has changed since a ref's merge base: uncommitted work, untracked files and submodules too.
import fs from 'node:fs';
import path from 'node:path';
import { FlipmutError, messageOf } from '../../model/errors.ts';
import { memoized } from '../../model/memoized.ts';
import { holdsRepository, Repository } from './repository.ts';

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
const ONLY_HUNKS = ['--unified=0', '--inter-hunk-context=0', '--text', '--ignore-cr-at-eol'];
/** The file mode that git gives a submodule. */
const SUBMODULE = '160000';

function open(root: string): Repository {
  try {
    return new Repository(root);
  } catch (error) {
    throw new FlipmutError(
      `--since needs a git repository, and ${root} is in none that git can use (${messageOf(error)}). Run "git init" and commit, or leave --since out.`,
    );
  }
}

function mergeBaseOf(git: Repository, ref: string): string {
  const deepen =
    'This clone is shallow: run "git fetch --unshallow", or check out with "fetch-depth: 0" on GitHub or "GIT_DEPTH: 0" on GitLab.';
  const commit = git.commitOf(ref);
  if (!commit) {
    const fetchIt = git.isShallow
      ? deepen
      : `Check the name, or fetch it with "git fetch origin ${ref.replace(/^origin\//, '')}".`;
    throw new FlipmutError(
      `git knows no commit "${ref}". ${git.commitOf(`origin/${ref}`) ? `Did you mean origin/${ref}?` : fetchIt}`,
    );
  }
  const base = git.ask(['merge-base', commit, 'HEAD']);
  if (!base)
    throw new FlipmutError(
      `"${ref}" and HEAD have no commit in common. ${git.isShallow ? deepen : 'Give --since a ref that this branch comes from.'}`,
    );
  return base.trim();
}

/** Paths are relative to the project's root, which may be a subfolder of the repository. */
export class GitChanges {
  /** The commit that the files are compared with. */
  readonly base: string;
  /** Each changed file, with a function that finds its changed lines. */
  readonly changed = new Map<string, () => Hunk[] | 'all'>();
  /** Each modified file, with a function that reads its former text. */
  readonly modified = new Map<string, () => string>();
  /** Each deleted file, with a function that reads its former text. */
  readonly deleted = new Map<string, () => string>();
  /** The new name of each renamed file, by its former name. */
  readonly moved = new Map<string, string>();

  constructor(root: string, ref: string) {
    const git = open(root);
    this.base = mergeBaseOf(git, ref);
    if (!holdsRepository(root) && git.ask(['check-ignore', '.']))
      throw new FlipmutError(
        `--since sees no change in ${root}, because the repository around it ignores that folder. Commit the project, or leave --since out.`,
      );
    this.#compare(git, this.base, '');
  }

  readonly hunksOf = (file: string): Hunk[] | 'all' => this.changed.get(file)?.() ?? [];

  /** `prefix` leads from the project's root to this repository. */
  #compare(git: Repository, base: string, prefix: string): void {
    const blobOf = memoized((id: string) => git.run(['cat-file', 'blob', id]));
    const hunksOf = (...names: string[]): Hunk[] => {
      const paths = names.map((name) => `:(literal)${name}`);
      return [...git.run([...DIFF, ...ONLY_HUNKS, base, '--', ...paths]).matchAll(HUNK_HEADER)].map(
        ([, first, count = '1']) => ({ first: Number(first), count: Number(count) }),
      );
    };
    /** The commit that each repository within this one was at, or undefined if it is new. */
    const inner = new Map<string, string | undefined>();
    for (const entry of git.files('--stage')) {
      if (!entry.startsWith(SUBMODULE)) continue;
      const name = entry.slice(entry.indexOf('\t') + 1);
      const [mode, , id] = git.run(['ls-tree', base, '--', `:(literal)${name}`]).split(/\s/);
      inner.set(name, mode === SUBMODULE ? id : undefined);
    }

    const raw = ['--raw', '--no-abbrev', '--ignore-submodules=dirty', '-z'];
    const fields = git.run([...DIFF, ...raw, base, '--']).split('\0');
    while (fields.length > 1) {
      const [formerMode, mode, formerId = '', , status = ''] = fields.shift()!.slice(1).split(' ');
      const former = fields.shift()!;
      const file = /^[RC]/.test(status) ? fields.shift()! : former;
      if (status.startsWith('R')) this.moved.set(prefix + former, prefix + file);
      if (mode === SUBMODULE || (status === 'D' && formerMode === SUBMODULE)) {
        if (status.startsWith('R')) inner.set(file, formerId);
      } else if (status === 'D') this.deleted.set(prefix + file, () => blobOf(formerId));
      else if (/^[AC]/.test(status)) this.changed.set(prefix + file, () => 'all');
      else if (status !== 'R100') {
        this.changed.set(prefix + file, () => hunksOf(former, file));
        this.modified.set(prefix + file, () => blobOf(formerId));
      }
    }
    for (const file of git.files('--others', '--exclude-standard', '--exclude=node_modules')) {
      if (file.endsWith('/')) inner.set(file.slice(0, -1), undefined);
      else if (!this.#takeAsMoved(path.join(git.folder, file), prefix + file))
        this.changed.set(prefix + file, () => 'all');
    }

    for (const [name, former] of inner) {
      const folder = path.join(git.folder, name);
      // A submodule that is not checked out has no files.
      if (!holdsRepository(folder)) continue;
      const own = new Repository(folder);
      // A shallow submodule may lack its former commit. Against the empty tree, all of it is new.
      const start =
        (former && own.commitOf(former)) ??
        own.run(['hash-object', '-t', 'tree', '--stdin'], '').trim();
      this.#compare(own, start, `${prefix}${name}/`);
    }
  }

  /** Until it is staged, git sees a move as one deleted and one untracked file. */
  #takeAsMoved(file: string, name: string): boolean {
    if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
    const origin = [...this.deleted].find(
      ([gone, formerText]) =>
        path.extname(gone) === path.extname(file) && formerText() === fs.readFileSync(file, 'utf8'),
    );
    if (origin) this.moved.set(origin[0], name);
    return origin !== undefined && this.deleted.delete(origin[0]);
  }
}
