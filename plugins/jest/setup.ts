import type { Runner } from '../../src/model/runner.ts';
import { setupInputs } from '../../src/store/setup-inputs.ts';
import type { JestProject } from './project.ts';

/** These differ between machines or runs, and change no test. */
const INCIDENTAL = new Set(['id', 'cacheDirectory', 'seed', 'cache']);

/** The resolved configs stand for whatever files and variables they were computed from. */
export function setupOf(
  { globalConfig, contexts, isSetUp }: JestProject,
  root: string,
  version: string,
): Runner['setup'] {
  const configs = contexts.map(({ config }) => config);
  const { testNamePattern, testTimeout } = globalConfig;
  const portable = (key: string, value: unknown): unknown => {
    if (INCIDENTAL.has(key)) return undefined;
    return typeof value === 'string'
      ? value.replace(/^.*[\\/]node_modules[\\/]/, '').replaceAll(root, '')
      : value;
  };
  // A Jest that was already running did its global set-up before anything could watch.
  const isUnobserved = isSetUp && [globalConfig, ...configs].some(({ globalSetup }) => globalSetup);
  return {
    files: [],
    inputs: () => (isUnobserved ? ['unknown:files'] : setupInputs()),
    facts: JSON.stringify([version, configs, testNamePattern, testTimeout], portable),
  };
}
