import Module from 'node:module';
import { intercept } from './patch.ts';

/**
 * A mutant need not type-check. This turns off ts-jest's diagnostics wherever it gets loaded, which
 * also covers the presets and custom transformers that wrap it.
 */
export function ignoreTypeErrors(): void {
  intercept(Module, '_load', (load, args) => {
    const loaded = load(...args) as { ConfigSet?: { prototype: object } } | undefined;
    if (String(args[0]).endsWith('/config-set') && loaded?.ConfigSet) {
      Object.assign(loaded.ConfigSet.prototype, { shouldReportDiagnostics: () => false });
    }
    return loaded;
  });
}
