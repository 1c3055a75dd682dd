// The parts of Vitest's worker that flipmut relies on, and the places where its versions differ.
import path from 'node:path';
import type { File, Suite, Task, Test, VitestRunner } from '@vitest/runner';
import type { EvaluatedModules } from 'vite/module-runner';
import type { TestRunner as RealRunner, WorkerGlobalState } from 'vitest';
import type { TestFile } from '../../src/model/test-file.ts';
import type { AnyFunction } from '../../src/worker/patch.ts';
import type { Wanted } from './config-hooks.ts';

export type { File, Suite, Task, Test };

/** Restated as methods, which a subclass can override. */
export interface Hooks {
  onBeforeCollect?(paths: string[]): unknown;
  onBeforeRunFiles?(files: File[]): unknown;
  onBeforeRunSuite?(suite: Suite): unknown;
  onAfterRunSuite?(suite: Suite): unknown;
  onBeforeRunTask?(test: Test): unknown;
  onAfterRunTask?(test: Test): unknown;
}

export interface TestRunner extends Omit<VitestRunner, keyof Hooks>, Hooks {
  config: VitestRunner['config'] & { bail?: number };
  /** Exists only in Vitest 3.2 and 4.0. */
  getWorkerContext?: unknown;
  /** The next three members are private. `__vitest_executor` is Vitest 3's `moduleRunner`. */
  snapshotClient: RealRunner['snapshotClient'];
  moduleRunner?: ModuleRunner;
  __vitest_executor?: ViteNodeExecutor;
}

/** What the runner module imports from the user's own Vitest. */
export interface Internals {
  startTests: typeof import('vitest/internal/browser').startTests;
  getCurrentSuite(): { on: AnyFunction };
  api: typeof import('vitest');
}

export interface RunnerData {
  /** The instrumented code of the sources that `require` can load, by path. */
  requirable: Record<string, string>;
  wanted: Wanted;
}

interface Mocker {
  reset?(): void;
  /** Before Vitest 2.1 there is no `reset`, and these two maps hold the mocks. */
  mockMap: Map<string, unknown>;
  resolveCache: Map<string, unknown>;
}

interface ModuleRunner {
  mocker: Mocker;
  evaluator: object;
  evaluatedModules: EvaluatedModules;
}

interface ViteNodeExecutor {
  mocker: Mocker;
  moduleCache: Map<string, unknown>;
  options: object;
}

type WorkerState = Pick<
  WorkerGlobalState,
  'filepath' | 'config' | 'ctx' | 'current' | 'environment' | 'providedContext'
> &
  Partial<Pick<WorkerGlobalState, 'resolvingModules'>> & { rpc: Record<string, AnyFunction> };

export const workerState = (): WorkerState => Reflect.get(globalThis, '__vitest_worker__');

/** Vitest 2 takes a bare path where later versions take an object. */
export function specificationOf(file: TestFile): string | { filepath: string } {
  const takesPath = typeof workerState().ctx.files[0] === 'string';
  const details = file.details as { filepath: string };
  return takesPath ? details.filepath : details;
}

type SnapshotState = ReturnType<TestRunner['snapshotClient']['getSnapshotState']>;

export function snapshotsOf({ snapshotClient }: TestRunner, file: string): SnapshotState {
  // Vitest 2 has only the current file's.
  const { snapshotState } = snapshotClient as { snapshotState?: SnapshotState };
  return snapshotState ?? snapshotClient.getSnapshotState(file);
}

export interface ModuleSystem {
  /** Forgets all mocks and the modules that were made for them. */
  forgetMocks(): void;
  /** Makes the runner fetch a file's code again. */
  forgetCode(file: string): void;
  /** The object and method through which Node itself is asked to import a dependency. */
  externalImport: [holder: object, method: string];
  /** The method that wraps and runs a module's code, which is its second argument. */
  evaluation: [holder: object, method: string];
}

const isFor = (id: string, file: string): boolean => path.normalize(id.split('?')[0]!) === file;

function resetMocker(mocker: Mocker): void {
  if (mocker.reset) mocker.reset();
  else for (const mocks of [mocker.mockMap, mocker.resolveCache]) mocks.clear();
  // A `vi.doMock` waits here for the next import, which would be the next file's.
  (mocker.constructor as { pendingIds?: unknown[] }).pendingIds?.splice(0);
}

function viteModuleRunner({ mocker, evaluator, evaluatedModules }: ModuleRunner): ModuleSystem {
  return {
    forgetMocks() {
      resetMocker(mocker);
      for (const [id, node] of evaluatedModules.idToModuleMap) {
        // A mock's stand-in for a module must not be taken for that module's cached code.
        const isStandIn = 'mockedModule' in Object(node.meta);
        if (!isStandIn && !id.startsWith('mock:')) continue;
        Object.assign(node, {
          promise: undefined,
          exports: undefined,
          mockedExports: undefined,
          evaluated: false,
        });
        if (isStandIn) node.meta = undefined;
      }
    },
    forgetCode(file) {
      for (const [id, node] of evaluatedModules.idToModuleMap)
        if (isFor(id, file)) evaluatedModules.invalidateModule(node);
    },
    externalImport: [evaluator, 'runExternalModule'],
    evaluation: [evaluator, 'runInlinedModule'],
  };
}

function viteNode(executor: ViteNodeExecutor): ModuleSystem {
  return {
    forgetMocks() {
      resetMocker(executor.mocker);
      for (const id of executor.moduleCache.keys()) {
        if (id.startsWith('mock:')) executor.moduleCache.delete(id);
      }
    },
    forgetCode(file) {
      for (const id of executor.moduleCache.keys())
        if (isFor(id, file)) executor.moduleCache.delete(id);
    },
    externalImport: [executor, 'importExternalModule'],
    evaluation: [executor, 'runModule'],
  };
}

/** Picks the adapter for this Vitest, and checks that all it needs is there. */
export function moduleSystemOf(runner: TestRunner, internals: Internals): ModuleSystem {
  const { moduleRunner, __vitest_executor: executor } = runner;
  const system = moduleRunner ? viteModuleRunner(moduleRunner) : executor && viteNode(executor);
  const needed = {
    startTests: internals.startTests,
    getCurrentSuite: internals.getCurrentSuite,
    snapshotClient: runner.snapshotClient,
    'the worker state': workerState()?.rpc,
    'the module runner': system && Reflect.get(...system.externalImport),
  };
  for (const [name, part] of Object.entries(needed)) {
    if (!part)
      throw new Error(`This version of Vitest lacks an internal that flipmut needs: ${name}`);
  }
  return system!;
}
