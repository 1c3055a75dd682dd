// Where flipmut departs from the project's config, in warm and plain runs alike.

interface Config {
  typecheck?: { include?: string[] };
  snapshotOptions?: { updateSnapshot?: string };
}

/** Any version of Vitest's main object, so every part may be missing. */
export interface Configured {
  config: Config;
  projects?: { config: Config }[];
  _fsCache?: { getMemoryCachePath?(): unknown };
}

export function applyRules(vitest: Configured): void {
  for (const { config } of [vitest, ...(vitest.projects ?? [])]) {
    // Type tests run no code, so they decide no mutant.
    if (config.typecheck) config.typecheck.include = [];
    // A snapshot that is rewritten would notice nothing.
    if (config.snapshotOptions?.updateSnapshot === 'all')
      config.snapshotOptions.updateSnapshot = 'new';
  }
  // No flag turns off the module cache that one project of several asks for. Null means "skip".
  if (vitest._fsCache) vitest._fsCache.getMemoryCachePath = () => null;
}
