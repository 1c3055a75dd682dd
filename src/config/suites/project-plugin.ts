// Presents a project's suites to the kernel as one plugin, for the project itself or for a copy of it.
import path from 'node:path';
import { isWithin } from '../../model/paths.ts';
import type {
  PlainCommand,
  PlainSelection,
  RunnerPlugin,
  RunnerRequest,
} from '../../model/plugin.ts';
import type { Runner } from '../../model/runner.ts';
import { coverageFromGlobs } from '../coverage-globs.ts';
import { plugAndPlayOptions } from '../installed.ts';
import { changesBetween, mergeVariables, setVariables } from '../process-tree.ts';
import { underPreload } from '../script/command.ts';
import { valuesOf } from './arguments.ts';
import type { Choice } from './choice.ts';
import { openComposite, ownProjectOf, type Descriptions } from './composite.ts';
import { openOrPlain } from './plain-runner.ts';
import { digestOfSuites, moverOf, requestOf } from './request.ts';
import type { Suite } from './suite.ts';

type ProjectPlugin = RunnerPlugin & Required<Pick<RunnerPlugin, 'open'>>;

/** Gives flipmut's process, and so the workers, the suite's variables until the runner is closed. */
async function openHere(suite: Suite, request: RunnerRequest): Promise<Runner> {
  const before = { ...process.env };
  const restore = (variables: NodeJS.ProcessEnv): void =>
    setVariables(changesBetween(process.env, variables));
  setVariables(suite.variables);
  const ofSuite = { ...process.env };
  const runner = await openOrPlain(suite.plugin, requestOf(suite, request));
  if (!runner.warm) restore(ofSuite);
  return { ...runner, close: () => runner.close().finally(() => restore(before)) };
}

function commandOf(
  suite: Suite,
  request: RunnerRequest,
  scratch: string,
  only?: PlainSelection,
): PlainCommand {
  const own = requestOf(suite, request);
  const command = suite.plugin.plainCommand(own, scratch, only);
  const given = suite.variables['NODE_OPTIONS'] ?? process.env['NODE_OPTIONS'] ?? '';
  const wanted = command.env['NODE_OPTIONS'] ?? '';
  const NODE_OPTIONS = [
    ...(given.includes('.pnp.') ? [] : plugAndPlayOptions(request.root)),
    wanted,
    wanted.endsWith(given) ? '' : given,
  ].join(' ');
  const env = mergeVariables(suite.variables, command.env, { NODE_OPTIONS: NODE_OPTIONS.trim() });
  return { ...command, env, cwd: own.root };
}

/** The suite that a selection means: the one of its project, or else the nearest above its first file. */
function suiteFor(
  suites: Suite[],
  root: string,
  { project, files }: PlainSelection,
): Suite | undefined {
  if (suites.length === 1) return suites[0];
  const holdsFile = ({ folder }: Suite): boolean =>
    isWithin(path.resolve(root, folder), path.resolve(root, files[0] ?? ''));
  return suites
    .filter((suite) => (project ? ownProjectOf(suite, project) !== undefined : holdsFile(suite)))
    .toSorted((a, b) =>
      project ? b.name.length - a.name.length : b.folder.length - a.folder.length,
    )[0];
}

export function pluginOfProject(
  userRoot: string,
  { suites, build, coverageArgs = [] }: Choice,
): ProjectPlugin {
  const [first] = suites;
  const hasSeveral = suites.length > 1;
  const movedTo = (root: string): Suite[] =>
    suites.map(({ plugin, ...data }) => ({ plugin, ...moverOf(userRoot, root)(data) }));
  const descriptions: Descriptions = { userRoot };
  const include = valuesOf(coverageArgs, ['-n', '--include']);
  const exclude = valuesOf(coverageArgs, ['-x', '--exclude']);

  const plugin: ProjectPlugin = {
    ...(suites.find((suite) => suite.plugin.open) ?? first).plugin,
    title: [...new Set(suites.map((suite) => suite.plugin.title))].join(' and '),
    forTestFile: (file) => suiteFor(suites, userRoot, { files: [file] })?.plugin,
    plainCommand(request, scratch, only) {
      const all = movedTo(request.root);
      const chosen = only && suiteFor(all, request.root, only);
      const commands = (chosen ? [chosen] : all).map((suite) => {
        const files = chosen ? only.files.map((file) => path.resolve(request.root, file)) : [];
        const project = hasSeveral ? ownProjectOf(suite, only?.project ?? '') : only?.project;
        // The user's filters may select nothing in some of the packages.
        const mayBeEmpty = hasSeveral && request.filters.length > 0 && suite.plugin.open;
        const runnerArgs = [...request.runnerArgs, ...(mayBeEmpty ? ['--passWithNoTests'] : [])];
        const selection = files.length > 0 ? { files, project: project || undefined } : undefined;
        return commandOf(suite, { ...request, runnerArgs }, scratch, selection);
      });
      const builds = (request.builds ?? []).map((folder): PlainCommand => {
        const program = { file: 'npm', args: ['run', 'build'] };
        const command = underPreload(program, [first.plugin], scratch, { runsTests: false });
        return { ...command, cwd: path.resolve(request.root, folder), isBuild: true };
      });
      const before = [...(build ? [build.commandIn(request.root, scratch)] : builds), ...commands];
      return { ...(before.pop() as PlainCommand), before };
    },
    async open(request) {
      const all = movedTo(request.root);
      const [only] = all;
      // flipmut's own process cannot take on another folder or other Node flags.
      const fitsHere = only && !hasSeveral && only.folder === '.' && only.nodeFlags.length === 0;
      const runner = await (fitsHere
        ? openHere(only, request)
        : openComposite(all, request, descriptions));
      const facts = [runner.setup.facts, digestOfSuites(suites, userRoot)];
      const coverage =
        include.length + exclude.length > 0
          ? coverageFromGlobs(
              'the coverage settings in the test script',
              request.root,
              include,
              exclude,
            )
          : runner.coverage;
      return { ...runner, plugin, build, coverage, setup: { ...runner.setup, facts } };
    },
  };
  return plugin;
}
