// The host's side of the guard. It grants what unmutated runs took, moves to the copy when a run
// asks for it, and makes each run there start from the same files.
import fs from 'node:fs';
import path from 'node:path';
import { requestPackagesInCopies } from '../config/project.ts';
import { copiesPackages } from '../copy/entries.ts';
import { CONNECT, COPY_REQUEST } from '../model/guard.ts';
import { isDependencyPath, relativeTo } from '../model/paths.ts';
import type { Outcome, RunRequest, TestError } from '../model/run.ts';
import type { TestFile } from '../model/test-file.ts';
import { RunLock } from './run-lock.ts';
import type { RunSettings } from './run-settings.ts';
import { Secrets } from './secrets.ts';
import type { Site } from './site.ts';
import { WorkerUnusable } from './worker.ts';

export const keyOf = ({ project, path: file, members = [] }: TestFile): string =>
  [project, file, ...members].join(' ');

export interface GuardedRun {
  request: RunRequest;
  /** The run belongs to a baseline, so what it takes is granted to mutants. */
  isBaseline: boolean;
  needsToBeAlone: boolean;
  /** Makes a run with these permits, or with none to limit it. It may be called again. */
  run(request: RunRequest, permits: string[] | undefined): Promise<Outcome>;
  /** Makes sure that the next run has a worker that no mutant has touched. */
  renewWorker(): void;
}

export class RunGuard {
  readonly #settings: RunSettings;
  readonly #site: Site | undefined;
  readonly #retireWorkers: () => Promise<void>;
  readonly #lock = new RunLock();
  readonly #secrets: Secrets;
  readonly #permits = new Set<string>();
  /** The test files, by tier, whose unmutated runs have added their permits. */
  readonly #granted = new Set<string>();
  /** The test files that change what other runs can see, and so run alone. */
  readonly #writers = new Set<string>();

  constructor(settings: RunSettings, site: Site | undefined, retireWorkers: () => Promise<void>) {
    this.#settings = settings;
    this.#site = site;
    this.#retireWorkers = retireWorkers;
    this.#secrets = new Secrets(settings.root, settings.environment);
  }

  async run(run: GuardedRun): Promise<Outcome> {
    const { request, isBaseline } = run;
    const owner = `${request.tier === 'plain'} ${keyOf(request.file)}`;
    if (isBaseline) this.#granted.add(owner);
    const { root } = this.#settings;
    const hadPackages = request.tier === 'plain' && copiesPackages(root);
    let outcome = await this.#fromSameFiles(run, request, isBaseline);
    const blocked = outcome.kind === 'finished' ? outcome.blocked : undefined;
    if (blocked && isDependencyPath(blocked) && !request.mutant && !request.task) {
      requestPackagesInCopies(root);
      // A runner that is open has loaded the linked packages, so only a new command gets the copied.
      if (request.tier !== 'plain') throw new WorkerUnusable('They write into installed packages');
      if (!hadPackages) outcome = await this.#fromSameFiles(run, request, isBaseline);
    }
    // A stored baseline, or one on another tier, has not shown what these tests take.
    if (blocked && !this.#granted.has(owner) && !request.task) {
      this.#granted.add(owner);
      const known = this.#permits.size;
      const only = request.tier === 'plain' ? request.only : undefined;
      run.renewWorker();
      await this.#fromSameFiles(
        run,
        { ...request, mutant: undefined, tripwire: undefined, only },
        true,
      );
      if (this.#permits.size > known) outcome = await this.#fromSameFiles(run, request, false);
    }
    return this.#forReports(outcome);
  }

  async #fromSameFiles(
    run: GuardedRun,
    request: RunRequest,
    isUnmutated: boolean,
  ): Promise<Outcome> {
    const key = keyOf(request.file);
    for (let mustBeAlone = run.needsToBeAlone || this.#settings.concurrency === 1; ;) {
      const isAlone = mustBeAlone || this.#writers.has(key);
      const attempt = await this.#lock.hold(isAlone, () =>
        this.#attempt(run, request, isUnmutated, isAlone),
      );
      if (typeof attempt === 'string') {
        await this.#lock.hold(true, () => this.#moveToCopy(attempt, isUnmutated));
        continue;
      }
      const { outcome, wrote } = attempt;
      if (wrote && isAlone && isUnmutated) this.#writers.add(key);
      if (!wrote || isAlone) return outcome;
      // Two runs may have seen each other's files.
      await this.#lock.hold(true, async () => this.#site?.copy?.restore());
      if (!isUnmutated && !request.mutant) this.#writers.add(key);
      if (request.tier === 'flip') request = { ...request, tier: 'reload' };
      mustBeAlone = true;
    }
  }

  /** Gives the reason in place of an outcome if the run can only be made in a copy. */
  async #attempt(
    { run }: GuardedRun,
    request: RunRequest,
    isUnmutated: boolean,
    isAlone: boolean,
  ): Promise<{ outcome: Outcome; wrote: boolean } | string> {
    // The colder tiers have copies of their own.
    const isWarm = request.tier !== 'plain' && request.file.stepDown?.tier !== 'rerun';
    const site = isWarm ? this.#site : undefined;
    const copy = site?.copy;
    const requestFile = path.join(this.#settings.scratch, COPY_REQUEST);
    const copyReason = (): string | false =>
      site !== undefined &&
      !copy &&
      fs.existsSync(requestFile) &&
      fs.readFileSync(requestFile, 'utf8');
    let outcome: Outcome;
    try {
      outcome = await run(request, isUnmutated ? undefined : [...this.#permits]);
    } catch (error) {
      if (isAlone) copy?.restore();
      return copyReason() || Promise.reject(error);
    }
    const finished = outcome.kind === 'finished' ? outcome : undefined;
    const reason = !finished && copyReason();
    if (reason) return reason;
    for (const permit of finished?.taken ?? []) this.#permits.add(permit);
    if (finished?.recording && finished.taken?.some((permit) => permit.startsWith(CONNECT)))
      finished.recording.usesServer = true;
    const wrote = finished?.wrote === true;
    // Programs and native code change files unseen.
    if (!copy || !(wrote || !finished || finished.hadChildren || finished.hasAddon))
      return { outcome, wrote };
    if (!isAlone) return { outcome, wrote: wrote || copy.isChanged() };
    const overwrites = copy.restore();
    return {
      outcome: finished ? { ...finished, overwrites } : outcome,
      wrote: wrote || !!overwrites,
    };
  }

  async #moveToCopy(reason: string, isUnmutated: boolean): Promise<void> {
    const site = this.#site;
    if (!site || site.copy) return;
    await this.#retireWorkers();
    await site.moveToCopy(reason).finally(() => {
      if (!site.copy) fs.rmSync(path.join(this.#settings.scratch, COPY_REQUEST), { force: true });
    });
    if (isUnmutated) site.remember(reason);
    else site.reason = `with a mutant on ${reason}`;
  }

  #forReports(outcome: Outcome): Outcome {
    if (outcome.kind !== 'finished') return outcome;
    const clean = ({ name, message, stack }: TestError): TestError => ({
      name,
      message: this.#secrets.removeFrom(message),
      stack: stack && this.#secrets.removeFrom(stack),
    });
    const { failures, blocked } = outcome;
    const place =
      blocked && path.isAbsolute(blocked)
        ? relativeTo(this.#settings.root, blocked) || '.'
        : blocked;
    return {
      ...outcome,
      failures: failures.map((failure) => ({ ...failure, error: clean(failure.error) })),
      blocked: place && this.#secrets.removeFrom(place),
    };
  }
}
