import type { Switch } from './switch.ts';

/** Gives each test of a run its own mutant. One stays on until a test that has another begins. */
export class SharedRun {
  readonly #switch: Pick<Switch, 'active' | 'reached'>;
  readonly #byTest: Map<string, number>;
  readonly #reached = new Set<number>();
  #hasOverlap = false;

  constructor(control: Pick<Switch, 'active' | 'reached'>, byTest: [string, number][]) {
    this.#switch = control;
    this.#byTest = new Map(byTest);
    control.active = -1;
  }

  /** `isAlone` unless another test is still running. */
  beforeTest(key: string, isAlone: boolean): void {
    this.#hasOverlap ||= !isAlone;
    this.#turnOn(this.#byTest.get(key) ?? this.#switch.active);
  }

  /** Those that ran, and that would have changed nothing wherever they were off. */
  cleared(infectedWhileOff: ReadonlySet<number>): number[] {
    this.#turnOn(-1);
    return [...this.#reached].filter(
      (mutant) => !this.#hasOverlap && !infectedWhileOff.has(mutant),
    );
  }

  #turnOn(mutant: number): void {
    if (this.#switch.reached) this.#reached.add(this.#switch.active);
    this.#switch.active = mutant;
    this.#switch.reached = false;
  }
}
