// A suite is one start of a test runner: a project has one, and a workspace one for each package.
import path from 'node:path';
import type { RunnerPlugin } from '../../model/plugin.ts';

/** Paths in its words and variables are the user's. Those may hold secrets, so none is ever stored. */
export interface Suite {
  /** The suite's folder, with a number for each further suite there. */
  name: string;
  plugin: RunnerPlugin;
  /** Relative to the root, which is `.`. */
  folder: string;
  /** The file that the script starts, if the script was run. */
  program?: string;
  args: string[];
  nodeFlags: string[];
  /** What the script changes of flipmut's own variables. Undefined removes one. */
  variables: NodeJS.ProcessEnv;
}

function programFolders(folder: string): string[] {
  const parent = path.dirname(folder);
  const own = path.join(folder, 'node_modules', '.bin');
  return parent === folder ? [own] : [own, ...programFolders(parent)];
}

/** The suite's tests find installed programs by name, as under a package manager. */
export function suiteWithoutScript(plugin: RunnerPlugin, root: string): Suite {
  const given = process.env['PATH']?.split(path.delimiter) ?? [];
  const missing = programFolders(root).filter((folder) => !given.includes(folder));
  const variables = { PATH: [...missing, ...given].join(path.delimiter) };
  return { name: '.', plugin, folder: '.', args: [], nodeFlags: [], variables };
}
