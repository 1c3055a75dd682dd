import fs from 'node:fs';
import path from 'node:path';
import threads from 'node:worker_threads';
import type { GuardEvent } from '../model/guard.ts';
import { applyEdit } from '../model/mutant.ts';
import type { RunRequest, WorkerSetup } from '../model/run.ts';
import { onEntryPoints } from './entry-points.ts';
import { EventLog, isGuardEvent, ORDER_VARIABLE, withOrder, writeOrder } from './plain-order.ts';
import type { Recorder } from './recorder.ts';

const { readFileSync } = fs;
const { pid } = process;

interface Run {
  setup: WorkerSetup;
  request: RunRequest;
  recorder: Recorder | undefined;
  order?: { file: string; log: EventLog };
  read: Set<string>;
  probes: Set<number>;
}

/**
 * Child processes and threads load sources past the instrumenter. In a recorded run they are served
 * instrumented text and report what it reaches. With a mutant on they are served its edit.
 */
export class ChildProcessHooks {
  readonly #report: (event: GuardEvent) => void;
  #run: Run | undefined;
  #orders = 0;

  constructor(report: (event: GuardEvent) => void) {
    this.#report = report;
    onEntryPoints({
      program: (program) => {
        const orderFile = this.#order();
        if (orderFile) program.env = withOrder(program.env, orderFile);
      },
      thread: () => threads.setEnvironmentData(ORDER_VARIABLE, this.#order() ?? ''),
    });
  }

  begin(setup: WorkerSetup, request: RunRequest, recorder: Recorder | undefined): void {
    this.#run = { setup, request, recorder, read: new Set(), probes: new Set() };
  }

  get hasAny(): boolean {
    return this.#run?.order !== undefined;
  }

  /** Takes in what the children have reported since the last call. */
  collect(): void {
    const run = this.#run;
    if (!run?.order) return;
    for (const event of run.order.log.readNew()) {
      if (isGuardEvent(event)) this.#report(event);
      else if (event[0] === 'read') run.read.add(event[1]);
      else if (event[0] === 'mutant') run.recorder?.reachElsewhere(event[1]);
      else if (event[0] === 'probe' && run.recorder) {
        run.recorder.counts[event[1]]! += Math.ceil(event[3] / 2);
        run.probes.add(event[1]);
      }
    }
  }

  /** The sources that children read and did not report running, or undefined if there were no children. */
  end(): string[] | undefined {
    this.collect();
    const run = this.#run;
    this.#run = undefined;
    if (!run?.order) return undefined;
    const probes = [...run.probes];
    return [...run.read].filter((file) => {
      const [first, last] = run.request.forChildren?.[file]?.probes ?? [0, -1];
      return !probes.some((probe) => first <= probe && probe <= last);
    });
  }

  #order(): string | undefined {
    const run = this.#run;
    if (!run?.request.guard) return undefined;
    if (run.order) return run.order.file;
    const { mutant, guard, forChildren = {} } = run.request;
    const file = path.join(guard.scratch, `order-${pid}-${this.#orders++}`);
    writeOrder(file, {
      guard,
      owner: pid,
      watched: mutant ? [mutant.path] : run.setup.sourceFiles,
      texts: mutant && { [mutant.path]: applyEdit(readFileSync(mutant.path, 'utf8'), mutant.edit) },
      copies: Object.fromEntries(Object.entries(forChildren).map(([name, it]) => [name, it.file])),
      coverage: run.request.forChildren && {},
    });
    run.order = { file, log: new EventLog(file) };
    return file;
  }
}
