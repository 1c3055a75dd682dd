// The kernel. Workspace owns the runner, the workers and the store, and every command
// that lists or runs mutants is its client. The kernel prints nothing and sets no exit code.
import os from 'node:os';
import { globSync } from 'tinyglobby';
import { settingsFrom } from '../config/options.ts';
import { pluginFor, requireWarmWorkers } from '../config/plugins.ts';
import { findRoot, STATE_FOLDER } from '../config/project.ts';
import {
  locateProject,
  openSession,
  type Session,
  type SessionRequest,
} from '../config/session.ts';
import { makeScratch, removeAbandonedScratch, removeTree } from '../copy/scratch.ts';
import { Engine } from '../execute/engine.ts';
import { PlainSuite } from '../execute/plain-suite.ts';
import type { Pool } from '../execute/pool.ts';
import { Profiler } from '../execute/profiler.ts';
import { guardOrders, type RunSettings } from '../execute/run-settings.ts';
import { FlipmutError } from '../model/errors.ts';
import type { RunnerPlugin } from '../model/plugin.ts';
import type { Invocation } from '../model/result.ts';
import { Pass, type PassOptions } from './pass.ts';
import { instrumentScope, type Scope } from './scope/mutants.ts';

const MAX_DEFAULT_CONCURRENCY = 8;

/** Version 0.1 saved the user's files before tests changed them, and those may be the only copies. */
function noticesOfKeptFiles(root: string): string[] {
  const folders = globSync(`${STATE_FOLDER}/{kept,undo-*}`, {
    cwd: root,
    onlyDirectories: true,
    expandDirectories: false,
  });
  return folders.length > 0
    ? [
        `An earlier version of flipmut left copies of your files in ${folders.join(', ')}. Take what you need from there, and then delete them.`,
      ]
    : [];
}

export class Workspace {
  readonly root: string;
  readonly request: SessionRequest;
  /** Ends all work, and the workers with it. */
  readonly signal: AbortSignal;
  /** The files and mutants of the last listing. */
  scope: Scope | undefined;
  /** By file, the regions that a compiler or a test cannot take instrumented. */
  asWritten: Record<string, string[]> | undefined;
  /** If set, a source that does not parse is left out of a listing, unless this throws. */
  onUnparsable: ((file: string, error: FlipmutError) => void) | undefined;
  #profiler = new Profiler();
  #session: Session | undefined;
  #engine: Engine | undefined;
  readonly #suites: PlainSuite[] = [];
  #scratch: string | undefined;
  /** The variables as they were before a runner could change them. */
  readonly #environment = { ...process.env };
  readonly #edited = new Set<string>();
  readonly #notices: string[];

  /** Closes the workspace however the work ends. An error then carries the notices not yet taken. */
  static async use<T>(
    request: SessionRequest,
    signal: AbortSignal | undefined,
    work: (workspace: Workspace) => Promise<T>,
  ): Promise<T> {
    const workspace = new Workspace(request, signal ?? new AbortController().signal);
    try {
      return await work(workspace).finally(() => workspace.close());
    } catch (error) {
      if (error instanceof FlipmutError)
        error.message = [error.message, ...workspace.takeNotices()].join('\n\n');
      throw error;
    }
  }

