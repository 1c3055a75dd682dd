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

const CLASSES = { ConfigSet: '/config-set', TsCompiler: '/ts-compiler' };

/** Hands over the prototype of a class of ts-jest once, also when a preset or wrapper loads it. */
function onTsJestLoad(name: keyof typeof CLASSES, adjust: (prototype: object) => void): void {
  const adjusted = new WeakSet<object>();
  intercept(Module, '_load', (load, args) => {
    const loaded = load(...args) as Record<string, { prototype: object } | undefined> | undefined;
    const prototype = String(args[0]).endsWith(CLASSES[name]) && loaded?.[name]?.prototype;
    if (prototype && !adjusted.has(prototype)) {
      adjusted.add(prototype);
      adjust(prototype);
    }
    return loaded;
  });
}

/** ts-jest takes a file that its program does not have yet from the disk, whatever text it is given. */
export function compileGivenText(): void {
  onTsJestLoad('TsCompiler', (compiler) =>
    intercept(
      compiler,
      '_updateMemoryCache',
      function (this: { _fileContentCache?: Map<unknown, unknown> }, update, args) {
        const [text, file] = args;
        update(...args);
        this._fileContentCache?.set(file, text);
      },
      // Without it, such a source gets plain runs.
      { optional: true },
    ),
  );
}

/** A mutant need not type-check. */
export function ignoreTypeErrors(): void {
  onTsJestLoad('ConfigSet', (configSet) =>
    Object.assign(configSet, { shouldReportDiagnostics: () => false }),
  );
}

/** ts-jest spends most of its start on reading declarations, which only its diagnostics need. */
export function skipDeclarations(): void {
  onTsJestLoad('ConfigSet', (configSet) =>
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
      // Without the method, ts-jest only starts more slowly.
      { optional: true },
    ),
  );
}
