// Learns a project's suites from its test script.
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { isFile, readText } from '../../analysis/files.ts';
import { memoized } from '../../model/memoized.ts';
import { isWithin, relativeTo } from '../../model/paths.ts';
import type { RunnerPlugin } from '../../model/plugin.ts';
import type { Build } from '../../model/runner.ts';
import { isInOutputFolder, manifestOrNothing, packageOf } from '../packaging.ts';
import type { Program } from '../process-tree.ts';
import { findUp, readManifest, requestPackagesInCopies } from '../project.ts';
import { suiteWithoutScript, type Suite } from '../suites/suite.ts';
import { underPreload } from './command.ts';
import type { Note } from './notes.ts';
import { probe } from './probe.ts';

/** A runner with words that no shell changes. */
const LITERAL = /^(?:vitest|jest|mocha)(?: +[\w=:,./@-]+)*$/;
/** A runner behind nothing but variables and Node flags. Such a script writes no file, so it needs no copy. */
const ONLY_STARTS_RUNNER =
  /^(?:(?:\w+=\S+|cross-env|node(?: --\S+)*|(?:dotenv|env-cmd)(?: -\S*(?: \S*env\S*)?)*) )*(?:\S*node_modules\S*\/)?(?:vitest|jest|mocha)(?:\.m?js)?(?: [^&|;<>`(]*)?$/;

export interface Script {
  program: Program;
  /** The script's line, where nothing else runs before or after it. */
  line?: string;
  /** The root has no such script, so each package's is run. */
  isOfPackages?: boolean;
}

export interface Learnt {
  suites: Suite[];
  build?: Build;
  /** The arguments of c8 or nyc, where one of them wraps a runner. */
  coverageArgs?: string[];
  /** The programs that flipmut does not run. */
  leftOut: string[];
  /** The end of the output, if the script has failed even without its tests. */
  failure?: string;
}

function suitesOf(notes: Note[], root: string, plugins: RunnerPlugin[]): Suite[] {
  const runners = notes.filter(({ kind }) => kind === 'runner');
  // A program of the project's that no runner follows prepares none, so it is taken for a test.
  const isTest = ({ kind, at, cwd }: Note): boolean =>
    kind === 'own program' && !runners.some((it) => it.at >= at && isWithin(cwd, it.cwd));
  const suites = new Map<string, Suite>();
  for (const note of runners.length > 0 ? [...runners, ...notes.filter(isTest)] : []) {
    const { runner = 'command', main, cwd, args, execArgv, env, by } = note;
    const plugin = plugins.find(({ name }) => name === runner);
    const folder = relativeTo(root, cwd) || '.';
    // Node's test runner shows itself as one process for each test file.
    const key = JSON.stringify(runner === 'node' ? [cwd, by] : [cwd, main, args, execArgv]);
    if (!plugin) continue;
    const suite = suites.get(key) ?? {
      name: folder,
      plugin,
      folder,
      program: main,
      args: runner === 'node' ? [] : args,
      nodeFlags: execArgv.filter((flag) => !/^--(?:inspect|watch)/.test(flag)),
      variables: env,
    };
    if (runner === 'node') suite.args = [...suite.args, relativeTo(cwd, main)].toSorted();
    suites.set(key, suite);
  }
  // Packages start in any order, and the suites of one package in the script's.
  const sorted = [...suites.values()].toSorted((a, b) => a.folder.localeCompare(b.folder, 'en'));
  return sorted.map((suite) => {
    const place = sorted.filter(({ folder }) => folder === suite.folder).indexOf(suite);
    return place === 0 ? suite : { ...suite, name: `${suite.folder} #${place + 1}` };
  });
}

export async function learn(
  root: string,
  { program, line = '' }: Script,
  plugins: RunnerPlugin[],
  copyExclude: string[] = [],
): Promise<Learnt> {
  const [first, ...args] = line.trim().split(/ +/);
  const literal = LITERAL.test(line.trim()) && plugins.find(({ name }) => name === first);
  const npmrc = path.join(findUp(root, '.npmrc') ?? root, '.npmrc');
  if (literal && !(isFile(npmrc) && readText(npmrc).includes('node-options'))) {
    const { name = '', version = '' } = readManifest(root);
    const suite = suiteWithoutScript(literal, root);
    Object.assign(suite.variables, { npm_package_name: name, npm_package_version: version });
    return { suites: [{ ...suite, args }], leftOut: [] };
  }
  const excluded = ONLY_STARTS_RUNNER.test(line) ? undefined : copyExclude;
  const { notes, failure, written, stale } = await probe(root, program, plugins, excluded);
  // A test that starts a runner on a fixture fails when that runner is stopped.
  const isMisled = failure !== undefined && notes.some(({ isNested }) => isNested);
  const ofKind = (wanted: Note['kind']): Note[] => notes.filter(({ kind }) => kind === wanted);
  const [isOfEarlierBuild, isWritten] = [isInOutputFolder(root), new Set(written)];
  // Generators write among the sources or in a hidden folder, and what they write holds no source.
  // An incremental build skips the files that are up to date.
  const isOutput = memoized((file) =>
    isWritten.has(file)
      ? !/(?:^|\/)(?:src\/|\.[^./])/.test(relativeTo(root, file))
      : isOfEarlierBuild(file),
  );
  const needed = ofKind('runner').flatMap(({ cwd }) => {
    const { dependencies, devDependencies } = manifestOrNothing(cwd);
    return Object.keys({ ...dependencies, ...devDependencies });
  });
  const isOfDependency = (file: string): boolean =>
    needed.includes(manifestOrNothing(packageOf(file, root)).name ?? '');
  const generates = ofKind('generator').length > 0;
  if (generates) requestPackagesInCopies(root);
  const outputs = (): string[] => {
    const all = globSync('**', { cwd: root, absolute: true, ignore: ['**/node_modules/**'] });
    return [...new Set([...written, ...all.map(path.normalize).filter(isOutput)])];
  };
  const build: Build = {
    // Tests of a package's own build step down by themselves, so no copy is worth making for them.
    isStale: generates || stale.some((file) => !isOutput(file) || isOfDependency(file)),
    isOutput,
    commandIn: (cwd, scratch) => ({
      ...underPreload(program, plugins, scratch, { runsTests: false }),
      cwd,
      outputs: generates ? undefined : outputs,
      isBuild: true,
    }),
  };
  const builds = generates || written.length + ofKind('compiler').length > 0;
  return {
    suites: isMisled ? [] : suitesOf(notes, root, plugins),
    // A script that fails by itself would fail for every mutant.
    build: builds && failure === undefined ? build : undefined,
    coverageArgs: ofKind('coverage').find(({ cwd }) => cwd === root)?.args,
    // Further arguments may hold a key.
    leftOut: ofKind('left out').map(({ main, args: [word = ''] }) =>
      `${path.parse(main).name} ${word}`.trim(),
    ),
    failure: isMisled ? undefined : failure,
  };
}
