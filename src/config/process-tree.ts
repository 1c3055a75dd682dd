// Starts a program, and ends it together with all that it has started, on every platform.
import type { ChildProcess, StdioOptions } from 'node:child_process';
import { x, xSync } from 'tinyexec';

const IS_WINDOWS = process.platform === 'win32';

export interface Program {
  /** With `shell`, a whole command line. */
  file: string;
  args?: string[];
  shell?: boolean;
}

export interface Surroundings {
  cwd: string;
  /** All of the program's variables. By default, those of this process. */
  env?: NodeJS.ProcessEnv;
  stdio?: StdioOptions;
}

/** Later variables win. Windows ignores the case of a name, so `Path` and `PATH` become one. */
export function mergeVariables(...layers: (NodeJS.ProcessEnv | undefined)[]): NodeJS.ProcessEnv {
  const byName = new Map<string, [string, string | undefined]>();
  for (const [name, value] of layers.flatMap((layer) => Object.entries(layer ?? {}))) {
    const key = IS_WINDOWS ? name.toUpperCase() : name;
    byName.set(key, [byName.get(key)?.[0] ?? name, value]);
  }
  return Object.fromEntries(byName.values());
}

/** The layer that turns the first variables into the second. Undefined removes one. */
export function changesBetween(from: NodeJS.ProcessEnv, to: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const blank = Object.fromEntries(Object.keys(from).map((name) => [name, undefined]));
  const all = Object.entries(mergeVariables(blank, to));
  return Object.fromEntries(all.filter(([name, value]) => value !== from[name]));
}

export function setVariables(layer: NodeJS.ProcessEnv): void {
  for (const [name, value] of Object.entries(layer)) {
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  }
}

/** A shell line finds the project's installed programs by name, as a script of `package.json` does. */
export function startTree(
  { file, args = [], shell = false }: Program,
  { cwd, env = process.env, stdio }: Surroundings,
): ChildProcess {
  // Outside Windows, a process group of its own is what lets the whole tree be ended.
  const nodeOptions = { cwd, env: mergeVariables(env), stdio, shell, detached: !IS_WINDOWS };
  const started = x(file, args, { nodePath: shell, inheritEnv: false, nodeOptions });
  return started.process as ChildProcess;
}

export function endTree(child: ChildProcess): void {
  const { pid, exitCode, signalCode } = child;
  if (pid === undefined) return;
  if (IS_WINDOWS) {
    // Windows soon gives the id of an ended process to another one.
    if (exitCode === null && signalCode === null)
      xSync('taskkill', ['/pid', `${pid}`, '/t', '/f'], { nodePath: false });
    return;
  }
  try {
    process.kill(-pid, 'SIGKILL');
  } catch {
    // Nothing of the group is left.
  }
}
