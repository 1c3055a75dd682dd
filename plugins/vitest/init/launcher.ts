import fs from 'node:fs';
import path from 'node:path';
import { findUp } from '../../../src/config/project.ts';
import { launch } from './launcher-script.ts';

const MARK = 'Installed by flipmut';
/** On Windows a package manager writes all three, and each calls Vitest directly. */
const SHIMS = ['vitest', 'vitest.cmd', 'vitest.ps1'];

const exists = (file: string): boolean =>
  fs.lstatSync(file, { throwIfNoEntry: false }) !== undefined;
const backupOf = (shim: string): string =>
  path.join(path.dirname(shim), `.${path.basename(shim)}.original`);
const textOf = (file: string): string => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '');

function binFolderOf(root: string): string | undefined {
  const holder = findUp(root, 'node_modules/.bin/vitest');
  return holder && path.join(holder, 'node_modules', '.bin');
}

/** pnpm's shims set NODE_PATH. On Windows only the `.cmd` one has it in a form that Node reads. */
function nodePathOf(launcher: string): string {
  const shim = backupOf(process.platform === 'win32' ? `${launcher}.cmd` : launcher);
  return /(?:export NODE_PATH="|SET "NODE_PATH=)([^"$%]*)"/.exec(textOf(shim))?.[1] ?? '';
}

/** Returns whether any file changed. */
export function installLauncher(root: string): boolean {
  const bin = binFolderOf(root);
  if (!bin) return false;
  const launcher = path.join(bin, 'vitest');
  const before = textOf(launcher);
  if (!before.includes(MARK)) {
    // Moved, not overwritten: npm's shim is a link to Vitest's own file.
    for (const shim of SHIMS.map((name) => path.join(bin, name)).filter(exists))
      fs.renameSync(shim, backupOf(shim));
  }
  const nodePath = nodePathOf(launcher);
  const script = [
    '#!/usr/bin/env node',
    `// ${MARK}: "vitest --mutate" goes to flipmut, and every other call goes to Vitest untouched.`,
    `(${launch.toString()})(__dirname, ${JSON.stringify(path.relative(bin, root))}, ${JSON.stringify(nodePath)});\n`,
  ].join('\n');
  if (script === before) return false;
  fs.writeFileSync(launcher, script, { mode: 0o755 });
  if (process.platform === 'win32')
    fs.writeFileSync(`${launcher}.cmd`, '@node "%~dp0vitest" %*\r\n');
  return true;
}

/** Returns whether any file changed. */
export function removeLauncher(root: string): boolean {
  const bin = binFolderOf(root);
  if (!bin || !textOf(path.join(bin, 'vitest')).includes(MARK)) return false;
  const shims = SHIMS.map((name) => path.join(bin, name)).filter((shim) => exists(backupOf(shim)));
  for (const shim of shims) fs.renameSync(backupOf(shim), shim);
  return shims.length > 0;
}
