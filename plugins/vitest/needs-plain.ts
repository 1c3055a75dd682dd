import type { Specification } from './host-types.ts';

/** Why a forked worker with Vite's module runner would not run the file as the project does. */
export function reasonForPlainRuns({
  pool,
  project: { config },
}: Specification): string | undefined {
  if (pool === 'browser') return 'it runs in a browser';
  if (config.experimental?.viteModuleRunner === false)
    return `"viteModuleRunner: false" leaves its modules to Node`;
  // In a vm pool `instanceof` and the built-ins behave otherwise.
  if (pool !== 'forks' && pool !== 'threads')
    return `it runs in the pool "${pool}", not in "forks" or "threads"`;
  return undefined;
}
