import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { findPackage, findUp, readManifest } from '../../../config/project.ts';
import { isWithin } from '../../../model/paths.ts';

/** Formats a piece of code. */
export type Formatter = (text: string) => Promise<string>;

interface Prettier {
  resolveConfigFile(file: string): Promise<string | null>;
  resolveConfig(file: string, options: object): Promise<object | null>;
  format(text: string, options: object): string | Promise<string>;
}

function biomeFor(root: string, file: string): Formatter | undefined {
  const isConfigured = ['biome.json', 'biome.jsonc'].some((name) => findUp(root, name));
  const folder = isConfigured && findPackage('@biomejs/biome', root);
  if (!folder) return undefined;
  return async (input) => {
    const args = [path.join(folder, 'bin/biome'), 'format', `--stdin-file-path=${file}`];
    const { status, stdout } = spawnSync(process.execPath, args, {
      cwd: root,
      input,
      encoding: 'utf8',
    });
    return status === 0 && stdout ? stdout : input;
  };
}

function dependsOnPrettier(folder: string): boolean {
  const { dependencies, devDependencies } = readManifest(folder);
  return 'prettier' in { ...dependencies, ...devDependencies };
}

async function prettierFor(root: string, file: string): Promise<Formatter | undefined> {
  if (!findPackage('prettier', root)) return undefined;
  const entry = createRequire(path.join(root, 'package.json')).resolve('prettier');
  const { default: prettier } = (await import(pathToFileURL(entry).href)) as { default: Prettier };
  // Another package may have brought it along, and an `.editorconfig` is not Prettier's alone.
  const configFile = await prettier.resolveConfigFile(file);
  const top = findUp(root, '.git') ?? root;
  const isConfigured = configFile !== null && isWithin(top, configFile);
  if (!isConfigured && ![root, top].some(dependsOnPrettier)) return undefined;
  const config = await prettier.resolveConfig(file, { editorconfig: true });
  return async (text) => prettier.format(text, { ...config, filepath: file });
}

/** Formats a piece of a file as the project's Biome or Prettier would. Without them it is kept. */
export async function formatterFor(root: string, name: string): Promise<Formatter> {
  const file = path.join(fs.realpathSync.native(root), name);
  const format = biomeFor(root, file) ?? (await prettierFor(root, file).catch(() => undefined));
  // A formatter that fails, as on a missing plugin, must not cost the test.
  return async (text) => ((await format?.(text).catch(() => undefined)) ?? text).trimEnd();
}
