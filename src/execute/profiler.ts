import type { Profile, Tally } from '../model/result.ts';
import type { Outcome, RunRequest, Tier } from '../model/run.ts';

const emptyTally = (): Tally => ({ count: 0, milliseconds: 0 });

function add(tally: Tally, milliseconds: number): void {
  tally.count++;
  tally.milliseconds += milliseconds;
}

export const tierOf = (tier: Tier, mutant: RunRequest['mutant']): Tier | 'edit' =>
  mutant?.isEdit && tier !== 'plain' ? 'edit' : tier;

/** Keeps count of where a run's time goes. */
export class Profiler {
  readonly #counted = new WeakSet<Outcome>();
  readonly profile: Profile = {
    phases: {},
    workerStarts: emptyTally(),
    baseline: emptyTally(),
    tiers: {
      flip: emptyTally(),
      reload: emptyTally(),
      edit: emptyTally(),
      fresh: emptyTally(),
      rerun: emptyTally(),
      plain: emptyTally(),
    },
    testMilliseconds: 0,
    slowestTests: [],
    freshFiles: [],
  };

  async phase<T>(name: string, work: () => T | Promise<T>): Promise<T> {
    const started = performance.now();
    try {
      return await work();
    } finally {
      this.profile.phases[name] = (this.profile.phases[name] ?? 0) + performance.now() - started;
    }
  }

  countStart(milliseconds: number): void {
    add(this.profile.workerStarts, milliseconds);
  }

  /** An outcome that comes a second time is a kept answer, and no run. */
  countRun(
    { file, tier, record, mutant }: RunRequest,
    outcome: Outcome,
    milliseconds: number,
  ): void {
    if (this.#counted.has(outcome)) return;
    this.#counted.add(outcome);
    const row =
      file.stepDown?.tier === 'rerun' && tier !== 'plain' ? 'rerun' : tierOf(tier, mutant);
    add(record ? this.profile.baseline : this.profile.tiers[row], milliseconds);
    if (outcome.kind === 'finished') this.profile.testMilliseconds += outcome.testMilliseconds;
  }
}
