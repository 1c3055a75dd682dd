// Makes an experiment in one of the runner's workers.
import type { WorkerRuntime } from '../../../worker/worker.ts';
import { confine } from './confine.ts';
import { Probe } from './probe.ts';
import type { Experiment, Trace } from './protocol.ts';

let isChanged = false;
confine(() => isChanged);

/** The trace fills as the tests run. */
export function start(worker: WorkerRuntime, experiment: Experiment): Trace {
  const { vary, bypass, hide, repeat } = experiment;
  isChanged = Boolean(vary ?? bypass ?? hide ?? repeat);
  const probe = new Probe(experiment, () => worker.log?.current);
  Object.assign(worker.switch, { probe });
  return probe.trace;
}
