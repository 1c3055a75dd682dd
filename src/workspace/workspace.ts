// The kernel. It owns the runner, the workers, the store and the user's files, and every command
// that lists or runs mutants is its client. It prints nothing and sets no exit code.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pluginFor, warmOf } from '../config/plugins.ts';
import { findRoot } from '../config/project.ts';
import { openSession, type Session, type SessionRequest } from '../config/session.ts';
import { Engine } from '../execute/engine.ts';
import { FileKeeper } from '../execute/file-keeper.ts';
import { recoverFiles } from '../execute/journals.ts';
import type { PlainSettings } from '../execute/plain-run.ts';
import { PlainSuite } from '../execute/plain-suite.ts';
import type { Pool } from '../execute/pool.ts';
import { Profiler } from '../execute/profiler.ts';
import { FlipmutError } from '../model/errors.ts';
import type { RunnerPlugin } from '../model/plugin.ts';
import type { Invocation } from '../model/result.ts';
import { Pass, type PassOptions } from './pass.ts';
import { instrumentScope, type Scope } from './scope/mutants.ts';

const MAX_DEFAULT_CONCURRENCY = 8;

export class Workspace {
  readonly root: string;
  readonly request: SessionRequest;
  /** Ends all work, and the workers with it. */
  readonly signal: AbortSignal;
  /** As it was last listed. */
  scope: Scope | undefined;
  /** By file, the regions that a compiler or a test cannot take instrumented. */
  asWritten: Record<string, string[]> | undefined;
  /** If set, a source that does not parse is left out of a listing, unless this throws. */
  onUnparsable: ((file: string, error: FlipmutError) => void) | undefined;
  #profiler = new Profiler();
  #session: Session | undefined;
  #engine: Engine | undefined;
  #files: FileKeeper | undefined;
  #scratch: string | undefined;
  /** Before a runner could change it. */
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
    this.#notices = recoverFiles(this.root);
  }

  /** Opens the runner on the first call. */
  async open(): Promise<Session> {
    if (this.#session) return this.#session;
    this.#session = await this.#profiler.phase('load the runner', () => openSession(this.request));
    if (this.#session.notice) this.#notices.push(this.#session.notice);
    return this.#session;
  }

  get concurrency(): number {
    const { settings, runner } = this.#session!;
    const cores = Math.min(os.availableParallelism(), MAX_DEFAULT_CONCURRENCY);
    return (
      settings.concurrency ?? (runner.serial ? 1 : Math.min(cores, runner.maxWorkers ?? cores))
    );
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
    const { sources } = this.scope!;
    this.#engine ??= new Engine(
      runner,
      this.concurrency,
      this.files,
      this.#plainSettings(runner.plugin, invocation),
      settings.reset,
    );
    this.files.spared = [
      ...sources.map(({ file }) => path.join(this.root, file)),
      ...runner.supportFiles,
    ];
    const edited = [...this.#edited];
    this.#edited.clear();
    await this.#engine.load(this.scope!, { edited, overlays, profiler });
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
    warmOf((await this.open()).runner);
    const engine = await this.engine(undefined, overlays);
    return engine.until(this.signal, () => work(engine.pool));
  }

  /** Runs of the runner's own command, for which the runner need not be open. */
  async plainSuite(invocation: Invocation): Promise<PlainSuite> {
    const { files, root, signal } = this;
    const plugin = await pluginFor(root, invocation);
    // That command has a global set-up of its own, which may want the same ports and files.
    await this.#engine?.pool.retireWorkers();
    await this.#session?.runner.warm?.tearDown?.();
    return new PlainSuite(this.#plainSettings(plugin, invocation), files, signal);
  }

  #plainSettings(plugin: RunnerPlugin, invocation: Invocation): PlainSettings {
    return {
      plugin,
      invocation,
      root: this.root,
      environment: this.#environment,
      scratch: this.#scratch!,
    };
  }

  /** Takes files, by absolute path, that have changed on disk. The next pass loads them anew. */
  edit(files: string[]): void {
    for (const file of files) this.#edited.add(file);
  }

  /** What to tell the user of their files. Call it while no run is under way. */
  takeNotices(): string[] {
    return [...this.#notices.splice(0), ...(this.#files?.settle() ?? [])];
  }

  get files(): FileKeeper {
    this.#scratch ??= fs.mkdtempSync(path.join(os.tmpdir(), 'flipmut-'));
    const caches = this.#session?.runner.warm?.cacheDirectories ?? [];
    return (this.#files ??= new FileKeeper({
      root: this.root,
      exempt: [this.#scratch, ...caches],
    }));
  }

  /** It can be opened again, as a changed config needs. */
  async close(): Promise<void> {
    const runner = this.#session?.runner;
    await this.#engine?.close();
    this.#notices.push(...(this.#files?.close() ?? []));
    if (this.#scratch) fs.rmSync(this.#scratch, { recursive: true, force: true, maxRetries: 2 });
    this.#session = this.#engine = this.#files = this.#scratch = this.scope = undefined;
    await runner?.close();
  }
}
