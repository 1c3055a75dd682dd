// Follows a command line through the scripts that it calls, down to the programs that it starts.
import path from 'node:path';
import picomatch from 'picomatch';
import { findUp, readManifest } from '../project.ts';
import { commandsIn, unquoted, type ShellCommand } from '../shell-words.ts';

const MAX_DEPTH = 8;
const ASSIGNMENT = /^["']?\w+=/;
/** Conditions, loops and groups, which only a shell can follow. */
const COMPOUND = /(?:^|[;&|])\s*(?:(?:if|for|while|case)\s|[({])/;
const NODE_FLAG_WITH_VALUE =
  /^(?:-[rC]|--(?:require|import|(?:experimental-)?loader|conditions|env-file(?:-if-exists)?|disable-warning))$/;
const COVERAGE_FLAG_WITH_VALUE =
  /^(?:-[rxneoi]|--(?:reporter|exclude|include|extension|src|config|nycrc-path|require|lines|branches|functions|statements|reports?-dir|temp-dir(?:ectory)?))$/;

/** One program that a script starts. Its words are as the script writes them, quotes included. */
export interface Step {
  /** Absolute. */
  cwd: string;
  /** `NAME=value`, in order. */
  variables: string[];
  envFiles: string[];
  nodeFlags: string[];
  /** The arguments of c8 or nyc, if one of them wraps it. */
  coverage?: string[];
  /** Without folder, version or extension: `jest` for `node_modules/jest/bin/jest.js`. */
  program: string;
  args: string[];
  /** What a shell needs before the arguments to start it, less variables and coverage. */
  start: string[];
  tail: string;
  /** The scripts through which it was reached, outermost first. */
  scripts: string[];
}

type Context = Pick<Step, 'cwd' | 'variables' | 'envFiles' | 'scripts' | 'coverage' | 'start'>;

/** The folder need not exist: an earlier step may make it. */
const packageOf = (cwd: string): string => findUp(cwd, 'package.json') ?? cwd;

const programOf = (word = ''): string =>
  unquoted(word)
    .replace(/^.*[\\/]/, '')
    .replace(/(?:@[\w.^~]+|\.[cm]?js|\.cmd)$/, '');

/** Removes and returns the flags that come first, with their values. */
function takeFlags(words: string[], withValue: RegExp): string[] {
  const flags: string[] = [];
  while (words[0]?.startsWith('-')) {
    const flag = words.shift()!;
    if (flag === '--') break;
    flags.push(flag, ...(withValue.test(flag) ? words.splice(0, 1) : []));
  }
  return flags;
}

export const valuesOf = (flags: string[], name: RegExp): string[] =>
  flags
    .flatMap((flag) => flag.split(/(?<=^-[\w-]+)=/))
    .filter((_, index, all) => name.test(all[index - 1] ?? ''))
    .map(unquoted);

/** Takes off whatever only prepares the next word's run. */
function unwrap(words: string[], outer: Context): Context {
  const context = structuredClone(outer);
  for (;;) {
    const program = programOf(words[0]);
    if (ASSIGNMENT.test(words[0] ?? '')) context.variables.push(words.shift()!);
    else if (/^(?:cross-env|env|export|set|npx|pnpx|bunx|exec|time)$/.test(program)) {
      words.shift();
      takeFlags(words, /^(?:-[pu]|--package)$/);
    } else if (/^(?:npm|pnpm|yarn)$/.test(program) && words[1] === 'exec')
      words.splice(0, 2, 'npx');
    else if (/^(?:dotenv|dotenvx|env-cmd)$/.test(program)) {
      const own = words.splice(0, words[1] === 'run' ? 2 : 1);
      const flags = takeFlags(words, /^(?:-[efvc]|--(?:env-)?file)$/);
      const files = valuesOf(flags, /^(?:-[ef]|--(?:env-)?file)$/);
      const modes = flags.includes('-c') ? valuesOf(flags, /^-c$/).map((mode) => `.${mode}`) : [];
      const cascade = [...modes, ''].flatMap((mode) => [`.env${mode}.local`, `.env${mode}`]);
      const usual = flags.includes('-c') ? cascade : ['.env'];
      context.envFiles.push(
        ...(files.length > 0 ? files : usual).map((file) => path.resolve(context.cwd, file)),
      );
      context.variables.push(...valuesOf(flags, /^-v$/));
      context.start.push(...own, ...flags, ...(program === 'env-cmd' ? [] : ['--']));
    } else if (
      /^(?:c8|nyc)$/.test(program) &&
      !/^(?:report|check-coverage)$/.test(words[1] ?? '')
    ) {
      words.shift();
      context.coverage = takeFlags(words, COVERAGE_FLAG_WITH_VALUE);
      // nyc loads these into the tests, as a compiler needs.
      const required = valuesOf(context.coverage, /^(?:-i|--require)$/);
      for (const module of required)
        context.variables.push(`NODE_OPTIONS="$NODE_OPTIONS --require ${module}"`);
    } else return context;
  }
}

function scriptSteps(name: string, extra: string[], outer: Context): Step[] | undefined {
  const cwd = packageOf(outer.cwd);
  const { scripts = {} } = readManifest(cwd);
  if (typeof scripts[name] !== 'string' || outer.scripts.length >= MAX_DEPTH) return undefined;
  return [`pre${name}`, name].flatMap((each) =>
    follow(scripts[each] ?? '', each === name ? extra : [], {
      ...outer,
      cwd,
      scripts: [...outer.scripts, each],
    }),
  );
}

/** The steps of `npm run x`, `yarn x` and the like, unless it needs the package manager itself. */
function managerSteps([manager, ...words]: string[], outer: Context): Step[] | undefined {
  const withValue = /^(?:-C|--(?:prefix|dir|cwd))$/;
  const flags = takeFlags(words, withValue);
  const isRun = /^run(?:-script)?$/.test(words[0] ?? '');
  if (isRun) words.shift();
  flags.push(...takeFlags(words, withValue));
  const program = programOf(manager);
  if (program === 'bun' && !isRun) return undefined;
  if (
    [...flags, ...words].some((flag) => /^(?:--(?:workspaces?|ws|recursive|filter)\b)/.test(flag))
  )
    return undefined;
  if (flags.some((flag) => /^-[rFw]/.test(flag))) return undefined;
  const context = { ...outer, cwd: path.resolve(outer.cwd, ...valuesOf(flags, withValue)) };
  const [name = '', ...rest] = words;
  // npm keeps for itself the options that come before `--`.
  const passed = rest.filter(
    (word, index) =>
      word !== '--' &&
      (program !== 'npm' || !word.startsWith('-') || rest.slice(0, index).includes('--')),
  );
  const steps = scriptSteps(name === 't' ? 'test' : unquoted(name), passed, context);
  if (steps || !name || program === 'npm') return steps;
  const isOwnCommand = /^(?:workspaces?|install|add|dlx|pack|link|dedupe|audit|constraints)$/;
  return isOwnCommand.test(name) ? undefined : stepsOfCommand({ words, tail: '' }, context);
}

function stepsOfCommand(command: ShellCommand, outer: Context): Step[] {
  const words = [...command.words];
  const context = unwrap(words, outer);
  if (words.length === 0) return [];
  const program = programOf(words[0]);
  const names = Object.keys(readManifest(packageOf(context.cwd)).scripts ?? {});
  const matching = (pattern: string): string[] =>
    names.filter((name) =>
      picomatch.isMatch(name.replaceAll(':', '/'), pattern.replaceAll(':', '/')),
    );
  const operands = words.slice(1).filter((word) => !/^-|^\d+$/.test(word));
  if (/^(?:npm|pnpm|yarn|bun)$/.test(program)) {
    const steps = managerSteps(words, context);
    if (steps) return steps;
  } else if (program === 'node' && words[1] === '--run') {
    const steps = managerSteps(['pnpm', ...words.slice(2)], context);
    if (steps) return steps;
  } else if (/^(?:run-[sp]|npm-run-all2?)$/.test(program)) {
    return operands.flatMap((operand) => {
      const [pattern = '', ...extra] = unquoted(operand).split(/\s+/);
      const passed = extra.filter((word) => !/^(?:--|\{.*\})$/.test(word));
      return matching(pattern).flatMap((name) => scriptSteps(name, passed, context) ?? []);
    });
  } else if (program === 'flipmut' && words[1] === '--as-vitest') {
    return stepsOfCommand({ ...command, words: ['vitest', ...words.slice(2)] }, context);
  } else if (program === 'cross-env-shell')
    return follow(words.slice(1).map(unquoted).join(' '), [], context);

  const step: Omit<Step, 'program' | 'args'> = { ...context, nodeFlags: [], tail: command.tail };
  const [first, ...args] = words;
  if (program === 'node') {
    const rest = [...args];
    const nodeFlags = (step.nodeFlags = takeFlags(rest, NODE_FLAG_WITH_VALUE));
    // `$(yarn bin jest)` is how a Plug'n'Play project names a program's file.
    const bin = /^"?\$\(\w+ (?:bin|which) ([\w-]+)\)"?/.exec(rest.slice(0, 3).join(' '))?.[1];
    if (bin || /node_modules[\\/]/.test(rest[0] ?? '')) {
      const entry = rest.splice(0, bin ? 3 : 1);
      const start = [...context.start, first!, ...nodeFlags, ...entry];
      const inPackage = /node_modules[\\/](\w[\w-]*)[\\/]/.exec(entry[0]!)?.[1];
      const named = bin ?? inPackage ?? programOf(entry[0]);
      return [{ ...step, program: named, args: rest, start }];
    }
  }
  return [{ ...step, program, args, start: [...context.start, first!] }];
}

function follow(line: string, extra: string[], outer: Context): Step[] {
  if (COMPOUND.test(line.replace(/"[^"]*"|'[^']*'/g, '')))
    return [{ ...outer, nodeFlags: [], program: 'sh', args: [], start: [line], tail: '' }];
  let context = outer;
  const commands = commandsIn(line);
  commands.at(-1)?.words.push(...extra);
  return commands.flatMap((command) => {
    const [first, second] = command.words;
    if (first === 'cd' && second) {
      context = { ...context, cwd: path.resolve(context.cwd, unquoted(second)) };
      return [];
    }
    const steps = stepsOfCommand(command, context);
    if (first === 'export' || first === 'set') context = unwrap([...command.words], context);
    return steps;
  });
}

const startingAt = (cwd: string): Context => ({
  cwd,
  variables: [],
  envFiles: [],
  scripts: [],
  start: [],
});

export const stepsOfLine = (line: string, cwd: string): Step[] => follow(line, [], startingAt(cwd));

/** With its `pre` script. Undefined if the project has no such script. */
export const stepsOfScript = (name: string, root: string): Step[] | undefined =>
  scriptSteps(name, [], startingAt(root));
