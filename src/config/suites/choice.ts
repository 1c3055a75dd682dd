// Decides how a project's tests are run: as which suites, and each by which plugin.
import fs from 'node:fs';
import path from 'node:path';
import { FlipmutError } from '../../model/errors.ts';
import type { RunnerName, RunnerPlugin } from '../../model/plugin.ts';
import { locatePackage, plugAndPlayOptions } from '../installed.ts';
import { packageManagerOf } from '../package-manager.ts';
import { readManifest } from '../project.ts';
import { underPreload } from '../script/command.ts';
import { learn, type Learnt, type Script } from '../script/learn.ts';
import { suiteWithoutScript, type Suite } from './suite.ts';

/** The start of the script that `npm init` writes. */
const PLACEHOLDER = /^echo .*no test specified/i;
const IN_EACH_PACKAGE = {
  npm: ['run', '--workspaces', '--if-present'],
  pnpm: ['--recursive', 'run'],
  yarn: ['workspaces', 'foreach', '--all', 'run'],
};

type Manager = keyof typeof IN_EACH_PACKAGE;

export interface Wishes {
  runner?: RunnerName;
  config?: string;
  testCommand?: string;
  testScript?: string;
  copyExclude?: string[];
  /** The names of the suites of an earlier run, which then count in place of `runner`. */
  suites?: string[];
  /** Filters or flags are given, which suit only one kind of runner. */
  isNarrowed?: boolean;
}

export interface Choice extends Pick<Learnt, 'build' | 'coverageArgs'> {
  suites: [Suite, ...Suite[]];
  /** The suites are those of the script. */
  isLearnt?: boolean;
  /** What was made of the script, where the user could not guess it. */
  notice?: string;
}

/** The plugin with the strongest sign that no other plugin has. */
function bySigns(plugins: RunnerPlugin[], signs: ((plugin: RunnerPlugin) => unknown)[]) {
  return signs.map((sign) => plugins.filter(sign)).find((found) => found.length === 1)?.[0];
}

const isConfiguredIn = (root: string, { name }: RunnerPlugin): boolean =>
  name in readManifest(root) ||
  fs
    .readdirSync(root)
    .some((entry) => new RegExp(`^${name}\\.(?:config|workspace)\\.`).test(entry));

const withConfigs = (plugins: RunnerPlugin[]): RunnerPlugin[] =>
  plugins.filter(({ signs }) => signs.configFile);

function declaredPlugin(root: string, plugins: RunnerPlugin[]): RunnerPlugin | undefined {
  const { dependencies, devDependencies } = readManifest(root);
  return bySigns(withConfigs(plugins), [
    (plugin) => isConfiguredIn(root, plugin),
    ({ name }) => devDependencies?.[name] ?? dependencies?.[name],
  ]);
}

function pluginWithoutScript(root: string, all: RunnerPlugin[]): RunnerPlugin {
  const [plugins, declared] = [withConfigs(all), declaredPlugin(root, all)];
  if (declared) return declared;
  const [first, second] = plugins.filter(({ name }) => locatePackage(name, root));
  if (first && !second) return first;
  throw new FlipmutError(
    first && second
      ? `This project has both ${first.title} and ${second.title}. Choose one with --runner ${first.name} or --runner ${second.name}.`
      : `Neither ${plugins.map(({ title }) => title).join(' nor ')} is installed in ${root}, and no "test" script there runs tests. Name the command that does with --test-command.`,
  );
}

/** The root's script, or else that of each package in a workspace with no runner's config at its root. */
function scriptOf(
  root: string,
  name: string,
  plugins: RunnerPlugin[],
  file: Manager,
): Script | undefined {
  const { scripts = {}, workspaces } = readManifest(root);
  const line = scripts[name];
  if (typeof line === 'string' && !PLACEHOLDER.test(line)) {
    const isAlone = !scripts[`pre${name}`] && !scripts[`post${name}`];
    return { program: { file, args: ['run', name] }, line: isAlone ? line : undefined };
  }
  const isWorkspace = workspaces ?? fs.existsSync(path.join(root, 'pnpm-workspace.yaml'));
  if (!isWorkspace || plugins.some((plugin) => isConfiguredIn(root, plugin))) return undefined;
  return { program: { file, args: [...IN_EACH_PACKAGE[file], name] }, isOfPackages: true };
}

