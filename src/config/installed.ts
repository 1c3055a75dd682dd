// Finds a package and its program, in node_modules or through Yarn's Plug'n'Play.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { findPackage, findUp, readManifest, type Manifest } from './project.ts';

const RESOLVER = '.pnp.cjs';
const PRINT_PACKAGE = `const folder = require('pnpapi').resolveToUnqualified(process.argv[1], process.cwd() + '/');
  JSON.stringify([folder, JSON.parse(fs.readFileSync(folder + '/package.json'))])`;

type Located = [folder: string, manifest: Manifest];
const located = new Map<string, Located>();

/** What Yarn adds to NODE_OPTIONS. Empty for a project that has node_modules instead. */
export function plugAndPlayOptions(root: string): string[] {
  const folder = findUp(root, RESOLVER);
  if (!folder) return [];
  const resolver = path.join(folder, RESOLVER);
  const loader = path.join(folder, '.pnp.loader.mjs');
  return [
    // Yarn takes this out again by a pattern, which would leave a needless quote behind.
    `--require ${/[\s\\]/.test(resolver) ? JSON.stringify(resolver) : resolver}`,
    ...(fs.existsSync(loader) ? [`--experimental-loader ${pathToFileURL(loader).href}`] : []),
  ];
}

export function locatePackage(name: string, from: string): Located | undefined {
  const holder = findUp(from, RESOLVER);
  if (!holder) {
    const folder = findPackage(name, from);
    return folder ? [folder, readManifest(folder)] : undefined;
  }
  const key = `${name} ${from}`;
  if (!located.has(key)) {
    // The package is in a zip archive, which only a process with Yarn's resolver can read.
    const args = ['--require', path.join(holder, RESOLVER), '--print', PRINT_PACKAGE, name];
    const { status, stdout } = spawnSync(process.execPath, args, { cwd: from, encoding: 'utf8' });
    if (status === 0) located.set(key, JSON.parse(stdout) as Located);
  }
  return located.get(key);
}

export interface InstalledProgram {
  folder: string;
  version: string;
  /** The file of the program that has its package's name. */
  program: string;
}

export function locateProgram(name: string, from: string): InstalledProgram | undefined {
  // `jest` is only a front for `jest-cli`, which may be there alone.
  const [folder, { version = '', bin } = {}] =
    locatePackage(name, from) ?? locatePackage(`${name}-cli`, from) ?? [];
  const file = (typeof bin === 'string' ? bin : bin?.[name]) ?? '';
  return folder ? { folder, version, program: path.join(folder, file) } : undefined;
}
