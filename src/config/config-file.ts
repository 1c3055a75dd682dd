import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { readText } from '../analysis/files.ts';
import { FlipmutError, messageOf } from '../model/errors.ts';
import { checkOptions, type CheckedOptions } from './options.ts';

export const CONFIG_NAMES = ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs', 'json', 'jsonc'].map(
  (extension) => `flipmut.config.${extension}`,
);
/** The sign of a Windows path with single backslashes: `"src\new"` holds a line break. */
// oxlint-disable-next-line no-control-regex
const CONTROL_CHARACTER = /[\0-\x1f]/;

export const readJson = (file: string): unknown => JSON.parse(readText(file));

async function load(file: string): Promise<unknown> {
  if (/\.jsonc?$/.test(file)) return (await import('./json-text.ts')).readLooseJson(file);
  // Node 20 cannot import TypeScript by itself.
  if (/\.[cm]?ts$/.test(file)) {
    const { createJiti } = await import('jiti');
    return createJiti(file, { fsCache: false, moduleCache: false }).import(file, { default: true });
  }
  const url = `${pathToFileURL(file).href}?${fs.statSync(file).mtimeMs}`;
  const { default: options } = (await import(url)) as { default?: unknown };
  if (options === undefined) throw new Error('it has no default export');
  return options;
}

/** The value of a JSON file, or the default export of a script. */
export const loadConfig = (file: string): Promise<unknown> =>
  load(file).catch((error: unknown) => {
    throw new FlipmutError(`${path.basename(file)} could not be loaded: ${messageOf(error)}`);
  });

export function configFileIn(root: string): string | undefined {
  const [name, other] = CONFIG_NAMES.filter((candidate) =>
    fs.existsSync(path.join(root, candidate)),
  );
  if (other) throw new FlipmutError(`Both ${name} and ${other} exist. Keep one of them.`);
  return name;
}

export async function readConfigFile(
  root: string,
  name = configFileIn(root),
): Promise<CheckedOptions> {
  if (!name) return {};
  const options = checkOptions(await loadConfig(path.join(root, name)), name);
  const damaged = [options.mutate, options.config, options.out]
    .flat()
    .find((value) => value && CONTROL_CHARACTER.test(value));
  if (damaged) {
    throw new FlipmutError(
      `In ${name}, the backslash in ${JSON.stringify(damaged)} is read as an escape. Write paths with "/", or double each backslash.`,
    );
  }
  // The file is shared between Windows and the systems on which a backslash is part of a name.
  for (const key of ['config', 'out'] as const)
    if (options[key]) options[key] = options[key].replaceAll('\\', '/');
  return options;
}
