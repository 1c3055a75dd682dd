// The policy runs nothing itself. It is written as generators that yield the next run, are given
// its outcome, and in the end return their conclusion.
import type { Outcome, RunRequest } from '../model/run.ts';
import type { TestFile } from '../model/test-file.ts';

/** `retire` ends the worker, so that nothing it has seen can touch the next run. */
export type Step = { request: RunRequest; limitMilliseconds?: number } | 'retire';

export type Plan<Conclusion> = Generator<Step, Conclusion, Outcome>;

/** What a plan may know of the worker that makes its runs. */
export interface WorkerView {
  /** The file whose tests a flip would run, unless a mutant has had a hand in loading it. */
  flippable: TestFile | undefined;
  /** The files that it has loaded, in order of their first load. */
  history: TestFile[];
}
