// The parts of Jest that flipmut relies on, and the places where its versions differ.
import { createRequire } from 'node:module';
import path from 'node:path';
import type { JestEnvironment } from '@jest/environment';
import type { Test, TestContext, TestResult } from '@jest/test-result';
import type { Config } from '@jest/types';
import { findPackage } from '../../src/config/project.ts';
import { intercept, type AnyFunction } from '../../src/worker/patch.ts';
import type { Realm } from '../../src/worker/realm-state.ts';

export type { TestContext, TestResult };
export type GlobalConfig = Config.GlobalConfig;
export type ProjectConfig = Config.ProjectConfig;
export type Environment = JestEnvironment & { global: Realm };

/** The types are Jest 30's. `test/types` checks that Jest 29 has what is used of them. */
export interface Packages {
  '@jest/core': typeof import('@jest/core');
  '@jest/transform': typeof import('@jest/transform');
  'jest-config': typeof import('jest-config');
  'jest-haste-map': typeof import('jest-haste-map', { with: { 'resolution-mode': 'require' } });
  'jest-runner': typeof import('jest-runner', { with: { 'resolution-mode': 'require' } });
  'jest-util': typeof import('jest-util');
  'jest-runtime': typeof import('jest-runtime', { with: { 'resolution-mode': 'require' } });
}

export type SequencerClass = typeof import('@jest/test-sequencer', {
  with: { 'resolution-mode': 'require' },
}).default;
export type RuntimeClass = Packages['jest-runtime']['default'];
export type RuntimeArguments = ConstructorParameters<RuntimeClass>;
export type Runtime = Pick<
  InstanceType<RuntimeClass>,
  'requireModule' | 'unstable_shouldLoadAsEsm' | 'unstable_importModule' | 'teardown'
> & {
  /** Since 30. */
  enterTestCode?: InstanceType<RuntimeClass>['enterTestCode'];
};

/** What the main process tells each worker. */
export interface WorkerData {
  jestFolder: string;
  globalConfig: GlobalConfig;
  projects: Record<
    string,
    { config: ProjectConfig; moduleMap: ReturnType<TestContext['moduleMap']['toJSON']> }
  >;
  instrumented: Record<string, string>;
  supportFiles: string[];
  /** Some test file has a custom environment. */
  hasTeardown: boolean;
  needsSelfTest: boolean;
  /** Set where the user's command runs the tests in its own process, and then waits for that to end. */
  inBand?: { frozenConsoleMethods: string[] };
}

/** A test file's `details`. */
export interface FileDetails {
  /** Jest's own name for its project. A workspace puts the suite's name in front of `TestFile.project`. */
  project: string;
  /** The name or path of its environment, unless that is one of Jest's own. */
  customEnvironment?: string;
}

function folderOf(name: string, jestFolder: string): string {
  const isDirectDependency = name === 'jest-cli' || name === '@jest/core';
  const folder = findPackage(
    name,
    isDirectDependency ? jestFolder : folderOf('@jest/core', jestFolder),
  );
  if (!folder) throw new Error(`This version of Jest lacks a package that flipmut needs: ${name}`);
  return folder;
}

/** Loads one of the packages of the user's own Jest, however the package manager has laid them out. */
export function requireJest<Name extends keyof Packages>(
  name: Name,
  jestFolder: string,
): Packages[Name] {
  return createRequire(path.join(folderOf(name, jestFolder), 'package.json'))(name);
}

export function requireDefault<Value>(file: string): Value {
  const loaded = createRequire(import.meta.url)(file);
  return loaded.default ?? loaded;
}

export function argumentParserOf(jestFolder: string): (args: string[]) => Promise<Config.Argv> {
  const require = createRequire(path.join(folderOf('jest-cli', jestFolder), 'package.json'));
  // Jest 29 does not export it.
  return require('jest-cli').buildArgv ?? require('./build/run.js').buildArgv;
}

export const programOf = (jestFolder: string): string => path.join(jestFolder, 'bin/jest.js');

export async function testPathsOf(
  context: TestContext,
  globalConfig: GlobalConfig,
  filter: AnyFunction | undefined,
  jestFolder: string,
): Promise<Test[]> {
  const search = new (requireJest('@jest/core', jestFolder).SearchSource)(context);
  const find: AnyFunction = search.getTestPaths.bind(search);
  // Jest 30 takes the project's config too.
  const configs = find.length > 3 ? [globalConfig, context.config] : [globalConfig];
  return (await find(...configs, undefined, filter)).tests;
}

export type Registry = Map<string, { exports: unknown }>;

/** Replaces a runtime's private module registries, which Jest 30.5 keeps in `registries`. */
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

/** Passes each module's `jest` object through `adapt`. Jest 30.5 makes them in `jestGlobals`. */
export function adaptJestObjects(
  runtime: Runtime,
  adapt: (jest: object, file: string) => object,
): void {
  const [holder, method] =
    '_createJestObjectFor' in runtime
      ? [runtime, '_createJestObjectFor']
      : [Reflect.get(runtime, 'jestGlobals') as object, 'jestObjectFor'];
  intercept(holder, method, (create, args) => adapt(create(...args) as object, args[0] as string));
}

/** Puts back the mocks and fake timers, which belong to the environment. */
export function resetMocks({ moduleMocker, fakeTimers, fakeTimersModern }: Environment): void {
  fakeTimersModern?.useRealTimers();
  // The legacy timers would set their globals even if they were never used.
  if (fakeTimers && Reflect.get(fakeTimers, '_fakingTime') !== false) fakeTimers.useRealTimers();
  fakeTimers?.reset();
  moduleMocker!.restoreAllMocks();
  moduleMocker!.resetAllMocks();
  Reflect.set(moduleMocker!, '_invocationCallCounter', 1);
}
