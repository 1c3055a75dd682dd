import { isBuiltin } from 'node:module';
import path from 'node:path';
import { findPackage, readManifest } from '../../src/config/project.ts';
import { isDependencyPath } from '../../src/model/paths.ts';
import { requireJest, type TestContext } from './internals.ts';
import { isTypeAware } from './setup.ts';

const GAP = String.raw`(?:\s|/\*[^]*?\*/|//.*)*`;
const LOADERS = String.raw`from|import|require\w*|\w*[mM]ock\w*|resolve`;
/** The pattern looks ahead, so that a match within a string or a comment cannot hide the next. */
const SPECIFIER = new RegExp(
  String.raw`\b(?:${LOADERS})(?=${GAP}\(?${GAP}['"\`]([^'"\`\n]+)['"\`])`,
  'g',
);
const COMPUTED = /\brequire\s*(?:\.\s*context\b|\(\s*[^\s'"`/])/;

/** The files that a module imports, by Jest's own index of the project, which may miss some. */
export function importsOf(context: TestContext, module: string): string[] | undefined {
  const { hasteFS, resolver } = context;
  return hasteFS
    .getDependencies(module)
    ?.filter((name) => !isBuiltin(name))
    .flatMap(
      (name) =>
        resolver.resolveStubModuleName(module, name, {}) ?? resolver.resolveModule(module, name),
    );
}

/** Returns a reader of imports in the code that Jest executes, since a transform can add and rewrite them. */
export function compiledImports(context: TestContext, jestFolder: string, cacheDirectory: string) {
  const transformer = requireJest('@jest/transform', jestFolder).createScriptTransformer({
    ...context.config,
    cacheDirectory,
    transform: context.config.transform.map(([pattern, file, options]) => [
      pattern,
      file,
      isTypeAware(file) ? { ...options, diagnostics: false } : options,
    ]),
  });
  const closedPackages = new Set<string>();
  return async (module: string, text: string): Promise<string[] | undefined> => {
    const { code } = (await transformer).transform(module, COMMON_JS, text);
    if (COMPUTED.test(code)) return undefined;
    const names = new Set([...code.matchAll(SPECIFIER)].flatMap(([, name]) => name ?? []));
    const files = [...names].flatMap((name) => filesFor(context, module, name));
    return files.some((file) => leadsBack(context, file, closedPackages)) ? undefined : files;
  };
}

/**
 * A package loads the project's code if one of its own dependencies is mapped or linked to it.
 * `closed` gathers the folders of the packages that are known not to.
 */
function leadsBack({ resolver }: TestContext, file: string, closed: Set<string>): boolean {
  const start = isDependencyPath(file) && packageFolderOf(file);
  const folders = new Set(start ? [start] : []);
  for (const folder of folders) {
    if (closed.has(folder)) continue;
    const manifest = readManifest(folder) as Record<string, object | undefined>;
    const names = ['dependencies', 'peerDependencies', 'optionalDependencies'].flatMap((kind) =>
      Object.keys(manifest[kind] ?? {}),
    );
    for (const name of names) {
      const mapped = resolver.resolveStubModuleName(file, name, {});
      const found = findPackage(name, folder);
      if ([mapped, found].some((target) => target && !isDependencyPath(target))) return true;
      if (found) folders.add(found);
    }
  }
  for (const folder of folders) closed.add(folder);
  return false;
}

const COMMON_JS = {
  collectCoverage: false,
  collectCoverageFrom: [],
  coverageProvider: 'babel' as const,
  supportsDynamicImport: false,
  supportsExportNamespaceFrom: false,
  supportsStaticESM: false,
  supportsTopLevelAwait: false,
};

const packageFolderOf = (file: string): string | undefined =>
  /^.*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(file)?.[0];

/** The environment chooses among a package's exports, so each of the usual choices counts. */
function filesFor({ resolver, config }: TestContext, module: string, name: string): string[] {
  const own = (config.testEnvironmentOptions['customExportConditions'] ?? []) as string[];
  return ['require', 'import'].flatMap((kind) =>
    [['node', 'node-addons'], ['browser'], own].flatMap((more) => {
      const options = { conditions: [kind, 'default', ...more] };
      try {
        const file =
          resolver.resolveStubModuleName(module, name, options) ??
          resolver.resolveModule(module, name, options);
        return path.isAbsolute(file) ? file : [];
      } catch {
        return []; // Much that looks like an import is none, and a missing file loads nothing.
      }
    }),
  );
}
