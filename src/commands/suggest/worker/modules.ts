import { createRequire } from 'node:module';
import { isDependencyPath } from '../../../model/paths.ts';
import type { WorkerSetup } from '../../../model/run.ts';
import { Recorder } from '../../../worker/recorder.ts';
import type { WorkerRuntime } from '../../../worker/worker.ts';
import type { ModuleRequest, Harness } from './protocol.ts';
import type { Traps } from './traps.ts';

const MAX_KEPT = 200;
const LOADING_FUEL = { steps: 5_000_000, timeoutSeconds: -1 };
export const NO_MUTANT = -1;

export interface Loaded {
  /** Undefined if they could not be loaded. */
  modules: unknown[] | undefined;
  /** The mutants that loading reaches, which need a copy of the modules of their own. */
  reached: Set<number>;
  obstacle: string | undefined;
}

/** Copies of the project's modules: one as they are, and one for each mutant that acts on loading. */
export class ModuleCopies {
  readonly #kept = new Map<string, Loaded>();
  readonly #runtime: WorkerRuntime;
  readonly #setup: WorkerSetup;
  readonly #harness: Harness;
  readonly #traps: Traps;
  readonly #required = createRequire(import.meta.url).cache;
  readonly #requiredByRunner = new Set(Object.keys(this.#required));

  constructor(runtime: WorkerRuntime, setup: WorkerSetup, harness: Harness, traps: Traps) {
    this.#runtime = runtime;
    this.#setup = setup;
    this.#harness = harness;
    this.#traps = traps;
  }

  /** For when a program may have changed what a module holds. */
  forget(): void {
    this.#kept.clear();
  }

  async get(requests: ModuleRequest[], mutant: number): Promise<Loaded> {
    const key = `${mutant} ${requests.map(({ specifier }) => specifier).join()}`;
    const loaded = this.#kept.get(key) ?? (await this.load(requests, mutant));
    this.#kept.delete(key);
    this.#kept.set(key, loaded);
    if (this.#kept.size > MAX_KEPT) this.#kept.delete(this.#kept.keys().next().value!);
    return loaded;
  }

  async load(requests: ModuleRequest[], mutant: number): Promise<Loaded> {
    const { switch: control, timers } = this.#runtime;
    const recorder = new Recorder(this.#setup.mutantCount, this.#setup.probeCount);
    this.#traps.level = 'off';
    this.#harness.resetModules();
    // Vitest leaves `require` to Node.
    for (const file in this.#required)
      if (!isDependencyPath(file) && !this.#requiredByRunner.has(file)) delete this.#required[file];
    const isUntested = requests.some((request) => request.isUntested);
    Object.assign(this.#traps, { level: isUntested ? 'loading' : 'off', caught: undefined });
    Object.assign(control, { active: mutant, recorder });
    control.fuel.fill(LOADING_FUEL);
    timers.skipWaits(false);
    let modules: unknown[] | undefined = [];
    try {
      for (const request of requests) modules.push(await this.#harness.load(request));
    } catch {
      modules = undefined;
    }
    timers.skipWaits(true);
    Object.assign(control, { active: NO_MUTANT, recorder: undefined });
    this.#traps.level = 'running';
    const obstacle = this.#traps.caught;
    return {
      modules: obstacle ? undefined : modules,
      reached: new Set(recorder.harvest().reached),
      obstacle,
    };
  }
}
