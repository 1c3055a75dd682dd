// The parts of Vitest's main process that flipmut uses: Vitest 4's own types, and by hand what is
// private there or belongs to another version. `test/types` checks the public parts on 3 and 5.
import type * as Real from 'vitest/node';

export interface Vitest3Config {
  poolOptions?: {
    forks?: { execArgv?: string[]; singleFork?: boolean; minForks?: number; maxForks?: number };
    threads?: { execArgv?: string[]; singleThread?: boolean; maxThreads?: number };
  };
  fileParallelism?: boolean;
  environmentMatchGlobs?: [glob: string, environment: string][];
}

export type Project = Pick<Real.TestProject, 'name' | 'vite' | 'createSpecification'> & {
  /** `providedOptions` is private, and only in 5. */
  config: Real.ResolvedConfig & Vitest3Config & { providedOptions?: { maxWorkers?: boolean } };
  /** Only in 3, and private. */
  vitenode?: Pick<Real.Vite.DevEnvironment, 'transformRequest'>;
};

export type Specification = Real.TestSpecification & { project: Project };

export type PublicVitest = Pick<
  Real.Vitest,
  'vite' | 'state' | 'globTestSpecifications' | 'runTestSpecifications' | 'invalidateFile' | 'close'
>;

export interface Vitest extends PublicVitest, Pick<Project, 'config'> {
  projects: Project[];
  getRootProject(): Project;
  /** The pool and the global set-up are private. */
  pool?: Pick<Real.ProcessPool, 'runTests'>;
  initializeGlobalSetup(specifications: Specification[]): Promise<void>;
}

export type VitestNode = Pick<typeof Real, 'parseCLI'> & {
  /** The parameters changed in 5. */
  createVitest(...args: unknown[]): Promise<Vitest>;
};
