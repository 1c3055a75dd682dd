/** In plain runs, the key that stands for all of a group's files, where it is not known which. */
export const ALL_FILES = 'all test files';

export interface TestFile {
  /** Absolute. */
  path: string;
  /** The runner's name for the project that the file runs in. */
  project: string;
  /** Files with the same value can take turns in one worker. */
  environment: string;
  /** Whatever else the runner's worker side needs to load the file. */
  details?: unknown;
  /** Why warm workers cannot take it, as a clause: "it runs in a browser". It gets plain runs. */
  needsPlain?: string;
  /** A group of plain runs has the root as its `path`, and these files, or else the whole suite. */
  members?: string[];
  /** For a group that is one of the script's later suites: which, from 1. */
  suite?: number;
  /** Why the runner did not open. It is the user's to mend if plain runs fail for it too. */
  openError?: Error;
}
