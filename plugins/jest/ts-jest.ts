import { intercept } from '../../src/worker/patch.ts';
import { onTsJestLoad } from '../../src/worker/type-errors.ts';

/** Large, and with nothing that the compiler copies into its output, as it does a `const enum`. */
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

/** ts-jest spends most of its start on reading declarations, which only its diagnostics need. */
export function spareDeclarations(): void {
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
