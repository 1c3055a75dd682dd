import type { Outcome, RunRequest } from '../model/run.ts';
import type { TestFile } from '../model/test-file.ts';

/** A worker as the engine sees it. Scheduling and verdicts can be tested with any stand-in. */
export interface Worker {
  /** After any outcome but `finished`, the worker is gone. */
  run(request: RunRequest, limitMilliseconds?: number): Promise<Outcome>;
  /** Settles once it has torn down what it set up, or has been killed for taking too long. */
  stop(): Promise<void>;
}

export type StartWorker = (file: TestFile, slot: number) => Promise<Worker>;

/** Thrown into all work under way when a run is interrupted. */
export class Interrupted extends Error {}

/** A worker did not start, or broke down before any mutant was on. */
export class WorkerUnusable extends Error {}
