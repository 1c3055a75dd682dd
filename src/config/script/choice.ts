// Decides how a project's tests are run: by which plugin, and with what from its test script.
import fs from 'node:fs';
import path from 'node:path';
import { FlipmutError } from '../../model/errors.ts';
import { relativeTo } from '../../model/paths.ts';
import type { RunnerName, RunnerPlugin, TestScript } from '../../model/plugin.ts';
import type { LaterSuite } from '../../model/result.ts';
import { locatePackage } from '../installed.ts';
import { readManifest } from '../project.ts';
import { unquoted } from '../shell-words.ts';
import { useOfBuild } from './build-use.ts';
import { commandOf, isCheck, isInCheckScript, isTestProgram, textOf } from './programs.ts';
import { stepsOfScript, type Step } from './steps.ts';

export interface Wishes {
  runner?: RunnerName;
  config?: string;
  testCommand?: string;
  testScript?: string;
  /** Filters or flags are given, which suit only one of the script's suites. */
  isNarrowed?: boolean;
}

export interface Choice {
  plugin: RunnerPlugin;
  /** The whole command, for the plugin that runs any. */
  testCommand?: string;
  script?: TestScript;
  laterSuites?: LaterSuite[];
  /** What was made of the script, where the user could not guess it. */
  notice?: string;
}

export const pluginOfStep = (step: Step, plugins: RunnerPlugin[]): RunnerPlugin | undefined =>
  isCheck(step) ? undefined : plugins.find(({ signs }) => signs.script?.test(textOf(step)));

export const scriptOf = (step: Step, root: string): TestScript => ({
  program: step.program,
  args: step.args,
  nodeFlags: step.nodeFlags,
  variables: step.variables,
  envFiles: step.envFiles.map((file) => relativeTo(root, file)),
  cwd: step.cwd === root ? undefined : relativeTo(root, step.cwd),
});

/** The plugin with the strongest sign that no other plugin has. */
function bySigns(plugins: RunnerPlugin[], signs: ((plugin: RunnerPlugin) => unknown)[]) {
  return signs.map((sign) => plugins.filter(sign)).find((found) => found.length === 1)?.[0];
}

function declaredPlugin(root: string, plugins: RunnerPlugin[]): RunnerPlugin | undefined {
  const manifest = readManifest(root);
  const entries = fs.readdirSync(root);
  return bySigns(plugins, [
    ({ name }) => entries.some((entry) => entry.startsWith(`${name}.config.`)) || name in manifest,
    ({ name }) => manifest.devDependencies?.[name] ?? manifest.dependencies?.[name],
  ]);
}

function installedPlugin(root: string, plugins: RunnerPlugin[]): RunnerPlugin {
  const [first, second] = plugins.filter(({ name }) => locatePackage(name, root));
  if (first && !second) return first;
  throw new FlipmutError(
    first && second
      ? `This project has both ${first.title} and ${second.title}. Choose one with --runner ${first.name} or --runner ${second.name}.`
      : `Neither ${plugins.map(({ title }) => title).join(' nor ')} is installed in ${root}, and no "test" script there runs tests. Name the command that does with --test-command.`,
  );
}

export function choose(root: string, wishes: Wishes, plugins: RunnerPlugin[]): Choice {
  const { runner, config, testCommand, isNarrowed, testScript = 'test' } = wishes;
  const shell = plugins.find(({ name }) => name === 'command')!;
  if (testCommand) return { plugin: shell, testCommand };
  const all = testScript === 'none' ? [] : stepsOfScript(testScript, root);
  if (!all && wishes.testScript)
    throw new FlipmutError(`${path.join(root, 'package.json')} has no script "${testScript}".`);
  const pluginOf = (step: Step): RunnerPlugin | undefined => pluginOfStep(step, plugins);
  const runsTests = (step: Step): boolean => Boolean(pluginOf(step)) || isTestProgram(step);
  const steps = (all ?? []).filter(
    (step) => !isCheck(step) && !isInCheckScript(step, runsTests(step)),
  );
  const tests = steps.filter(runsTests);
  const whole = (why: string): Choice => {
    // What follows the last suite matters only if it may be a test too.
    const last = steps.findLastIndex(
      (step) => runsTests(step) || /^(?:node|tsx|ts-node|(?:ba)?sh)$/.test(step.program),
    );
    const needed = tests.length > 0 ? steps.slice(0, last + 1) : steps;
    const line = commandOf(needed, root);
    return {
      plugin: shell,
      testCommand: line,
      notice: `Each mutant gets a run of "${line}"${why}`,
    };
  };
  const readablePluginOf = (step: Step): RunnerPlugin | undefined =>
    fs.existsSync(step.cwd) && !step.args.some((word) => /\$\(|`/.test(word))
      ? pluginOf(step)
      : undefined;
  const suiteOf = (step: Step): LaterSuite => {
    const [title, plugin] = [textOf(step), readablePluginOf(step)];
    return plugin
      ? { title, runner: plugin.name, script: scriptOf(step, root) }
      : { title, runner: shell.name, testCommand: commandOf([step], root), script: null };
  };
  const single = (plugin: RunnerPlugin, step: Step | undefined, later: Step[] = []): Choice => {
    const kept = [step, ...later];
    const others = step ? steps.filter((other) => !kept.includes(other)).map(textOf) : [];
    const notice =
      others.length > 0
        ? `Of the "${testScript}" script, flipmut leaves out "${others.join('", "')}". If verdicts depend on that, use --runner command.`
        : undefined;
    const laterSuites = later.length > 0 ? later.map(suiteOf) : undefined;
    return { plugin, script: step && scriptOf(step, root), laterSuites, notice };
  };

  const named =
    plugins.find(({ name }) => name === runner) ??
    bySigns(plugins, [({ signs }) => signs.configFile?.test(path.basename(config ?? ''))]);
  if (named === shell) {
    if (steps.length > 0) return whole('.');
    throw new FlipmutError(`--runner command needs --test-command, or a "test" script.`);
  }
  if (named) {
    const own = tests.filter((step) => pluginOf(step) === named);
    const hasConfig = (step: Step): boolean => textOf(step).includes(path.basename(config ?? ''));
    return single(named, own.find(hasConfig) ?? own[0]);
  }

  const [step] = tests;
  if (!step) {
    const packaged = plugins.filter(({ signs }) => signs.configFile);
    const declared = declaredPlugin(root, packaged);
    if (!declared && steps.length > 0) return whole('.');
    // A program that flipmut cannot read, such as a task runner, passes its variables on.
    const last = steps.at(-1);
    const script = last && { ...scriptOf(last, root), args: [], cwd: undefined };
    return { plugin: declared ?? installedPlugin(root, packaged), script };
  }
  const plugin = readablePluginOf(step);
  if (!plugin) return whole('.');
  // A suite that follows a build tests that build, which the first suite's sources make.
  const following = steps.slice(steps.indexOf(step) + 1);
  const end = following.findIndex((each) => !runsTests(each));
  const later = config || isNarrowed ? [] : following.slice(0, end < 0 ? undefined : end);
  const user =
    steps[0] !== step &&
    [step, ...later].map(({ cwd, args }) => useOfBuild(cwd, args.map(unquoted))).find(Boolean);
  return user ? whole(`, since the tests use the build (${user}).`) : single(plugin, step, later);
}
