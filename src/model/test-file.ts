/** In plain runs, the key that stands for all of a group's files, where it is not known which. */
export const ALL_FILES = 'all test files';

/** The tier of a test file for which a reload in a warm worker is not faithful, or not possible. */
export interface StepDown {
  tier: 'fresh' | 'rerun' | 'plain';
  /** Why, as a clause for the user: "it runs in a browser". Never compared. */
  reason: string;
  /** The project's test files share their modules, so they are run as one group. */
  isGrouped?: true;
}

export interface TestFile {
  /** Absolute. */
  path: string;
  /** The runner's name for the project that the file runs in. */
  project: string;
  /** Files with the same value can take turns in one worker. */
  environment: string;
  /** What the runner loads for the file besides the file itself. */
  setupFiles?: string[];
  /** Whatever else the runner's worker side needs to load the file. */
  details?: unknown;
  /** Absent where warm workers can take the file. */
  stepDown?: StepDown;
  /** The file's project has a global set-up or teardown, which runs once for all of a worker's runs. */
  hasGlobalSetup?: boolean;
  /** A group has the root as its `path`, and these files, or else the whole suite. */
  members?: string[];
  /** Why the runner did not open. The user is shown this error if plain runs fail too. */
  openError?: Error;
}
