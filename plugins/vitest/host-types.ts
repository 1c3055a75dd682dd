// The parts of Vitest's main process that flipmut uses, as far as 3.2, 4 and 5 agree on them.
import type { TestError } from '../../src/model/runner.ts';

interface PoolOptions {
  forks?: { execArgv?: string[]; singleFork?: boolean; minForks?: number; maxForks?: number };
  threads?: { singleThread?: boolean };
}

export interface Config {
  runner?: string;
  environment?: string;
  setupFiles?: string[];
  globalSetup?: string[];
  snapshotSerializers?: string[];
  includeSource?: string[];
  browser?: { enabled?: boolean };
  experimental?: { viteModuleRunner?: boolean };
  fileParallelism?: boolean;
  maxWorkers?: number;
  dangerouslyIgnoreUnhandledErrors?: boolean;
  /** Since 4. */
  execArgv?: string[];
  onUnhandledError?(error: TestError): boolean | void;
  /** Since 5. */
  providedOptions?: { maxWorkers?: boolean };
  /** Only in 3. */
  poolOptions?: PoolOptions;
  environmentMatchGlobs?: [glob: string, environment: string][];
}

interface Transformer {
  transformRequest(id: string): Promise<{ deps?: string[]; dynamicDeps?: string[] } | null>;
}

export interface ViteServer {
  config: {
    root: string;
    configFile?: string;
    configFileDependencies: string[];
    env: unknown;
    plugins: { name: string; api?: { options?: unknown } }[];
  };
  /** Since Vite 6. */
  environments?: Record<string, Transformer & { pluginContainer: object }>;
  pluginContainer: object;
}

export interface Project {
  name: string;
  config: Config;
  vite: ViteServer;
  /** Only in 3. */
  vitenode?: Transformer;
  createSpecification(file: string, lines: undefined, pool: string): Specification;
}

export interface Specification {
  moduleId: string;
  project: Project;
  pool: string;
}

export interface Vitest {
  config: Config;
  vite: ViteServer;
  projects: Project[];
  state: { getUnhandledErrors(): unknown[] };
  pool?: { runTests(specifications: Specification[], invalidated: string[]): Promise<void> };
  globTestSpecifications(filters?: string[]): Promise<Specification[]>;
  initializeGlobalSetup(specifications: Specification[]): Promise<void>;
  runTestSpecifications(specifications: Specification[]): Promise<unknown>;
  invalidateFile(file: string): void;
  close(): Promise<void>;
}

export interface VitestNode {
  createVitest(...args: unknown[]): Promise<Vitest>;
  parseCLI(argv: string[]): { filter: string[]; options: Record<string, unknown> };
}
