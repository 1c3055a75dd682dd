import Module from 'node:module';
import { intercept } from './patch.ts';

/** Hands over the prototype of ts-jest's config once, also when a preset or wrapper loads it. */
export function onTsJestLoad(adjust: (configSet: object) => void): void {
  const adjusted = new WeakSet<object>();
  intercept(Module, '_load', (load, args) => {
    const loaded = load(...args) as { ConfigSet?: { prototype: object } } | undefined;
    const configSet = String(args[0]).endsWith('/config-set') && loaded?.ConfigSet?.prototype;
    if (configSet && !adjusted.has(configSet)) {
      adjusted.add(configSet);
      adjust(configSet);
    }
    return loaded;
  });
}

/** A mutant need not type-check. */
export function ignoreTypeErrors(): void {
  onTsJestLoad((configSet) => Object.assign(configSet, { shouldReportDiagnostics: () => false }));
}
