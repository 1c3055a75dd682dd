// Runs that use a database file, a fixed port or a server take turns, and each finds them sound.
import { FlipmutError } from '../model/errors.ts';
import { relativeTo } from '../model/paths.ts';
import type { Outcome, RunRequest } from '../model/run.ts';
import type { TestFile } from '../model/test-file.ts';
import { RunLock } from './run-lock.ts';
import { askCommand } from './user-command.ts';
import { SpoiltServer } from './worker.ts';

const RESET_TIMEOUT_SECONDS = 300;
/** The first failing run may itself clean up, and the second has a new worker. */
const CHECK_TIERS = ['reload', 'fresh'] as const;

export interface TurnSettings {
  root: string;
  /** With one worker it is always its turn. */
  isSingle: boolean;
  /** The user's command that restores the servers. */
  reset?: string;
}

type Run = (request: RunRequest, limitFactor?: number) => Promise<Outcome>;

const passes = (outcome: Outcome): boolean =>
  outcome.kind === 'finished' && !outcome.outOfFuel && outcome.failures.length === 0;

/** Another program or native code may have a connection of its own. */
const isOutOfSight = (outcome: Outcome): boolean =>
  outcome.kind !== 'finished' || outcome.hadChildren || outcome.hasAddon === true;

export class Turns {
  /** The address of a server that each of these files connects to. */
  readonly #servers = new Map<string, string>();
  readonly #settings: TurnSettings;
  readonly #lock = new RunLock();
  readonly #sharers = new Set<string>();
  readonly #closing = new AbortController();
  #spoilt: string | undefined;

  constructor(settings: TurnSettings) {
    this.#settings = settings;
  }

  /** Before a baseline, which shows anew whether the servers are sound. */
  async begin(): Promise<void> {
    this.#spoilt = undefined;
    await this.#reset();
  }

  get warnings(): string[] {
    if (this.#servers.size === 0 || this.#settings.reset) return [];
    const addresses = [...new Set(this.#servers.values())].slice(0, 3).join(', ');
    return [
      `Tests connect to a server (${addresses}) that flipmut cannot restore. They take turns, and must pass without a mutant after each one. If they leave data there, pass --reset COMMAND.`,
    ];
  }

  async run(request: RunRequest, run: Run): Promise<Outcome> {
    const { isSingle, reset } = this.#settings;
    const names = this.#namesOf(request.file);
    if (!isSingle && !names.some((name) => this.#sharers.has(name))) {
      const outcome = await run(request);
      // A plain run cannot be given up, and tells of its ports when it has ended.
      if (request.tier === 'plain' && outcome.kind === 'finished' && outcome.recording?.exclusive)
        for (const name of names) this.#sharers.add(name);
      const isGivenUp = outcome.kind === 'finished' && outcome.shared;
      if (!isGivenUp && !(reset && isOutOfSight(outcome))) return outcome;
      for (const name of names) this.#sharers.add(name);
      if (!isGivenUp) await this.#lock.hold(true, () => this.#reset());
    }
    return this.#lock.hold(true, () => this.#runInTurn({ ...request, hasTurn: true }, run));
  }

  close(): void {
    this.#closing.abort();
  }

  async #runInTurn(request: RunRequest, run: Run): Promise<Outcome> {
    const { file, mutant } = request;
    const { reset } = this.#settings;
    const names = this.#namesOf(file);
    const serverOf = (): string | undefined =>
      names.map((name) => this.#servers.get(name)).find(Boolean);
    const refuseIfSpoilt = (): void => {
      if (this.#spoilt && serverOf()) throw new SpoiltServer(this.#spoilt);
    };
    refuseIfSpoilt();
    const outcome = await run(request);
    const server = outcome.kind === 'finished' ? outcome.shared?.server : undefined;
    if (server) this.#servers.set(names[0]!, server);
    refuseIfSpoilt();
    if (serverOf() || isOutOfSight(outcome)) await this.#reset();
    const needsCheck = mutant && serverOf() && !(reset && passes(outcome));
    if (needsCheck && !(await this.#isSound(request, run))) {
      const wayOut = reset
        ? 'Make --reset restore all of it'
        : 'Pass --reset COMMAND to restore it';
      this.#spoilt = `A mutant left the server at ${serverOf()} in a state in which the tests fail without one. ${wayOut}`;
    }
    return outcome;
  }

  /** A plain run stands for several test files, and uses all that they do. */
  #namesOf({ path, members }: TestFile): string[] {
    return members ?? [relativeTo(this.#settings.root, path)];
  }

  async #isSound(request: RunRequest, run: Run): Promise<boolean> {
    for (const tier of CHECK_TIERS) {
      const unmutated = {
        ...request,
        mutant: undefined,
        only: request.tier === 'plain' ? request.only : undefined,
      };
      const isWarm = request.tier === 'flip' || request.tier === 'reload';
      const outcome = await run(isWarm ? { ...unmutated, tier } : unmutated, 10);
      await this.#reset();
      if (passes(outcome)) return true;
    }
    return false;
  }

  async #reset(): Promise<void> {
    const { reset: command, root: cwd } = this.#settings;
    const { signal } = this.#closing;
    if (!command || signal.aborted) return;
    const timeoutSeconds = RESET_TIMEOUT_SECONDS;
    const { problem, errors } = await askCommand({ command, cwd, timeoutSeconds, signal });
    if (problem && !signal.aborted)
      throw new FlipmutError(`The reset command \`${command}\` ${problem}.\n${errors}`.trim());
  }
}
