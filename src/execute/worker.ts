import type { Outcome, RunRequest, TestFile } from '../model/runner.ts';

/** A worker as the engine sees it. Scheduling and verdicts can be tested with any stand-in. */
export interface Worker {
  /** After any outcome but `finished`, the worker is gone. */
  run(request: RunRequest, limitMilliseconds?: number): Promise<Outcome>;
  stop(): void;
}

export type StartWorker = (file: TestFile, slot: number) => Promise<Worker>;

/** Thrown into all work under way when a run is interrupted. */
export class Interrupted extends Error {}
