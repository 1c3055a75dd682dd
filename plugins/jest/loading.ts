import vm from 'node:vm';
import { withFuel } from '../../src/mutate/fuel-only.ts';
import { isDependencyPath } from '../../src/model/paths.ts';
import { hasLostMutants } from '../../src/model/switch-name.ts';
import type { InputWatch } from '../../src/worker/input-watch.ts';
import { importedPath } from '../../src/worker/inputs/files.ts';
import { intercept } from '../../src/worker/patch.ts';
import type { WorkerData } from './internals.ts';

export type ModuleInputs = Pick<InputWatch, 'note' | 'noteModule' | 'beginCompiling'>;

/** Outside doc comments, whose types use the same syntax. */
const DYNAMIC_IMPORT = /^(?![ \t]*(?:\* |\/\*\* @)).*\bimport\s*\(/m;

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
    if (!DYNAMIC_IMPORT.test(code)) cache.set(filename, { code, compiled });
    return compiled;
  };
  const isFromJest = (options: unknown): options is vm.CompileFunctionOptions =>
    typeof options === 'object' && options !== null && 'importModuleDynamically' in options;

  // Jest 30 compiles functions, and Jest 29 scripts.
  intercept(vm, 'compileFunction', (compile, args) => {
    const [code, , options] = args;
    if (!isFromJest(options) || !options.parsingContext) return compile(...args);
    return once(options.parsingContext, code as string, options.filename, () => compile(...args));
  });
  vm.Script = new Proxy(vm.Script, {
    construct(Script, args, subclass) {
      const [code, options] = args as [string, unknown];
      const compile = (): unknown => Reflect.construct(Script, args, subclass);
      return (
        isFromJest(options) ? once(Script, code, options.filename, compile) : compile()
      ) as object;
    },
  });
}

/** An import that fails today finds its file once that is written. */
export function noteFailedImports(resolver: object, inputs: ModuleInputs): void {
  for (const method of ['resolveModuleFromDirIfExists', 'resolveModuleFromDirIfExistsAsync']) {
    intercept(resolver, method, (find, args) => {
      const note = (found: unknown): unknown => {
        const file = !found && importedPath(args[1] as string, args[0] as string);
        if (file && !isDependencyPath(file)) inputs.note(`import:${file}`);
        return found;
      };
      const found = find(...args);
      return found instanceof Promise ? found.then(note) : note(found);
    });
  }
}

/** Hands instrumented code to Jest's ScriptTransformer, ahead of the project's own transform. */
export class Transforms {
  /** Sources whose transformer dropped the text that it was given, as one that reads the file does. */
  readonly bypassed = new Set<string>();
  readonly #inputs: ModuleInputs;
  readonly #results = new Map<string, { source: string; result: unknown }>();
  #instrumented: Record<string, string> = {};
  #support = new Set<string>();

  constructor(inputs: ModuleInputs) {
    this.#inputs = inputs;
  }

  use({ instrumented, supportFiles }: WorkerData, changedFiles: string[] = []): void {
    this.#instrumented = instrumented;
    this.#support = new Set(supportFiles);
    for (const key of this.#results.keys()) {
      if (changedFiles.some((file) => key.endsWith(` ${file}`))) this.#results.delete(key);
    }
  }

  isInstrumented(file: string): boolean {
    return file in this.#instrumented;
  }

  attach(transformer: object, project: string): void {
    intercept(transformer, 'transformJson', (transform, args) => {
      this.#inputs.noteModule(args[0] as string);
      return transform(...args);
    });
    for (const method of ['transform', 'transformAsync']) {
      intercept(transformer, method, (transform, args) => {
        const [file, options, source] = args as [string, { supportsStaticESM?: boolean }, string];
        this.#inputs.noteModule(file);
        const key = `${project} ${method} ${options.supportsStaticESM} ${file}`;
        const known = this.#results.get(key);
        if (known?.source === source) return known.result;
        // Jest's own memory goes by the file's time, and the text here changes without it.
        (
          transformer as { _cache?: { transformedFiles?: Map<string, unknown> } }
        )._cache?.transformedFiles?.clear();
        const endCompiling = this.#inputs.beginCompiling();
        let result: unknown;
        try {
          result = transform(file, options, this.#prepared(file, source));
        } finally {
          if (result instanceof Promise) result.then(endCompiling, endCompiling);
          else endCompiling();
        }
        const check = (output: unknown): void => this.#noteIfBypassed(file, output);
        if (result instanceof Promise) result.then(check, () => {});
        else check(result);
        this.#results.set(key, { source, result });
        return result;
      });
    }
  }

  #noteIfBypassed(file: string, output: unknown): void {
    const given = this.#instrumented[file];
    if (given && hasLostMutants(given, (output as { code: string }).code)) this.bypassed.add(file);
  }

  #prepared(file: string, source: string): string {
    const isLeftAlone = isDependencyPath(file) || this.#support.has(file);
    return this.#instrumented[file] ?? (isLeftAlone ? source : withFuel(file, source));
  }
}
