// A run's journal: what each path was before the run first changed it. The processes of the run
// write it, and flipmut's main process undoes it, also after a crash.

/** What the file guard is told for one run. */
export interface GuardOrder {
  root: string;
  /** The run's journal. It is made on the first change. */
  folder: string;
  /** flipmut's and the runner's own folders, which are neither guarded nor put back. */
  exempt: string[];
  /** When flipmut began. What the temp folder has gained since is nobody's to keep. */
  since: number;
  startedAt: number;
  /**
   * `unmutated` may change anything. `shared` goes on beside other runs, and has only scratch files.
   * `alone` may also change the project's files, less the `spared`, and the `granted` anywhere.
   */
  mode: 'unmutated' | 'shared' | 'alone';
  granted?: string[];
  spared?: string[];
}

interface Attributes {
  mode: number;
  uid: number;
  gid: number;
  ino: number;
  atimeMs: number;
  mtimeMs: number;
}

export type Original =
  | { kind: 'absent' }
  | ({ kind: 'folder' } & Attributes)
  | ({ kind: 'link'; target: string } & Attributes)
  /** `copy` is a name in the journal's folder. */
  | ({ kind: 'file'; copy: string } & Attributes);

export interface Saved {
  type: 'saved';
  path: string;
  original: Original;
  stamp: string;
  /** It came to be during the run, though not through the guard. */
  isYoung?: boolean;
  /** `random` lies in a folder from `mkdtemp`, and `temp` is new in the temp folder. */
  scratch?: 'random' | 'temp';
}

/** Paths are relative to the root. */
export type JournalEntry =
  | Saved
  /** A call is under way. If none `changed` follows, a change made up to `until` is that call's. */
  | { type: 'changing'; path: string; until: number }
  | { type: 'changed'; path: string; stamp: string }
  | { type: 'blocked'; path: string };

export const JOURNAL_LOG = 'log';
export const ABSENT = 'absent';

/** Differs whenever somebody has written to the file. */
export function stampOf(
  stats: { size: number; mtimeMs: number; mode: number; isDirectory(): boolean } | undefined,
): string {
  if (!stats) return ABSENT;
  return stats.isDirectory()
    ? `folder ${stats.mode}`
    : `${stats.size} ${stats.mtimeMs} ${stats.mode}`;
}
