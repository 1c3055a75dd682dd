import fs from 'node:fs';
import path from 'node:path';
import type { Project, Specification, Vitest } from './host-types.ts';
import { importsOf } from './imports.ts';

const EXTENSIONS = ['', '.mjs', '.js', '.mts', '.ts', '/index.js', '/index.ts'];

/** The environment's file, if the config names one by its path. */
export function localEnvironmentOf({ config: { environment, root } }: Project): string | undefined {
  if (!environment || !(environment.startsWith('.') || path.isAbsolute(environment)))
    return undefined;
  return EXTENSIONS.map((extension) => path.resolve(root, environment + extension)).find((file) =>
    fs.statSync(file, { throwIfNoEntry: false })?.isFile(),
  );
}

/** The global set-up with all that it imports. No worker can switch a mutant on there. */
export async function modulesOutsideRunsOf(project: Project): Promise<Set<string>> {
  const files = new Set([project.config.globalSetup ?? []].flat());
  for (const file of files) {
    const imported = await importsOf(project, file, '').catch(() => undefined);
    for (const each of imported ?? []) files.add(each);
  }
  return files;
}

/** The files that Vitest loads for each of the project's test files. */
export function setupFilesOf(project: Project): string[] {
  const { setupFiles, snapshotSerializers, globalSetup } = project.config;
  return [setupFiles, snapshotSerializers, globalSetup, localEnvironmentOf(project)]
    .flat()
    .flatMap((file) => (file ? path.normalize(file) : []));
}

export function supportFilesOf(vitest: Vitest, specifications: Specification[]): Set<string> {
  // A source with tests inside it is listed as a test file, but is still to be mutated.
  const isInSourceTest = ({ moduleId, project }: Specification): boolean =>
    Boolean(project.config.includeSource?.length) &&
    fs.readFileSync(moduleId, 'utf8').includes('import.meta.vitest');
  const files = [
    ...specifications
      .filter((specification) => !isInSourceTest(specification))
      .map(({ moduleId }) => moduleId),
    ...[...new Set([...vitest.projects, vitest.getRootProject()])].flatMap((project) => {
      const { config, vite } = project;
      return [
        setupFilesOf(project),
        config.runner,
        config.snapshotEnvironment,
        vite.config.configFile,
        vite.config.configFileDependencies,
      ].flat();
    }),
  ];
  return new Set(files.flatMap((file) => (file ? [path.normalize(file)] : [])));
}
