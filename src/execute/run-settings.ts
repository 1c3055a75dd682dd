import type { ProjectCopy } from '../copy/project-copy.ts';
import { repositoryOf } from '../copy/repository.ts';
import { SYSTEM_TEMP } from '../copy/scratch.ts';
import type { GuardOrder } from '../model/guard.ts';
import type { RunnerPlugin } from '../model/plugin.ts';
import type { Invocation } from '../model/result.ts';

/** What the runs of every tier need to know. */
export interface RunSettings {
  root: string;
  plugin: RunnerPlugin;
  invocation: Invocation;
  scratch: string;
  /** As it was before a runner could change it. */
  environment: NodeJS.ProcessEnv;
  concurrency: number;
  copyExclude: string[];
  /** The order for a run without a mutant, in a copy or else in the user's tree. */
  guardFor(copy: ProjectCopy | undefined): GuardOrder;
}

export function guardOrders(root: string, scratch: string): RunSettings['guardFor'] {
  const common = { repository: repositoryOf(root), scratch, systemTemp: SYSTEM_TEMP };
  const since = Date.now();
  return (copy) => ({ ...common, since, copy: copy && { folder: copy.folder, root: copy.root } });
}
