// The worker's side of the search: runs each program on the original, and then with every target
// that it reaches.
import type { WorkerSetup } from '../../../model/run.ts';
import type { AnyFunction } from '../../../worker/patch.ts';
import { Recorder } from '../../../worker/recorder.ts';
import type { WorkerRuntime } from '../../../worker/worker.ts';
import { ACCIDENT, factBetween, isFailure, messageIn, SENSELESS } from './differences.ts';
import { enterOtherTimeZone } from './elsewhere.ts';
import { ModuleCopies, NO_MUTANT } from './modules.ts';
import { failed, Observer, type Observed } from './observe.ts';
import type {
  EvaluationRequest,
  Ending,
  Evaluation,
  Kill,
  Harness,
  Reply,
  Runnable,
} from './protocol.ts';
import { Snapshotter } from './snapshot.ts';
import { Traps } from './traps.ts';

const UNSTEADY = 'gives different results for the same input';

// Set before the project's modules load, since they may keep hold of what they import.
const traps = new Traps();
traps.arm(globalThis);
let current: { harness: Harness; copies: ModuleCopies } | undefined;

interface Compiled extends Runnable {
  run: AnyFunction;
  snapshotter: Snapshotter;
}

const isUsable = ({ ending, value }: Observed): boolean =>
  ending !== 'hangs' &&
  ending !== 'breaks' &&
  !ACCIDENT.test(isFailure(ending) ? (messageIn(value) ?? '') : '');

class Evaluator {
  readonly reply: Reply = { evaluations: [], compared: {}, obstacles: {} };
  readonly #runtime: WorkerRuntime;
  readonly #batch: EvaluationRequest;
  readonly #realm: Harness['realm'];
  readonly #observer: Observer;
  readonly #copies: ModuleCopies;
  readonly #recorder: Recorder;
  readonly #targets: Set<number>;
  readonly #known: Set<number>;
  readonly #hidden: Set<string>;

  constructor(
    runtime: WorkerRuntime,
    setup: WorkerSetup,
    batch: EvaluationRequest,
    harness: Harness,
  ) {
    if (current?.harness !== harness)
      current = { harness, copies: new ModuleCopies(runtime, setup, harness, traps) };
    this.#runtime = runtime;
    this.#batch = batch;
    this.#realm = harness.realm;
    this.#observer = new Observer(runtime, harness.realm);
    this.#copies = current.copies;
    this.#recorder = new Recorder(setup.mutantCount, setup.probeCount);
    this.#targets = new Set(batch.targets);
    this.#known = new Set(batch.known);
    this.#hidden = new Set(batch.hidden);
  }

  async evaluateAll(): Promise<void> {
    try {
      for (const [position, runnable] of this.#batch.programs.entries()) {
        const program = this.#compile(runnable);
        if (program) await this.#evaluate(program, position);
      }
    } finally {
      traps.level = 'off';
      this.#observer.close();
    }
  }

  #compile({ code, modules }: Runnable): Compiled | undefined {
    try {
      const text = `"use strict"; return async ($modules, $mock, $run) => {${code}}`;
      return {
        code,
        modules,
        run: new this.#realm.Function(text)() as AnyFunction,
        snapshotter: new Snapshotter(this.#hidden, /new Date\(\d+,/.test(code)),
      };
    } catch {
      return undefined;
    }
  }

