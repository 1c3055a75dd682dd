// Vitest 2.1 has all that warm workers need, under the names that it had before version 3.
import { cached } from '../../src/model/memoized.ts';
import type { Project, Specification, Vitest } from './host-types.ts';

interface OldProject extends Pick<Project, 'config' | 'vitenode'> {
  server: Project['vite'];
  getName(): string;
  createSpec(moduleId: string, pool: string): OldSpecification;
  teardownGlobalSetup(): Promise<void>;
}

type OldSpecification = Pick<Specification, 'moduleId' | 'pool'> & { 0: OldProject };

interface OldVitest extends Pick<Vitest, 'config' | 'state' | 'pool' | 'close'> {
  server: Project['vite'];
  projects: OldProject[];
  getCoreWorkspaceProject(): OldProject;
  globTestSpecs(filters?: string[]): Promise<OldSpecification[]>;
  runFiles(specifications: unknown[], allTestsRun: boolean): Promise<void>;
  initializeGlobalSetup(specifications: unknown[]): Promise<void>;
  updateLastChanged(file: string): void;
}

const projectOf = cached(
  (old: OldProject) =>
    Object.assign(old, {
      name: old.getName(),
      vite: old.server,
      createSpecification: (moduleId: string, _lines: unknown, pool: string) =>
        old.createSpec(moduleId, pool),
      _teardownGlobalSetup: () => old.teardownGlobalSetup(),
    }) as unknown as Project,
);

export function fromVersion2(created: unknown): Vitest {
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
      (await old.globTestSpecs(filters)).map(
        ({ 0: project, moduleId, pool }) =>
          ({ project: projectOf(project), moduleId, pool }) as Specification,
      ),
    runTestSpecifications: (specifications) => old.runFiles(specifications, false) as never,
    initializeGlobalSetup: (specifications) =>
      old.initializeGlobalSetup(
        specifications.map(({ project, moduleId, pool }) =>
          project.createSpecification(moduleId, undefined, pool),
        ),
      ),
    invalidateFile: (file) => old.updateLastChanged(file),
    close: () => old.close(),
  };
}
