// Reads a loop's `testCommand` for the runner, its arguments and its environment. It is never run.
import path from 'node:path';
import { findRoot, readManifest } from '../../../config/project.ts';
import { FlipmutError } from '../../../model/errors.ts';
import type { RunnerName, RunnerPlugin } from '../../../model/plugin.ts';
import { STATE_FILE } from './state.ts';
import { commandsIn } from '../../../config/shell-words.ts';

const MAX_SCRIPT_DEPTH = 5;
/** Captures a program's name, as in `./bin/jest.js` or `vitest@4`. */
const PROGRAM = /(?:^|[\\/])([\w-]+)(?:@[\w.]+|\.[cm]?js|\.cmd)?$/;
/** What these ask for, flipmut decides for itself. */
const DROPPED =
  /^(?:--(?:no-)?(?:run|watch|watchAll|coverage(?:\..*)?|collectCoverage|ui|update|updateSnapshot|bail|json|verbose|silent|colors?|ci)|-u|-b)(?:=.*)?$/;
const DROPPED_WITH_VALUE =
  /^--(?:reporters?|outputFile(?:\.\w+)?|coverage\.\w+|coverageReporters)(?:=.*)?$/;

export interface TestCommand {
  cwd: string;
  runner: RunnerName;
  config?: string;
  runnerArgs: string[];
  env: Record<string, string>;
}

function splitArguments(
  given: string[],
  { commandLine }: RunnerPlugin,
): Pick<TestCommand, 'config' | 'runnerArgs'> {
  const args = given.filter((argument) => argument !== '--');
  if (commandLine?.subcommands.includes(args[0] ?? '')) args.shift();
  const runnerArgs: string[] = [];
  let config: string | undefined;
  for (let argument = args.shift(); argument !== undefined; argument = args.shift()) {
    const [, name, value] = /^([^=]*)(?:=(.*))?$/s.exec(argument)!;
    const next = args[0] ?? '-';
    if (name === '--config' || name === '-c') config = value ?? args.shift();
    else if (!DROPPED.test(argument) && !DROPPED_WITH_VALUE.test(argument))
      runnerArgs.push(argument);
    else if (
      value === undefined &&
      (DROPPED_WITH_VALUE.test(argument)
        ? !next.startsWith('-')
        : /^(?:true|false|\d+)$/.test(next))
    )
      args.shift();
  }
  return { config, runnerArgs };
}

function find(
  line: string,
  extra: string[],
  start: Pick<TestCommand, 'cwd' | 'env'>,
  plugins: RunnerPlugin[],
  depth: number,
): TestCommand | undefined {
  let { cwd } = start;
  const env = { ...start.env };
  const commands = commandsIn(line);
  commands.at(-1)!.push(...extra);
  for (const all of commands) {
    if (all[0] === 'cd' && all[1]) cwd = path.resolve(cwd, all[1]);
    const first = all.findIndex((word) => !/^(?:\w+=.*|env|export|npx|cross-env)$/s.test(word));
    for (const word of first < 0 ? all : all.slice(0, first)) {
      const [, name, value] = /^(\w+)=(.*)$/s.exec(word) ?? [];
      if (name)
        env[name] = value!.replace(
          /\$\{?(\w+)\}?/g,
          (_, other: string) => env[other] ?? process.env[other] ?? '',
        );
    }
    const words = first < 0 ? [] : all.slice(first);
    if (/^(?:npm|pnpm|yarn|bun)$/.test(words[0] ?? '')) {
      const at = words.findIndex(
        (word, index) => index > 0 && !/^(?:run|run-script|-.*)$/.test(word),
      );
      const script = readManifest(findRoot(cwd)).scripts?.[
        words[at] === 't' ? 'test' : (words[at] ?? '')
      ];
      // npm keeps for itself the options that come before `--`.
      const rest = words.slice(at + 1);
      const passed =
        words[0] === 'npm'
          ? rest.filter(
              (word, index) => !word.startsWith('-') || rest.slice(0, index).includes('--'),
            )
          : rest;
      const found =
        script &&
        depth < MAX_SCRIPT_DEPTH &&
        find(script, passed, { cwd: findRoot(cwd), env }, plugins, depth + 1);
      if (found) return found;
    }
    const named = words.map((word) => plugins.find(({ name }) => name === PROGRAM.exec(word)?.[1]));
    const at = named.findIndex(Boolean);
    if (at < 0 || words[0] === 'cd') continue;
    const plugin = named[at]!;
    const nodeFlags = words.slice(0, at).filter((word) => word.startsWith('--experimental-'));
    if (nodeFlags.length > 0)
      env['NODE_OPTIONS'] = [env['NODE_OPTIONS'] ?? process.env['NODE_OPTIONS'] ?? '', ...nodeFlags]
        .join(' ')
        .trim();
    return { cwd, env, runner: plugin.name, ...splitArguments(words.slice(at + 1), plugin) };
  }
  return undefined;
}

/** Follows `npm test` and the like into the scripts of `package.json`. */
export function parseTestCommand(line: string, cwd: string, plugins: RunnerPlugin[]): TestCommand {
  const command = find(line, [], { cwd, env: {} }, plugins, 0);
  if (command) return command;
  throw new FlipmutError(
    `"testCommand" in ${STATE_FILE} is "${line}", which runs neither Vitest nor Jest. Set it to a command such as "npx vitest run" or "npx jest".`,
  );
}
