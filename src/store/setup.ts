// What every verdict depends on, whichever test gave it.
import fs from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { findUp, packageVersion } from '../config/project.ts';
import { isDependencyPath, relativeTo } from '../model/paths.ts';
import { isFile, relativeImportsOf } from '../analysis/import-scan.ts';
import type { Session } from '../config/session.ts';
import { digestOf } from '../analysis/digest.ts';

const LOCKFILES = [
  'package-lock.json',
  'npm-shrinkwrap.json',
  'pnpm-lock.yaml',
  'yarn.lock',
  'bun.lock',
  'bun.lockb',
  'node_modules/.package-lock.json',
];
const CONFIGS =
  '{package.json,{ts,js}config*.json,.{babelrc,swcrc,browserslistrc,postcssrc}*,{babel,jest,postcss,svelte,next}.config.*,.env,.env.*}';
/** Node or the system reads these where no test can be seen to. */
const AMBIENT_VARIABLES = ['TZ', 'LANG', 'LC_ALL', 'NODE_ENV', 'NODE_OPTIONS', 'BABEL_ENV'];
const NAMED_VARIABLE = /\benv(?:\??\.|\[['"])(\w+)/g;
const IGNORED = ['**/node_modules/**', '**/.git/**', '**/.flipmut/**'];

export const filesBelow = (cwd: string, pattern = '**'): string[] =>
  globSync(pattern, { cwd, dot: true, absolute: true, ignore: IGNORED, followSymbolicLinks: false })
    .map(path.normalize)
    .toSorted();

function configFilesOf({ root, setup, startsSlowly }: Session['runner']): Set<string> {
  const [lockfile] = LOCKFILES.flatMap((name) => {
    const folder = findUp(root, name);
    return folder ? [{ name, folder }] : [];
  }).toSorted((a, b) => b.folder.length - a.folder.length);
  const above = lockfile && lockfile.folder !== root ? filesBelow(lockfile.folder, CONFIGS) : [];
  // The type-aware compiler copies these values into modules that then never load them.
  const inlined = startsSlowly
    ? filesBelow(root, '**/*.{ts,tsx,mts,cts}').filter((file) =>
        /\bconst\s+enum\b/.test(fs.readFileSync(file, 'utf8')),
      )
    : [];
  return new Set([
    ...(lockfile ? [path.join(lockfile.folder, lockfile.name)] : []),
    ...above,
    ...filesBelow(root, `**/${CONFIGS}`),
    ...setup.files.map(path.normalize).filter((file) => !isDependencyPath(file)),
    ...inlined,
  ]);
}

export interface Setup {
  digest: string;
  /** Absolute. */
  files: Set<string>;
}

export function setupOf({ runner, settings, invocation, environment }: Session): Setup {
  const files = configFilesOf(runner);
  const variables = new Set(AMBIENT_VARIABLES);
  const contents: string[] = [];
  for (const file of files) {
    const text = isFile(file) ? fs.readFileSync(file, 'utf8') : '';
    contents.push(`${relativeTo(runner.root, file)} ${digestOf(text)}`);
    if (!/\.[cm]?[jt]s$/.test(file)) continue;
    for (const imported of relativeImportsOf(file, text)) files.add(imported);
    for (const [, name] of text.matchAll(NAMED_VARIABLE)) variables.add(name!);
  }
  const { timeout, isolate, flakyRuns } = settings;
  const facts = [
    packageVersion(),
    parseInt(process.versions.node),
    process.platform,
    runner.setup.facts,
    invocation.runnerArgs,
    { timeout, isolate, flakyRuns },
    contents.toSorted(),
    [...variables].toSorted().map((name) => [name, environment[name]]),
    // A runner puts these in place of packages without being asked.
    filesBelow(runner.root, '__mocks__/**').map((file) => relativeTo(runner.root, file)),
  ];
  return { digest: digestOf(JSON.stringify(facts)), files };
}
