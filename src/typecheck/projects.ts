// Which `tsconfig.json` a file is checked with.
import path from 'node:path';
import { isFile } from '../analysis/files.ts';
import { readLooseJson } from '../config/json-text.ts';
import { findUp } from '../config/project.ts';

const NAME = 'tsconfig.json';

export function nearestConfig(file: string): string | undefined {
  const folder = findUp(path.dirname(file), NAME);
  return folder && path.join(folder, NAME);
}

function referencesOf(config: string): string[] {
  try {
    const { references = [] } = readLooseJson(config) as { references?: { path: string }[] };
    return references
      .map((reference) => path.resolve(path.dirname(config), reference.path))
      .map((target) => (isFile(target) ? target : path.join(target, NAME)))
      .filter(isFile);
  } catch {
    return []; // The compiler says what is wrong with the config.
  }
}

/** A config and all that it refers to, since Vite's, for example, lists no files of its own. */
export function withReferences(config: string): string[] {
  const configs = new Set([config]);
  for (const each of configs) for (const reference of referencesOf(each)) configs.add(reference);
  return [...configs];
}
