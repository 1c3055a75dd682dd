// Puts together what the test script says and what the user has given.
import fs from 'node:fs';
import path from 'node:path';
import { parseEnv } from 'node:util';
import type { RunnerPlugin, RunnerRequest } from '../../model/plugin.ts';
import { readManifest } from '../project.ts';
import { expanded, substituted, unquoted } from '../shell-words.ts';
import { flagName, sortArguments } from './arguments.ts';

/** As they were before a session set the script's variables, which may refer to themselves. */
let outerEnvironment: NodeJS.ProcessEnv | undefined;

export const outerVariables = (): NodeJS.ProcessEnv => outerEnvironment ?? process.env;

export const folderOf = ({ root, script }: Pick<RunnerRequest, 'root' | 'script'>): string =>
  path.resolve(root, script?.cwd ?? '');

export function packageVariables(root: string): Record<string, string> {
  const { name = '', version = '' } = readManifest(root);
  return { npm_package_name: name, npm_package_version: version };
}

function programFolders(folder: string): string[] {
  const parent = path.dirname(folder);
  const own = path.join(folder, 'node_modules', '.bin');
  return parent === folder ? [own] : [own, ...programFolders(parent)];
}

/** A package manager lets a script start the installed programs by name, however flipmut was started. */
export function pathVariable(root: string): { PATH: string } {
  const given = outerVariables()['PATH']?.split(path.delimiter) ?? [];
  const missing = programFolders(root).filter((folder) => !given.includes(folder));
  return { PATH: [...missing, ...given].join(path.delimiter) };
}

/** The variables that the tests get from the script, and from the package manager that runs it. */
export function variablesOf({ root, script }: RunnerRequest): Record<string, string> {
  if (!script) return {};
  const outer = outerVariables();
  const own = packageVariables(root);
  for (const word of script.variables) {
    const text = substituted(word, { ...outer, PWD: folderOf({ root, script }), ...own });
    own[text.slice(0, text.indexOf('='))] = text.slice(text.indexOf('=') + 1);
  }
  for (const file of script.envFiles.map((each) => path.resolve(root, each))) {
    if (!fs.existsSync(file)) continue;
    const values = parseEnv(new TextDecoder().decode(fs.readFileSync(file)));
    for (const [key, value] of Object.entries(values)) own[key] ??= outer[key] ?? value!;
  }
  return own;
}

const MODULE_FLAG = /--experimental-(?:vm-modules|wasm-modules|import-meta-resolve)\b/g;

/** The script's flags for Node, and those of this process without which Jest loads no ES module. */
export function nodeFlagsFor({ root, script }: Pick<RunnerRequest, 'root' | 'script'>): string[] {
  // A report of version 0.1 has no `script`. Its run took only these flags from the script's text.
  const text = script === undefined ? readManifest(root).scripts?.['test'] : '';
  const inherited = [...process.execArgv, text].join(' ').match(MODULE_FLAG) ?? [];
  const own = script?.nodeFlags.map(unquoted) ?? [];
  return [...inherited, ...own.filter((flag) => !/^--(?:inspect|watch)/.test(flag))];
}

/** The request with the script's config, filters and flags, wherever the user has given none. */
export function withScriptArguments(plugin: RunnerPlugin, request: RunnerRequest): RunnerRequest {
  const { script } = request;
  const syntax = plugin.flags;
  if (!script || !syntax) return request;
  const cwd = folderOf(request);
  const env = { ...process.env, ...variablesOf(request) };
  const words = script.args.flatMap((word) => expanded(word, env, cwd));
  if (plugin.commandLine?.subcommands.includes(words[0] ?? '')) words.shift();
  const own = sortArguments(words, syntax);
  const given = request.runnerArgs.filter((word) => word.startsWith('-'));
  const overridden = new Set(given.map((flag) => flagName(flag, syntax)));
  if (overridden.has('config')) own.config = undefined;
  if (request.config) overridden.add('config');
  const isFiltered =
    request.filters.length > 0 || sortArguments(request.runnerArgs, syntax).filters.length > 0;
  return {
    ...request,
    config: request.config
      ? path.resolve(request.root, request.config)
      : own.config && path.resolve(cwd, own.config),
    filters: isFiltered ? request.filters : own.filters,
    runnerArgs: [
      ...request.runnerArgs,
      ...own.flags.filter(([flag]) => !overridden.has(flagName(flag!, syntax))).flat(),
    ],
    script: { ...script, args: [] },
  };
}

/** Gives this process, and so the workers, the script's variables and folder. Returns the undoing. */
export function enterScript(request: RunnerRequest): () => void {
  const variables = { ...pathVariable(request.root), ...variablesOf(request) };
  const before = (outerEnvironment = { ...process.env });
  const cwd = process.cwd();
  Object.assign(process.env, variables);
  if (request.script?.cwd) process.chdir(folderOf(request));
  return () => {
    outerEnvironment = undefined;
    for (const name of Object.keys(variables)) {
      if (before[name] === undefined) delete process.env[name];
      else process.env[name] = before[name];
    }
    if (request.script?.cwd) process.chdir(cwd);
  };
}
