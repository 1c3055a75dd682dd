import fs from 'node:fs';
import type { Runner } from '../../src/model/runner.ts';
import { setupInputs } from '../../src/store/setup-inputs.ts';
import { filesBelow } from '../../src/store/setup.ts';
import type { JestProject } from './load.ts';

/** Config keys that differ between machines or runs, and change no test. */
const INCIDENTAL = new Set(['id', 'cacheDirectory', 'seed', 'cache']);

export const isTypeAware = (transformer: string): boolean =>
  /[\\/](?:ts-jest|jest-preset-angular)[\\/]/.test(transformer);

export const usesTypeScriptCompiler = ({ contexts }: JestProject): boolean =>
  contexts.some(({ config }) => config.transform.some(([, file]) => isTypeAware(file)));

/** The compiler copies a `const enum`'s values into modules, which then never load its file. */
const constEnumFiles = (root: string): string[] =>
  filesBelow(root, '**/*.{ts,tsx,mts,cts}').filter((file) =>
    /\bconst\s+enum\b/.test(fs.readFileSync(file, 'utf8')),
  );

/** The resolved configs stand for whatever files and variables they were computed from. */
export function setupOf(project: JestProject, root: string, version: string): Runner['setup'] {
  const { globalConfig, contexts } = project;
  const configs = contexts.map(({ config }) => config);
  const { testNamePattern, testTimeout } = globalConfig;
  const portable = (key: string, value: unknown): unknown => {
    if (INCIDENTAL.has(key)) return undefined;
    return typeof value === 'string'
      ? value.replace(/^.*[\\/]node_modules[\\/]/, '').replaceAll(root, '')
      : value;
  };
  return {
    files: () => (usesTypeScriptCompiler(project) ? constEnumFiles(root) : []),
    inputs: setupInputs,
    facts: JSON.stringify([version, configs, testNamePattern, testTimeout], portable),
  };
}
