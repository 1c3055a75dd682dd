import fs from 'node:fs';
import path from 'node:path';
import { readText } from '../analysis/files.ts';

/** By the nearest lockfile. `yarn` is Yarn 2 or later: Yarn 1 installs as npm does. */
export function packageManagerOf(folder: string): 'npm' | 'pnpm' | 'yarn' {
  const has = (name: string): boolean => fs.existsSync(path.join(folder, name));
  if (has('pnpm-lock.yaml')) return 'pnpm';
  if (has('yarn.lock'))
    return /^__metadata:/m.test(readText(path.join(folder, 'yarn.lock'))) ? 'yarn' : 'npm';
  const parent = path.dirname(folder);
  return has('package-lock.json') || parent === folder ? 'npm' : packageManagerOf(parent);
}

/** How the project's package manager starts an installed program. */
export function runCommandOf(root: string): string {
  const manager = packageManagerOf(root);
  return manager === 'npm' ? 'npx' : manager;
}
