// Vitest 1.6 and 2 have all that warm workers need, under the names that it had before version 3.
import picomatch from 'picomatch';
import { cached } from '../../src/model/memoized.ts';
import type { Project, Specification, Vitest } from './host-types.ts';

interface OldProject extends Pick<Project, 'config' | 'vitenode'> {
  server: Project['vite'];
  getName(): string;
  /** Since 2.1. */
  createSpec?(moduleId: string, pool: string): OldSpecification;
  initializeGlobalSetup(): Promise<void>;
  teardownGlobalSetup(): Promise<void>;
}

type OldSpecification = [OldProject, moduleId: string] & { pool?: string };

interface PoolSettings {
  pool: string;
  poolMatchGlobs: [glob: string, pool: string][];
  browser: { enabled?: boolean };
}

interface OldVitest extends Pick<Vitest, 'config' | 'state' | 'pool' | 'close'> {
  server: Project['vite'];
  logger: { printError(error: unknown): unknown };
  projects: OldProject[];
  getCoreWorkspaceProject(): OldProject;
  globTestFiles(filters?: string[]): Promise<OldSpecification[]>;
  runFiles(specifications: unknown[], allTestsRun: boolean): Promise<void>;
}

/** Before 2.1 a specification names no pool, so `forked` changes these. */
const poolSettingsOf = cached(
  ({ config }: OldProject) => ({ ...config }) as unknown as PoolSettings,
);

function poolOf(project: OldProject, file: string): string {
  const { pool, poolMatchGlobs, browser } = poolSettingsOf(project);
  const byGlob = poolMatchGlobs.find(([glob]) => picomatch.isMatch(file, glob));
  return byGlob?.[1] ?? (browser.enabled ? 'browser' : pool);
}

function forked(project: OldProject, file: string): OldSpecification {
  if (project.createSpec) return project.createSpec(file, 'forks');
  Object.assign(project.config, { pool: 'forks', poolMatchGlobs: [] });
  return [project, file];
}

const projectOf = cached(
  (old: OldProject) =>
    Object.assign(old, {
      name: old.getName(),
      vite: old.server,
      createSpecification: (moduleId: string) => forked(old, moduleId),
      _teardownGlobalSetup: () => old.teardownGlobalSetup(),
    }) as unknown as Project,
);

export function fromOldVersion(created: unknown): Vitest {
  const old = created as OldVitest;
  return {
    config: old.config,
    state: old.state,
    vite: old.server,
    projects: old.projects.map(projectOf),
    get pool() {
      return old.pool;
    },
    set pool(pool) {
      old.pool = pool;
    },
    getRootProject: () => projectOf(old.getCoreWorkspaceProject()),
    globTestSpecifications: async (filters) =>
      (await old.globTestFiles(filters)).map(
        ({ 0: project, 1: moduleId, pool = poolOf(project, moduleId) }) =>
          ({ project: projectOf(project), moduleId, pool }) as Specification,
      ),
    runTestSpecifications: (specifications) => old.runFiles(specifications, false) as never,
    async initializeGlobalSetup(specifications) {
      // Vitest 1 prints the error of a set-up, and then ends the process.
      old.logger.printError = (error) => {
        throw error;
      };
      const projects = specifications.map(({ project }) => project as unknown as OldProject);
      for (const project of new Set([...projects, old.getCoreWorkspaceProject()]))
        await project.initializeGlobalSetup();
    },
    invalidateFile(file) {
      for (const { server } of [old, ...old.projects]) server.moduleGraph.onFileChange(file);
    },
    close: () => old.close(),
  };
}
