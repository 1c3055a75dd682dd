// The rerun tier's part beside the tests. A browser loads it too, so nothing here may need Node.
import type { FuelBudget, Overrun, Reach } from '../../model/run.ts';
import { Recorder } from '../recorder.ts';
import { Switch } from '../switch.ts';

/** On Node's `process`: makes a switch with a mutant on, for code that runs after the last report. */
export const LATE_SWITCH = Symbol.for('flipmut.lateSwitch');

export interface RealmOrder {
  /** Differs from run to run. */
  serial: number;
  /** The index of the mutant that is on, or -1. */
  mutant: number;
  /** Set where the run is recorded. */
  counts?: { mutants: number; probes: number };
  fuel?: FuelBudget;
}

export interface RealmReport {
  /** Each stretch of the run in which the same tests were running, by their ids. */
  stretches: (Reach & { tests: string[] })[];
  probes: [number, number][];
  steps: number;
  mutantReached: boolean;
  outOfFuel: Overrun | false;
}

/** The switch for one run of one test file. */
export class RealmSwitch extends Switch {
  readonly #stretches: RealmReport['stretches'] = [];
  #running: string[] = [];

  constructor({ mutant, counts, fuel }: RealmOrder) {
    super();
    this.active = mutant;
    this.recorder = counts && new Recorder(counts.mutants, counts.probes);
    this.fuel.fill(fuel);
  }

  testStarted(id: string): void {
    this.#harvest();
    this.#running = [...this.#running, id];
  }

  /** Without an id, every running test has ended. */
  testEnded(id?: string): void {
    this.#harvest();
    this.#running = id === undefined ? [] : this.#running.filter((other) => other !== id);
  }

  report(): RealmReport {
    this.#harvest();
    return {
      stretches: this.#stretches,
      probes: this.recorder?.probes() ?? [],
      steps: this.fuel.steps,
      mutantReached: this.reached,
      outOfFuel: this.fuel.overrun,
    };
  }

  #harvest(): void {
    const reach = this.recorder?.harvest();
    if (reach) this.#stretches.push({ ...reach, tests: this.#running });
  }
}
