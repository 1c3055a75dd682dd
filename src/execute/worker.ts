import { CannotCopy } from '../copy/entries.ts';
import { FlipmutError } from '../model/errors.ts';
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

/** A mutant has left a server in a state in which no run on it can measure anything. */
export class SpoiltServer extends FlipmutError {}

/** Whether an error ends only the trial that met it. */
export const isUnmeasurable = (error: unknown): error is FlipmutError =>
  error instanceof SpoiltServer || error instanceof CannotCopy;
