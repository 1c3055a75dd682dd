// What every verdict depends on and no run can be seen to read, since Node or native code does.
import fs from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { findUp, packageVersion } from '../config/project.ts';
import { isDependencyPath, relativeTo } from '../model/paths.ts';
import { readLooseJson } from '../config/json-text.ts';
import type { Session } from '../config/session.ts';
import { digestOf } from '../analysis/digest.ts';
import { isFile } from '../analysis/files.ts';

const LOCKFILES = [
  'package-lock.json',
  'npm-shrinkwrap.json',
  'pnpm-lock.yaml',
  'yarn.lock',
  'bun.lock',
  'bun.lockb',
  'node_modules/.package-lock.json',
];
/** Native resolvers and compilers read these, Vite only probes for some, and a preload may read `.env`. */
const CONFIGS =
  '{package.json,{ts,js}config*.json,.{swcrc,browserslistrc,postcssrc}*,postcss.config.*,.env,.env.*}';
const AMBIENT_VARIABLES = ['TZ', 'LANG', 'LC_ALL', 'NODE_ENV', 'NODE_OPTIONS', 'FORCE_COLOR'];
const IGNORED = ['**/node_modules/**', '**/.git/**', '**/.flipmut/**'];

export const filesBelow = (cwd: string, pattern = '**', onlyFiles = true): string[] =>
  globSync(pattern, {
    cwd,
    onlyFiles,
    dot: true,
    absolute: true,
    ignore: IGNORED,
    followSymbolicLinks: false,
  })
    .map((file) => path.resolve(file))
    .toSorted();

/** The files of the project that a TypeScript config extends. */
function basesOf(file: string): string[] {
  if (!/(?<!package|lock|shrinkwrap)\.json$/.test(file)) return [];
  try {
    const { extends: bases = [] } = readLooseJson(file) as { extends?: string | string[] };
    return [bases]
      .flat()
      .filter((base) => base.startsWith('.'))
      .map((base) => path.resolve(path.dirname(file), base.replace(/(?:\.json)?$/, '.json')));
  } catch {
    return []; // The compiler will say what is wrong with the file.
  }
}

function configFilesOf({ root, setup }: Session['runner']): Set<string> {
  const [lockfile] = LOCKFILES.flatMap((name) => {
    const folder = findUp(root, name);
    return folder ? [{ name, folder }] : [];
  }).toSorted((a, b) => b.folder.length - a.folder.length);
  const above = lockfile && lockfile.folder !== root ? filesBelow(lockfile.folder, CONFIGS) : [];
  return new Set([
    ...(lockfile ? [path.join(lockfile.folder, lockfile.name)] : []),
    ...above,
    ...filesBelow(root, `**/${CONFIGS}`),
    ...setup
      .files()
      .map(path.normalize)
      .filter((file) => !isDependencyPath(file)),
  ]);
}

export interface Setup {
  /** The state of each part, by a name for users, and one hash of them all. */
  states: Map<string, string>;
  digest: string;
  /** The absolute paths of the files among the parts. */
  files: Set<string>;
}

export function setupOf(session: Session): Setup {
  const { runner, settings, invocation, environment } = session;
  const { timeout, isolate, flakyRuns } = settings;
  const facts: Record<string, unknown> = {
    "flipmut's version": packageVersion(),
    "Node's version or the platform": [parseInt(process.versions.node), process.platform],
    "the runner's version, config or arguments": [
      runner.setup.facts,
      invocation.runnerArgs,
      invocation.testCommand,
    ],
    'the option timeout, isolate or flakyRuns': [timeout, isolate, flakyRuns],
    // A runner puts these in place of packages without being asked.
    'the list of files in __mocks__': filesBelow(runner.root, '__mocks__/**').map((file) =>
      relativeTo(runner.root, file),
    ),
  };
  for (const name of AMBIENT_VARIABLES) facts[`the variable ${name}`] = [environment[name]];
  const files = configFilesOf(runner);
  for (const file of files) {
    facts[relativeTo(runner.root, file)] = isFile(file) && digestOf(fs.readFileSync(file));
    for (const base of basesOf(file)) files.add(base);
  }
  const states = Object.entries(facts).map(
    ([name, fact]) => [name, JSON.stringify(fact) ?? ''] as const,
  );
  return { states: new Map(states), digest: digestOf(states.toSorted().join('\n')), files };
}