function chosenAmong(suites: Suite[], wishes: Wishes, named: RunnerPlugin | undefined): Suite[] {
  const { config, isNarrowed, suites: names } = wishes;
  if (names) return suites.filter(({ name }) => names.includes(name));
  const kind = named ?? ((config || isNarrowed) && suites[0]?.plugin);
  const own = suites.filter(({ plugin }) => !kind || plugin === kind);
  if (!config) return own;
  // A given config stands for one suite, which is the root's unless the script names that config.
  const usesConfig = ({ args }: Suite): boolean => args.join(' ').includes(path.basename(config));
  const atRoot = own.filter(({ folder }) => folder === '.' || own.length === 1);
  return [...atRoot.filter(usesConfig), ...atRoot].slice(0, 1);
}

export async function choose(
  root: string,
  wishes: Wishes,
  plugins: RunnerPlugin[],
  manager = packageManagerOf(root),
): Promise<Choice> {
  const { config, testCommand, testScript = 'test' } = wishes;
  const alone = (plugin: RunnerPlugin): Choice => ({ suites: [suiteWithoutScript(plugin, root)] });
  const runner = testCommand ? 'command' : wishes.suites ? undefined : wishes.runner;
  const named =
    plugins.find(({ name }) => name === runner) ??
    bySigns(plugins, [({ signs }) => signs.configFile?.test(path.basename(config ?? ''))]);
  const script =
    testCommand || testScript === 'none' ? undefined : scriptOf(root, testScript, plugins, manager);
  if (!script) {
    if (runner === 'command' && !testCommand)
      throw new FlipmutError(`--runner command needs --test-command, or a "test" script.`);
    if (!testCommand && !['test', 'none'].includes(testScript))
      throw new FlipmutError(`${path.join(root, 'package.json')} has no script "${testScript}".`);
    return alone(named ?? pluginWithoutScript(root, plugins));
  }

  const wholeScript: RunnerPlugin = {
    name: 'command',
    title: 'a test command',
    signs: {},
    plainCommand({ filters, runnerArgs }, scratch) {
      const { file, args = [] } = script.program;
      const passed = [...(file === 'npm' ? ['--'] : []), ...filters, ...runnerArgs];
      return underPreload({ file, args: [...args, ...passed] }, plugins, scratch, {
        runsTests: true,
      });
    },
  };
  if (runner === 'command') return alone(wholeScript);
  const { suites, leftOut, failure, ...rest } = await learn(
    root,
    script,
    plugins,
    wishes.copyExclude,
  );
  // A lockfile may be of a manager that is not installed, or not in the version that it asks for.
  const npmMayDo = manager !== 'npm' && !script.isOfPackages && !plugAndPlayOptions(root)[0];
  if (failure !== undefined && suites.length === 0 && npmMayDo)
    return choose(root, wishes, plugins, 'npm');
  const [first, ...others] = chosenAmong(suites, wishes, named);
  const failed = `The "${testScript}" script fails even without its tests, so flipmut may have missed a suite or a build:\n${failure}`;
  if (first) {
    const notice =
      failure !== undefined
        ? failed
        : leftOut.length > 0
          ? `Of the "${testScript}" script, flipmut leaves out "${leftOut.join('", "')}". If verdicts depend on that, use --runner command.`
          : undefined;
    return { ...rest, suites: [first, ...others], isLearnt: true, notice };
  }
  // A script that fails by itself could judge no mutant, but the project's runner still can.
  const direct = named ?? (failure === undefined ? undefined : declaredPlugin(root, plugins));
  if (direct) return { ...alone(direct), notice: failure === undefined ? undefined : failed };
  if (config || (script.isOfPackages && failure === undefined))
    return alone(pluginWithoutScript(root, plugins));
  const why = failure === undefined ? 'starts no runner' : 'fails before it starts a runner';
  const notice = `The "${testScript}" script ${why} that flipmut knows, so each mutant gets a run of the script. To use Vitest or Jest without it, give --test-script none.`;
  return { ...alone(wholeScript), coverageArgs: rest.coverageArgs, notice };
}
