import { isBuiltin } from 'node:module';
import path from 'node:path';
import { findPackage, readManifest } from '../../src/config/project.ts';
import { isDependencyPath } from '../../src/model/paths.ts';
import { requireJest, type Packages, type ProjectConfig, type TestContext } from './internals.ts';
import { isTypeAware } from './setup.ts';

type Transformer = Awaited<ReturnType<Packages['@jest/transform']['createScriptTransformer']>>;

const GAP = String.raw`(?:\s|/\*[^]*?\*/|//.*)*`;
const LOADERS = String.raw`from|import|require\w*|\w*[mM]ock\w*|resolve`;
/** It looks ahead, so that a match within a string or a comment cannot hide the next. */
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

function orUndefined<Value>(find: () => Value): Value | undefined {
  try {
    return find();
  } catch {
    return undefined;
  }
}

/** Reads imports from the code that Jest executes, since a transform can add and rewrite them. */
export class CompiledImports {
  readonly #jestFolder: string;
  readonly #cacheDirectory: string;
  readonly #transformers = new Map<TestContext, Promise<Transformer>>();
  /** The folders of the packages that are known not to lead back into the project. */
  readonly #closedPackages = new Map<TestContext, Set<string>>();

  constructor(jestFolder: string, cacheDirectory: string) {
    this.#jestFolder = jestFolder;
    this.#cacheDirectory = cacheDirectory;
  }

  async importsOf(
    context: TestContext,
    module: string,
    text: string,
  ): Promise<string[] | undefined> {
    const { code } = (await this.#transformerOf(context)).transform(module, COMMON_JS, text);
    if (COMPUTED.test(code)) return undefined;
    const names = new Set([...code.matchAll(SPECIFIER)].map(([, name]) => name!));
    const files = [...names].flatMap((name) => filesFor(context, module, name));
    return files.some((file) => this.#leadsBack(context, file)) ? undefined : files;
  }

  #transformerOf(context: TestContext): Promise<Transformer> {
    if (!this.#transformers.has(context)) {
      const { createScriptTransformer } = requireJest('@jest/transform', this.#jestFolder);
      const config: ProjectConfig = {
        ...context.config,
        cacheDirectory: this.#cacheDirectory,
        transform: context.config.transform.map(([pattern, file, options]) => [
          pattern,
          file,
          isTypeAware(file) ? { ...options, diagnostics: false } : options,
        ]),
      };
      this.#transformers.set(context, createScriptTransformer(config));
    }
    return this.#transformers.get(context)!;
  }

  /** A package loads the project's code if one of its own dependencies is mapped or linked to it. */
  #leadsBack(context: TestContext, file: string): boolean {
    const start = isDependencyPath(file) && packageFolderOf(file);
    if (!start) return false;
    const closed = this.#closedPackages.get(context) ?? new Set<string>();
    const folders = new Set([start]);
    for (const folder of folders) {
      if (closed.has(folder)) continue;
      const manifest = readManifest(folder) as Record<string, object | undefined>;
      const names = ['dependencies', 'peerDependencies', 'optionalDependencies'].flatMap((kind) =>
        Object.keys(manifest[kind] ?? {}),
      );
      for (const name of names) {
        const mapped = context.resolver.resolveStubModuleName(file, name, {});
        const found = findPackage(name, folder);
        if ([mapped, found].some((target) => target && !isDependencyPath(target))) return true;
        if (found) folders.add(found);
      }
    }
    this.#closedPackages.set(context, new Set([...closed, ...folders]));
    return false;
  }
}

const COMMON_JS = {
  collectCoverage: false,
  collectCoverageFrom: [],
  coverageProvider: 'babel',
  supportsDynamicImport: false,
  supportsExportNamespaceFrom: false,
  supportsStaticESM: false,
  supportsTopLevelAwait: false,
} satisfies Parameters<Transformer['transform']>[1];

const packageFolderOf = (file: string): string | undefined =>
  /^.*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(file)?.[0];

/** The environment chooses among a package's exports, so each of the usual choices counts. */
function filesFor({ resolver, config }: TestContext, module: string, name: string): string[] {
  const own = (config.testEnvironmentOptions['customExportConditions'] ?? []) as string[];
  return ['require', 'import'].flatMap((kind) =>
    [['node', 'node-addons'], ['browser'], own].flatMap((more) => {
      const options = { conditions: [kind, 'default', ...more] };
      // Much that looks like an import is none, and a missing file loads nothing.
      const file = orUndefined(
        () =>
          resolver.resolveStubModuleName(module, name, options) ??
          resolver.resolveModule(module, name, options),
      );
      return file && path.isAbsolute(file) ? file : [];
    }),
  );
}
