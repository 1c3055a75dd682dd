// The parts of Jest that flipmut relies on, and the places where its versions differ.
import { createRequire } from 'node:module';
import path from 'node:path';
import type { Context } from 'node:vm';
import { findPackage } from '../../src/config/project.ts';
import type { AnyFunction } from '../../src/worker/patch.ts';
import type { Realm } from '../../src/worker/realm-state.ts';

export interface GlobalConfig {
  maxWorkers: number;
  runInBand?: boolean;
  testNamePattern?: string;
  testTimeout?: number;
  watchman: boolean;
  updateSnapshot: string;
  globalSetup?: string;
  globalTeardown?: string;
  reporters?: [path: string, options: unknown][];
}

export interface ProjectConfig {
  id: string;
  displayName?: { name: string };
  cacheDirectory: string;
  runner: string;
  runtime?: string;
  resolver?: string;
  testRunner: string;
  testEnvironment: string;
  testEnvironmentOptions: object;
  setupFiles: string[];
  setupFilesAfterEnv: string[];
  snapshotSerializers: string[];
  transform: [pattern: string, path: string, options: unknown][];
  globalSetup?: string;
  globalTeardown?: string;
}

export interface TestContext {
  config: ProjectConfig;
  hasteFS: { getAllFiles(): string[]; getDependencies(file: string): string[] | null };
  resolver: {
    resolveModule(from: string, name: string): string;
    resolveStubModuleName(from: string, name: string, options: object): string | null;
  };
  moduleMap: { toJSON(): unknown };
}

export interface Environment {
  global: Realm;
  fakeTimersModern?: { useRealTimers(): void };
  getVmContext(): Context;
  setup(): Promise<void>;
  teardown(): Promise<void>;
  handleTestEvent?: AnyFunction;
}

export interface Runtime {
  requireModule(from: string, name?: string): unknown;
  unstable_shouldLoadAsEsm(file: string): boolean;
  unstable_importModule(file: string): Promise<unknown>;
  restoreAllMocks(): void;
  teardown(): void;
  /** Since 29.7. */
  enterTestCode?(): void;
}

export type RuntimeArguments = [
  config: ProjectConfig,
  environment: Environment,
  resolver: unknown,
  transformer: object,
  fileCache: Map<string, string>,
  coverage: unknown,
  testPath: string,
  globalConfig: GlobalConfig,
];

/** What the main process tells each worker. */
export interface WorkerData {
  jestFolder: string;
  globalConfig: GlobalConfig;
  projects: Record<string, { config: ProjectConfig; moduleMap: unknown }>;
  instrumented: Record<string, string>;
  supportFiles: string[];
}

const DEPENDENTS: Record<string, string> = {
  'jest-cli': 'jest',
  '@jest/core': 'jest',
  'jest-config': '@jest/core',
  'jest-runner': '@jest/core',
  'jest-runtime': '@jest/core',
  'jest-haste-map': '@jest/core',
  '@jest/reporters': '@jest/core',
  '@jest/transform': '@jest/core',
};

function folderOf(name: string, jestFolder: string): string {
  const folder =
    name === 'jest' ? jestFolder : findPackage(name, folderOf(DEPENDENTS[name]!, jestFolder));
  if (!folder) throw new Error(`This version of Jest lacks a package that flipmut needs: ${name}`);
  return folder;
}

/** Loads one of the packages of the user's own Jest, however the package manager has laid them out. */
export function requireJest<Exports>(name: string, jestFolder: string): Exports {
  return createRequire(path.join(folderOf(name, jestFolder), 'package.json'))(name) as Exports;
}

export function argumentParserOf<Argv>(jestFolder: string): (args: string[]) => Promise<Argv> {
  const require = createRequire(path.join(folderOf('jest-cli', jestFolder), 'package.json'));
  // Jest 29 does not export it.
  return require('jest-cli').buildArgv ?? require('./build/run.js').buildArgv;
}

export type Registry = Map<string, { exports: unknown }>;

/** Makes a runtime use these module registries in place of its own. */
export function shareRegistries(
  runtime: Runtime,
  modules: Registry,
  internalModules: Registry,
): void {
  const [holder, prefix] =
    'registries' in runtime ? [runtime.registries as object, ''] : [runtime, '_'];
  const registries = { moduleRegistry: modules, internalModuleRegistry: internalModules };
  for (const [name, registry] of Object.entries(registries)) {
    if (!(prefix + name in holder))
      throw new Error(`This version of Jest lacks an internal that flipmut needs: ${name}`);
    Reflect.set(holder, prefix + name, registry);
  }
}
