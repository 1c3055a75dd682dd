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
  readonly profile: Profile = {
    phases: {},
    workerStarts: emptyTally(),
    baseline: emptyTally(),
    tiers: {
      flip: emptyTally(),
      reload: emptyTally(),
      edit: emptyTally(),
      fresh: emptyTally(),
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

  countRun({ tier, record, mutant }: RunRequest, outcome: Outcome, milliseconds: number): void {
    add(record ? this.profile.baseline : this.profile.tiers[tierOf(tier, mutant)], milliseconds);
    if (outcome.kind === 'finished') this.profile.testMilliseconds += outcome.testMilliseconds;
  }
}
