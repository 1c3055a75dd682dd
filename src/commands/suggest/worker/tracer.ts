// Records what a scenario reaches on the original, and what its comparisons are given.
import { types } from 'node:util';
import type { Reach, WorkerSetup } from '../../../model/run.ts';
import { Recorder } from '../../../worker/recorder.ts';
import type { WorkerRuntime } from '../../../worker/worker.ts';
import type { Comparison, Trace } from './protocol.ts';

const MAX_EVALUATIONS = 4;
const MAX_OPERAND_LENGTH = 60;

function operandOf(value: unknown): number | string | undefined {
  const plain = types.isDate(value) ? value.getTime() : value;
  if (typeof plain === 'string') return plain.length <= MAX_OPERAND_LENGTH ? plain : undefined;
  return typeof plain === 'number' && Number.isFinite(plain) ? plain : undefined;
}

export class Tracer {
  readonly #recorder: Recorder;
  #comparisons: Comparison[] = [];
  #stages: Reach[] = [];

  constructor({ mutantCount, probeCount }: WorkerSetup) {
    this.#recorder = new Recorder(mutantCount, probeCount);
  }

  /** Returns the function that ends the recording. */
  start(control: WorkerRuntime['switch']): () => void {
    this.#recorder.harvest();
    this.#recorder.counts.fill(0);
    [this.#comparisons, this.#stages] = [[], []];
    const counts = new Map<number, number>();
    const { apply } = control;
    control.recorder = this.#recorder;
    control.apply = (...args) => {
      const [left, right] = [operandOf(args[0]), operandOf(args[1])];
      const [, , operator, mutant] = args;
      const count = counts.get(mutant) ?? 0;
      const isComparison = /[<>=]/.test(operator) && left !== undefined && right !== undefined;
      if (isComparison && count < MAX_EVALUATIONS) {
        counts.set(mutant, count + 1);
        this.#comparisons.push({ mutant, left, right });
      }
      return apply.apply(control, args);
    };
    return () => {
      control.recorder = undefined;
      Reflect.deleteProperty(control, 'apply');
    };
  }

  /** Called before the last call and after it. */
  endStage(): void {
    this.#stages.push(this.#recorder.harvest());
  }

  finish(): Omit<Trace, 'fixtures' | 'answers' | 'receivers'> {
    const stages = [...this.#stages, this.#recorder.harvest()];
    return {
      reached: [...new Set(stages.flatMap(({ reached }) => reached))],
      infected: [...new Set(stages.flatMap(({ infected }) => infected))],
      reachedByCall: stages[1]?.reached ?? [],
      probes: this.#recorder.probes(),
      comparisons: [...this.#comparisons],
    };
  }
}
