import Module from 'node:module';
import { intercept } from '../../src/worker/patch.ts';

/** Large type libraries that only checking needs: none has a `const enum` to copy into the output. */
const ONLY_FOR_CHECKING =
  /^(?:jest|node|jsdom|istanbul-.*|babel__.*|yargs.*|lib\.(?:dom|webworker).*)$/;

interface CompilerOptions {
  types?: string[];
  lib?: string[];
  emitDecoratorMetadata?: boolean;
}
interface TypeScript {
  sys: unknown;
  getAutomaticTypeDirectiveNames(options: CompilerOptions, host: unknown): string[];
  getDefaultLibFileName(options: CompilerOptions): string;
}

/** Hands over the prototype of ts-jest's config once, also when a preset or wrapper loads it. */
function onTsJestLoad(adjust: (configSet: object) => void): void {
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

/** ts-jest spends most of its start on reading declarations, which only its diagnostics need. */
export function skipDeclarations(): void {
  onTsJestLoad((configSet) =>
    intercept(
      configSet,
      '_resolveTsConfig',
      function (this: { compilerModule: TypeScript }, resolve, args) {
        const parsed = resolve(...args) as { options: CompilerOptions };
        const { options } = parsed;
        // Decorator metadata is made from types.
        if (options.emitDecoratorMetadata) return parsed;
        const ts = this.compilerModule;
        const isNeeded = (name: string): boolean => !ONLY_FOR_CHECKING.test(name);
        options.types = ts.getAutomaticTypeDirectiveNames(options, ts.sys).filter(isNeeded);
        options.lib = options.lib?.filter(isNeeded) ?? [
          ts.getDefaultLibFileName(options).replace('.full', ''),
        ];
        return parsed;
      },
      // This only saves time.
      { optional: true },
    ),
  );
}
