import { isBuiltin } from 'node:module';
import type { TestContext } from './internals.ts';

/** The files that a module imports, by Jest's own index of the project and its resolver. */
export function importsOf(
  { hasteFS, resolver }: TestContext,
  module: string,
): string[] | undefined {
  return hasteFS
    .getDependencies(module)
    ?.filter((name) => !isBuiltin(name))
    .flatMap(
      (name) =>
        resolver.resolveStubModuleName(module, name, {}) ?? resolver.resolveModule(module, name),
    );
}
