// Makes an experiment in one of the runner's workers.
import { confinement, prepareConfinement } from '../../../worker/confinement.ts';
import type { WorkerRuntime } from '../../../worker/worker.ts';
import { Probe } from './probe.ts';
import type { Experiment, Trace } from './protocol.ts';

/** The trace fills as the tests run. */
export function start(worker: WorkerRuntime, experiment: Experiment): Trace {
  const { vary, bypass, hide, repeat } = experiment;
  prepareConfinement();
  confinement.level = (vary ?? bypass ?? hide ?? repeat) ? 'exits' : 'off';
  const probe = new Probe(experiment, () => worker.log?.current);
  Object.assign(worker.switch, { probe });
  return probe.trace;
}