  /** `loadedWith` is the mutant that was on while the modules loaded. */
  async #observe(
    program: Compiled,
    mutant: number,
    loadedWith: number,
    recorder?: Recorder,
  ): Promise<Observed> {
    const way = this.#batch.fresh ? 'load' : 'get';
    const { modules } = await this.#copies[way](program.modules, loadedWith);
    if (!modules) return failed('breaks');
    Object.assign(traps, { level: 'running', caught: undefined });
    Object.assign(this.#runtime.switch, { active: mutant, recorder });
    const observed = await this.#observer.observe(program.run, modules, program.snapshotter);
    Object.assign(this.#runtime.switch, { active: NO_MUTANT, recorder: undefined });
    return observed;
  }

  #blame(mutants: Iterable<number>, obstacle: string): void {
    for (const mutant of mutants)
      if (this.#targets.has(mutant)) this.reply.obstacles[mutant] ??= obstacle;
  }

  async #evaluate(program: Compiled, position: number): Promise<void> {
    const loading = await this.#copies.get(program.modules, NO_MUTANT);
    if (loading.obstacle) return this.#blame(loading.reached, `${loading.obstacle} as it loads`);
    const jumpsBefore = this.#runtime.timers.jumps;
    this.#recorder.counts.fill(0);
    const original = await this.#observe(program, NO_MUTANT, NO_MUTANT, this.#recorder);
    const { reached, infected } = this.#recorder.harvest();
    if (traps.caught) return this.#blame(reached, traps.caught);
    if (!isUsable(original)) return;
    const waits = this.#runtime.timers.jumps > jumpsBefore;

    const counts = this.#recorder.probes();
    const isInfected = new Set(infected);
    const features = [
      ...counts.map(([probe, count]) => probe * 8 + Math.min(count, 4)),
      ...reached.map((mutant) => mutant * 8 + (isInfected.has(mutant) ? 5 : 6)),
    ].map((feature) => feature * 2 + Number(isFailure(original.ending)));
    const isNew = !this.#batch.known || features.some((feature) => !this.#known.has(feature));
    for (const feature of features) this.#known.add(feature);

    const atLoad = (isNew ? this.#batch.targets : this.#batch.focus).filter((mutant) =>
      loading.reached.has(mutant),
    );
    const suspects = new Set([
      ...infected.filter((mutant) => this.#targets.has(mutant)),
      ...atLoad,
    ]);
    for (const mutant of new Set([...reached.filter((it) => this.#targets.has(it)), ...atLoad]))
      this.reply.compared[mutant] = (this.reply.compared[mutant] ?? 0) + 1;
    const kills: Kill[] = [];
    for (const mutant of suspects) {
      const loadedWith = loading.reached.has(mutant) ? mutant : NO_MUTANT;
      const mutated = await this.#observe(program, mutant, loadedWith);
      const fact = !traps.caught && factBetween(original, mutated);
      if (fact) kills.push({ mutant, fact, hangs: mutated.ending === 'hangs' });
    }
    if (kills.length > 0 && !(await this.#isSteady(program, original))) {
      this.#copies.forget();
      for (const { mutant } of kills) this.reply.compared[mutant]!--;
      return this.#blame(suspects, UNSTEADY);
    }
    if (!isNew && kills.length === 0) return;

    const evaluation: Evaluation = {
      position,
      ending: original.ending as Ending,
      error: isFailure(original.ending) ? factBetween(original, failed('breaks')) : undefined,
      probes: counts.map(([probe]) => probe),
      reached,
      infected,
      features,
      kills,
      receivers: original.receivers(),
      isAwkward:
        waits ||
        original.logs.size > 0 ||
        [original.value.text ?? '', ...kills.map(({ fact }) => fact.expected)].some(
          (text) => SENSELESS.test(text) || ACCIDENT.test(text),
        ),
    };
    this.reply.evaluations.push(evaluation);
  }

  async #isSteady(program: Compiled, original: Observed): Promise<boolean> {
    const leave = /\bDate\b/.test(program.code) ? enterOtherTimeZone() : undefined;
    const again = await this.#observe(program, NO_MUTANT, NO_MUTANT).finally(leave);
    return again.ending === original.ending && !factBetween(original, again);
  }
}

export async function perform(
  runtime: WorkerRuntime,
  setup: WorkerSetup,
  batch: EvaluationRequest,
  harness: Harness,
): Promise<Reply> {
  traps.arm(harness.realm);
  const evaluator = new Evaluator(runtime, setup, batch, harness);
  await evaluator.evaluateAll();
  return evaluator.reply;
}
