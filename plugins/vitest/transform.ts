import path from 'node:path';
import { isComponent } from '../../src/analysis/components.ts';
import { withFuel } from '../../src/mutate/fuel-only.ts';
import { isDependencyPath, isWithin } from '../../src/model/paths.ts';
import { hasLostMutants } from '../../src/model/switch-name.ts';
import { noteSetupInput, observeSetup } from '../../src/store/setup-inputs.ts';
import { importedPath } from '../../src/worker/inputs/files.ts';
import { intercept } from '../../src/worker/patch.ts';
import type { Project } from './host-types.ts';
import { isAtLeast } from './version.ts';

/** The module that Vitest loads as its runner. It exists only in memory. */
export interface RunnerModule {
  id: string;
  code: string;
}

const withoutByteOrderMark = (text: string): string => text.replace(/^\uFEFF/, '');

/** Builds the runner on top of the project's own, or of Vitest's default, and points the config at it. */
export function runnerModuleFor({ config, vite }: Project, version: string): RunnerModule {
  const isBefore41 = !isAtLeast(version, 4, 1);
  const base = config.runner
    ? `import Base from ${JSON.stringify(config.runner)};`
    : isBefore41
      ? "import { VitestTestRunner as Base } from 'vitest/runners';"
      : "import { TestRunner as Base } from 'vitest';";
  const code = [
    base,
    isBefore41
      ? "import { getCurrentSuite } from 'vitest/suite';"
      : "import { TestRunner } from 'vitest'; const { getCurrentSuite } = TestRunner;",
    "import * as api from 'vitest';",
    `import { startTests } from 'vitest/${isAtLeast(version, 3, 2) ? 'internal/' : ''}browser';`,
    // Through Node itself, since Vite would make a second copy of a linked package's modules.
    "import { createRequire } from 'node:module';",
    `const { createRunner } = createRequire(import.meta.url)(${JSON.stringify(path.join(import.meta.dirname, 'worker.js'))});`,
    'export default createRunner(Base, { startTests, getCurrentSuite, api });',
  ].join('\n');
  // The module appears to be in the project, because Vite serves a DOM environment nothing from outside.
  config.runner = `${vite.config.root}/flipmut-runner-${encodeURIComponent(config.runner ?? '').replaceAll('%', '')}.js`;
  return { id: config.runner, code };
}

/** An import that fails today finds its file once that is written. */
function noteFailedImport(root: string, specifier: string, importer = `${root}/index.html`): void {
  const [name = ''] = specifier.split('?');
  const file = importedPath(name, path.dirname(importer));
  if (!file || isDependencyPath(file)) return;
  noteSetupInput(`import:${file}`);
  // To Vite, a leading slash may also stand for the root.
  if (name.startsWith('/') && !isWithin(root, file))
    noteSetupInput(`import:${path.join(root, name)}`);
}

/** The runner modules, by id, of each plugin container that is already intercepted. */
const hooked = new WeakMap<object, Map<string, string>>();

/**
 * Swaps in instrumented code before any plugin sees a source. This goes around the plugin
 * containers instead of being a plugin, since a plugin given at the root does not reach projects.
 */
export function instrumentOnLoad(
  { vite }: Project,
  runner: RunnerModule,
  sources: Map<string, { source: string; code: string }>,
  supportFiles: Set<string>,
  bypassed: Set<string>,
): void {
  const instrument = (code: string, id: string): string => {
    const [name = '', query] = id.split('?');
    const file = path.normalize(name);
    const instrumented = sources.get(file);
    if (!instrumented)
      return query || isDependencyPath(file) || supportFiles.has(file)
        ? code
        : withFuel(file, code);
    if (withoutByteOrderMark(code) === withoutByteOrderMark(instrumented.source))
      return instrumented.code;
    // With a query, as in `?raw`, other text is expected.
    if (query === undefined) bypassed.add(file);
    return code;
  };

  const containers = vite.environments
    ? Object.values(vite.environments).map(({ pluginContainer }) => pluginContainer)
    : [vite.pluginContainer];
  for (const container of containers) {
    // Projects may share one Vite server.
    const runners = hooked.get(container) ?? new Map<string, string>();
    runners.set(runner.id, runner.code);
    if (hooked.has(container)) continue;
    hooked.set(container, runners);
    intercept(container, 'resolveId', async (resolve, args) => {
      const id = [args[0], `${vite.config.root}${args[0]}`].find((candidate) =>
        runners.has(candidate as string),
      );
      if (id) return { id };
      const found = await observeSetup('compiling', () => resolve(...args));
      if (!found) noteFailedImport(vite.config.root, ...(args as [string, string?]));
      return found;
    });
    intercept(container, 'load', async (load, args) => {
      const code = runners.get(args[0] as string);
      if (code) return { code };
      // The worker notes such a file for the test files that import it.
      const isText = (args[0] as string).endsWith('?raw');
      return isText ? load(...args) : observeSetup('compiling', () => load(...args));
    });
    intercept(container, 'transform', async (transform, [code, id, ...rest]) => {
      // Since Vitest 4 this serves custom environments, which a worker loads once and unobserved.
      const isSetup = container === vite.environments?.['__vitest__']?.pluginContainer;
      if (isSetup && !isDependencyPath(id as string) && path.isAbsolute(id as string))
        noteSetupInput(`file:${path.normalize(id as string)}`);
      const instrumented = instrument(code as string, id as string);
      const output = await observeSetup('compiling', () => transform(instrumented, id, ...rest));
      const file = path.normalize(id as string);
      // A component's script may rightly move to another module.
      const isScript = sources.has(file) && !isComponent(file);
      if (isScript && hasLostMutants(instrumented, (output as { code: string }).code))
        bypassed.add(file);
      return output;
    });
  }
}
