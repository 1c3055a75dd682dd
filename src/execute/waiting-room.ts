import type { PlacedMutant } from '../model/mutant.ts';
import type { TestFile } from '../model/test-file.ts';
import type { Encounter } from '../verdict/reach.ts';
import { sharersAmong } from '../verdict/shared-runs.ts';
import type { Pool } from './pool.ts';
import type { Slot } from './slot.ts';

export interface Sharer {
  mutant: PlacedMutant;
  encounter: Encounter;
}

/** Makes one run for several mutants, or the whole trial of one. Undefined for one that it leaves open. */
export type RunTogether<Each, Result> = (
  slot: Slot,
  sharers: Each[],
) => Promise<(Result | undefined)[]>;

interface Waiter<Each, Result> {
  choices: Each[];
  withdrawal: AbortController;
  settle(answer: Promise<[Each, Result | undefined]>): void;
}

/** Likely survivors wait here until a worker has nothing else to do with their file, and then share a run. */
export class WaitingRoom<Each extends Sharer, Result> {
  readonly #pool: Pool;
  readonly #run: RunTogether<Each, Result>;
  readonly #waiting = new Set<Waiter<Each, Result>>();

  constructor(pool: Pool, run: RunTogether<Each, Result>) {
    this.#pool = pool;
    this.#run = run;
  }

  /** Resolves to the one of a mutant's choices that was run, with its result. */
  enter(choices: Each[]): Promise<[Each, Result | undefined]> {
    return new Promise((settle, reject) => {
      const waiter = { choices, settle, withdrawal: new AbortController() };
      this.#waiting.add(waiter);
      this.#pool
        .use(
          choices.map(({ encounter }) => encounter.baseline.file),
          (slot, file) => this.#start(waiter, slot, file),
          { canWait: true, withdrawal: waiter.withdrawal.signal },
        )
        .catch((error: unknown) => {
          this.#waiting.delete(waiter);
          reject(error);
        });
    });
  }

  async #start(first: Waiter<Each, Result>, slot: Slot, file: TestFile): Promise<void> {
    const sharers = sharersAmong(
      [...new Set([first, ...this.#waiting])].flatMap((waiter) => {
        const choice = waiter.choices.find(({ encounter }) => encounter.baseline.file === file);
        return choice ? [{ waiter, choice, encounter: choice.encounter }] : [];
      }),
    );
    const results = this.#run(
      slot,
      sharers.map(({ choice }) => choice),
    );
    for (const [at, { waiter, choice }] of sharers.entries()) {
      this.#waiting.delete(waiter);
      waiter.withdrawal.abort();
      waiter.settle(results.then((all) => [choice, all[at]]));
    }
    await results;
  }
}
