import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { FlipmutError, messageOf } from '../model/errors.ts';
import { checkOptions, type CheckedOptions } from './options.ts';

const NAMES = ['ts', 'js', 'mjs', 'json'].map((extension) => `flipmut.config.${extension}`);

export const readJson = (file: string): unknown =>
  JSON.parse(fs.readFileSync(file, 'utf8').replace(/^\uFEFF/, ''));

async function load(file: string): Promise<unknown> {
  if (file.endsWith('.json')) return readJson(file);
  // Node 20 cannot import TypeScript by itself.
  if (file.endsWith('.ts')) {
    const { createJiti } = await import('jiti');
    return createJiti(file, { fsCache: false, moduleCache: false }).import(file, { default: true });
  }
  const url = `${pathToFileURL(file).href}?${fs.statSync(file).mtimeMs}`;
  const { default: options } = (await import(url)) as { default?: unknown };
  if (options === undefined) throw new Error('it has no default export');
  return options;
}

export async function readConfigFile(root: string): Promise<CheckedOptions> {
  const [name, other] = NAMES.filter((candidate) => fs.existsSync(path.join(root, candidate)));
  if (!name) return {};
  if (other) throw new FlipmutError(`Both ${name} and ${other} exist. Keep one of them.`);
  const options = await load(path.join(root, name)).catch((error: unknown) => {
    throw new FlipmutError(`${name} could not be loaded: ${messageOf(error)}`);
  });
  return checkOptions(options, name);
}
