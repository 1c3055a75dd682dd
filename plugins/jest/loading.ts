import vm from 'node:vm';
import { withFuel } from '../../src/instrument/fuel-only.ts';
import { isDependencyPath } from '../../src/model/paths.ts';
import { intercept } from '../../src/runtime/patch.ts';
import type { WorkerData } from './internals.ts';

/** Compiles each module once per context, so that a reload runs code that is already hot. */
export function cacheCompiledModules(): void {
  const caches = new WeakMap<object, Map<unknown, { code: string; compiled: unknown }>>();
  const once = (
    owner: object,
    code: string,
    filename: unknown,
    compile: () => unknown,
  ): unknown => {
    const cache = caches.get(owner) ?? new Map<unknown, { code: string; compiled: unknown }>();
    caches.set(owner, cache);
    const known = cache.get(filename);
    if (known?.code === code) return known.compiled;
    const compiled = compile();
    // `import()` is bound to the runtime that compiled it, and each reload has a new runtime.
    if (!/\bimport\s*\(/.test(code)) cache.set(filename, { code, compiled });
    return compiled;
  };
  const isJests = (options: unknown): options is vm.CompileFunctionOptions =>
    typeof options === 'object' && options !== null && 'importModuleDynamically' in options;

  // Jest 30 compiles functions, and Jest 29 scripts.
  intercept(vm, 'compileFunction', (compile, args) => {
    const [code, , options] = args;
    if (!isJests(options) || !options.parsingContext) return compile(...args);
    return once(options.parsingContext, code as string, options.filename, () => compile(...args));
  });
  vm.Script = new Proxy(vm.Script, {
    construct(Script, args, subclass) {
      const [code, options] = args as [string, unknown];
      const compile = (): unknown => Reflect.construct(Script, args, subclass);
      return (
        isJests(options) ? once(Script, code, options.filename, compile) : compile()
      ) as object;
    },
  });
}

/** Returns a function that puts instrumenting in front of a ScriptTransformer, whatever it runs. */
export function transformerInstrumenter({
  instrumented,
  supportFiles,
}: WorkerData): (transformer: object, project: string) => void {
  const support = new Set(supportFiles);
  const results = new Map<string, { source: string; result: unknown }>();
  const prepared = (file: string, source: string): string =>
    instrumented[file] ??
    (isDependencyPath(file) || support.has(file) ? source : withFuel(file, source));

  return (transformer, project) => {
    for (const method of ['transform', 'transformAsync']) {
      intercept(transformer, method, (transform, args) => {
        const [file, options, source] = args as [string, { supportsStaticESM?: boolean }, string];
        const key = `${project} ${method} ${options.supportsStaticESM} ${file}`;
        const known = results.get(key);
        if (known?.source === source) return known.result;
        const result = transform(file, options, prepared(file, source));
        results.set(key, { source, result });
        return result;
      });
    }
  };
}