  private constructor(request: SessionRequest, signal: AbortSignal) {
    this.signal = signal;
    signal.addEventListener('abort', () => void this.#engine?.close('in a hurry'));
    this.root = findRoot(request.cwd);
    this.request = request;
    this.#notices = noticesOfKeptFiles(this.root);
    removeAbandonedScratch();
  }

  /** Lends a workspace for the same command in another folder. */
  useAnother<T>(differences: Partial<SessionRequest>, work: (other: Workspace) => Promise<T>) {
    const request = { ...this.request, fileOptions: {}, ...differences };
    return Workspace.use(request, this.signal, work);
  }

  /** Opens the runner on the first call. */
  async open(): Promise<Session> {
    if (this.#session) return this.#session;
    this.#session = await this.#profiler.phase('load the runner', () => openSession(this.request));
    if (this.#session.notice) this.#notices.push(this.#session.notice);
    return this.#session;
  }

  get concurrency(): number {
    const { settings, runner } = this.#session ?? {};
    const cores = Math.min(os.availableParallelism(), MAX_DEFAULT_CONCURRENCY);
    return settings?.concurrency ?? Math.min(cores, runner?.maxWorkers ?? cores);
  }

  /** The files in scope with their mutants. Only those that have changed are instrumented again. */
  async list(only?: (file: string, files: Set<string>) => boolean): Promise<Scope> {
    const { runner, settings } = await this.open();
    return (this.scope = await this.#profiler.phase('instrument', () =>
      instrumentScope(runner, settings, {
        only,
        earlier: this.scope,
        asWritten: this.asWritten,
        onUnparsable: this.onUnparsable,
      }),
    ));
  }

  /** From the next listing on, these regions are not instrumented. */
  leaveAsWritten(file: string, regions: string[]): void {
    this.asWritten = { ...this.asWritten, [file]: [...(this.asWritten?.[file] ?? []), ...regions] };
    this.scope &&= {
      ...this.scope,
      sources: this.scope.sources.filter((source) => source.file !== file),
    };
  }

  /** Begins one round of baseline and verdicts. */
  async plan(options: PassOptions = {}): Promise<Pass> {
    const session = await this.open();
    const profiler = this.#profiler;
    return Pass.plan(this, session, profiler, { signal: this.signal, ...options }).finally(
      () => (this.#profiler = new Profiler()),
    );
  }

  /** The workers, with the listed code and any overlays loaded. */
  async engine(profiler = new Profiler(), overlays?: Map<string, string>): Promise<Engine> {
    const { runner, invocation, settings } = await this.open();
    this.#engine ??= new Engine(runner, {
      ...this.#runSettings(runner.plugin, invocation, settings.copyExclude),
      concurrency: this.concurrency,
      reset: settings.reset,
      force: settings.force,
    });
    const edited = [...this.#edited];
    this.#edited.clear();
    await this.#engine.load(this.scope ?? (await this.list()), { edited, overlays, profiler });
    return this.#engine;
  }

  /**
   * Lends workers that see other text in some test files. What stands in for a file gets its
   * folder, config, transforms and environment, and nothing is written to disk.
   */
  async withOverlays<T>(
    overlays: Map<string, string>,
    work: (pool: Pool) => Promise<T>,
  ): Promise<T> {
    requireWarmWorkers((await this.open()).runner, 'An experiment');
    const engine = await this.engine(undefined, overlays);
    return engine.until(this.signal, () => work(engine.pool));
  }

  /** Runs of the project's own command on real edits, for which the runner need not be open. */
  async plainSuite(invocation: Invocation): Promise<PlainSuite> {
    const { cwd, options: given, fileOptions } = this.request;
    const { fromFile, options } = await locateProject(cwd, given, fileOptions);
    const { copyExclude } = this.#session?.settings ?? settingsFrom(fromFile, options);
    const plugin =
      this.#session?.runner.plugin ?? (await pluginFor(this.root, { ...invocation, copyExclude }));
    await this.#engine?.makeWayForCommand();
    const suite = new PlainSuite(this.#runSettings(plugin, invocation, copyExclude), this.signal);
    this.#suites.push(suite);
    return suite;
  }

  #runSettings(plugin: RunnerPlugin, invocation: Invocation, copyExclude: string[]): RunSettings {
    const { root } = this;
    const scratch = (this.#scratch ??= makeScratch());
    const place = { root, scratch, copyExclude, guardFor: guardOrders(root, scratch) };
    return { ...place, plugin, invocation, environment: this.#environment, concurrency: 1 };
  }

  /** Takes files, by absolute path, that have changed on disk. The next pass loads them anew. */
  edit(files: string[]): void {
    for (const file of files) this.#edited.add(file);
  }

  takeNotices(): string[] {
    return this.#notices.splice(0);
  }

  /** The workspace can be opened again, as a changed config needs. */
  async close(): Promise<void> {
    const runner = this.#session?.runner;
    await this.#engine?.close();
    for (const suite of this.#suites.splice(0)) suite.close();
    if (this.#scratch) removeTree(this.#scratch);
    this.#session = this.#engine = this.#scratch = this.scope = undefined;
    await runner?.close();
  }
}
