import type { StepDown } from '../../src/model/test-file.ts';
import type { Project, Specification } from './host-types.ts';
import { localEnvironmentOf } from './support-files.ts';
import { workerLimitOf } from './worker-limit.ts';

type Configured = Pick<Project, 'config'>;

const rerun = (reason: string): StepDown => ({ tier: 'rerun', reason });

/** Set where the files share their modules in a known order. With several workers, chance decides. */
export function groupingOf(
  project: Configured,
  root: Configured,
  pool: string,
): StepDown | undefined {
  const { isolate, poolOptions } = project.config;
  const ofPool = Reflect.get(poolOptions ?? {}, pool) as { isolate?: boolean } | undefined;
  const hasOneWorker = Math.min(workerLimitOf(project), workerLimitOf(root)) === 1;
  if ((ofPool?.isolate ?? isolate) !== false || !hasOneWorker || pool.startsWith('vm'))
    return undefined;
  return {
    ...rerun('with "isolate: false" each test file sees what the last has left'),
    isGrouped: true,
  };
}

/** Set where a forked worker with Vite's module runner would not run the file as the project does. */
export function stepDownOf({ pool, project }: Specification, root: Project): StepDown | undefined {
  if (project.config.experimental?.viteModuleRunner === false)
    return rerun(`"viteModuleRunner: false" leaves its modules to Node`);
  const grouping = groupingOf(project, root, pool);
  if (grouping) return grouping;
  if (pool === 'browser') return rerun('it runs in a browser');
  // In a vm pool `instanceof` and the built-ins behave otherwise.
  if (pool !== 'forks' && pool !== 'threads')
    return rerun(`it runs in the pool "${pool}", not in "forks" or "threads"`);
  // A warm worker tears its environment down once for many mutants, so no check there could kill.
  if (localEnvironmentOf(project)) return rerun("the project's own environment has a teardown");
  return undefined;
}
