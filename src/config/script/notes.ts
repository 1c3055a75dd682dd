// What the preload is told, and what it notes of the programs that a test script starts.
import type { RunnerName } from '../../model/plugin.ts';

export interface PreloadSettings {
  /** The preload's own option in NODE_OPTIONS. */
  option: string;
  /** Starts Node with the preload. */
  nodeShim: string;
  notesFolder?: string;
  /** The user's project, which a copy's links to its packages lead back to. */
  guardedRoot?: string;
  /** The source of each runner's pattern for a program with its arguments. */
  signs: [runner: RunnerName, pattern: string][];
  /** Runners are left to run, and only linters are ended. */
  runsTests: boolean;
}

export interface Note {
  /** A `generator` has tried to write into an installed package. */
  kind: 'runner' | 'generator' | 'own program' | 'left out' | 'compiler' | 'coverage';
  runner?: RunnerName;
  /** The program's file. */
  main: string;
  args: string[];
  execArgv: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** When the program started, by `Date.now`. */
  at: number;
  /** The id of the parent process. */
  by: number;
  /** The program was started by one of the project's own. */
  isNested: boolean;
}
