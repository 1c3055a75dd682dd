// The stages of a run, in order. Watch mode goes through them again with the same workers.
import os from 'node:os';
import path from 'node:path';
import type { Settings } from '../config/options.ts';
import type { Baseline } from '../execute/baseline.ts';
import { Engine } from '../execute/engine.ts';
import { Profiler } from '../execute/profiler.ts';
import { ResultBuilder } from '../workspace/result-builder.ts';
import { Interrupted } from '../execute/worker.ts';
import { withFindings } from '../report/findings/index.ts';
import { ResultCache, type FileUsage } from '../store/result-cache.ts';
import { StoreFile } from '../store/store.ts';
import { remember, savingAlong } from '../workspace/upkeep.ts';
import type { InstrumentedFile } from '../mutate/instrument.ts';
import { FlipmutError, NoTestFileMatches } from '../model/errors.ts';
import type { PlacedMutant } from '../model/mutant.ts';
import type { Impact, RunResult } from '../model/result.ts';
import type { Runner } from '../model/runner.ts';
import { createReporter } from '../report/index.ts';
import type { Reporter } from '../model/reporter.ts';
import { choose, inOrderOfValue, seedOf, shardOf } from '../workspace/scope/choice.ts';
import { narrow, type Focus } from '../workspace/scope/focus.ts';
import { instrumentScope, type Scope } from '../workspace/scope/mutants.ts';
import { RelatedTests } from '../workspace/scope/related.ts';
import { sinceFocus } from '../workspace/scope/since.ts';
import type { Session } from '../config/session.ts';
import { describeShard } from '../workspace/shard.ts';

const MAX_DEFAULT_CONCURRENCY = 8;
/** Under a budget, few mutants are under way at once, so that few are left half done. */
const LANES_PER_WORKER = 4;

/** The reason with which watch mode aborts a pass that a save has made stale. */
export const SUPERSEDED = Symbol('superseded');

export interface RunHooks {
  /** The baseline covers every test file, even where there is nothing to mutate. */
  checksEveryFile?: boolean;
  /** Returning `stop` leaves the mutants pending. */
  onBaseline?(
    baseline: Baseline,
    context: { runner: Runner; sources: InstrumentedFile[]; settings: Settings },
  ): 'stop' | void;
}

export interface RunOrder {
  profiler?: Profiler;
  signal?: AbortSignal;
  hooks?: RunHooks;
  /** In place of the `since` option. */
  focus?: Focus;
  keepsWorkers?: boolean;
  notices?: string[];
  /** Told which files the tests have used and written, however the pass ends. */
  onFileUsage?(usage: FileUsage): void;
}

/** One pass through the stages, and what it has reached so far. */
interface Pass extends RunOrder {
  profiler: Profiler;
  startedAt: number;
  scope: Scope;
  cache: ResultCache;
  reporter: Required<Reporter>;
  seed: number | undefined;
  /** The sources with the mutants that the result lists, and those of them that are to be judged. */
  listed: InstrumentedFile[];
  chosen: PlacedMutant[];
  builder: ResultBuilder;
  impact?: Impact;
  isOverBudget?: boolean;
  notices: string[];
}

const mutantsOf = (sources: InstrumentedFile[]): PlacedMutant[] =>
  sources.flatMap(({ mutants }) => mutants);

function requireTests({ runner: { testFiles, root, plugin }, invocation }: Session): void {
  if (testFiles.length > 0) return;
  const filters = invocation.filters.map((filter) => `"${filter}"`).join(' or ');
  throw new (filters ? NoTestFileMatches : FlipmutError)(
    filters
      ? `No test file matches ${filters}. To name the files to mutate, use --mutate.`
      : `No test files were found in ${root}. Write a test, or point --config at the ${plugin.name} config that finds them.`,
  );
}

export class Stages {
  /** The code that the workers have. */
  scope: Scope | undefined;
  /** The files, by absolute path, that warm workers must read again. */
  readonly saved = new Set<string>();
  readonly #session: Session;
  readonly #concurrency: number;
  #engine: Engine | undefined;

  constructor(session: Session) {
    const { settings, runner } = (this.#session = session);
    this.#concurrency =
      settings.concurrency ??
      (runner.serial ? 1 : Math.min(os.availableParallelism(), MAX_DEFAULT_CONCURRENCY));
  }

  async run(order: RunOrder): Promise<RunResult> {
    const { runner, settings, invocation } = this.#session;
    requireTests(this.#session);
    const storeFile = new StoreFile(runner.root);
    const pass = await this.#plan(order, storeFile);
    const { reporter, cache, scope, seed, signal, profiler } = pass;
    try {
      const mutantCount = shardOf(pass.chosen, settings.shard).length;
      reporter.onStart({
        runner: runner.plugin.name,
        runnerTitle: runner.plugin.title,
        sources: scope.sources,
        mutantCount,
        testFileCount: runner.testFiles.length,
        seed,
        followsChanges: pass.focus !== undefined,
      });
      if (scope.sources.length > 0 || pass.hooks?.checksEveryFile)
        await savingAlong(storeFile, cache, () => this.#mutate(pass));
      const built = pass.builder.build({
        invocation,
        // A shard's score is not the project's, so the threshold waits for `merge`.
        threshold: settings.shard ? undefined : settings.threshold,
        seed,
        interrupted: signal?.aborted === true,
        profile: profiler.profile,
        impact: pass.impact ?? (pass.focus && { changed: [], modules: [], tests: [] }),
        budget: pass.isOverBudget ? settings.budget : undefined,
        shard: settings.shard && describeShard(this.#session, pass.listed, pass.chosen, cache),
      });
      built.warnings.push(...pass.notices);
      const result = withFindings(
        await remember(built, storeFile, cache, scope.sources, this.#session),
        settings,
      );
      // A save that cancels a pass starts the next one, which reports for both.
      if (signal?.reason !== SUPERSEDED) await reporter.onEnd(result);
      return result;
    } finally {
      reporter.close();
    }
  }

  async close(): Promise<void> {
    this.#engine?.close();
    await this.#session.runner.close();
  }

  async #plan(order: RunOrder, storeFile: StoreFile): Promise<Pass> {
    const { runner, settings } = this.#session;
    const { profiler = new Profiler() } = order;
    const startedAt = Date.now();
    const store = storeFile.read();
    const seed = seedOf(settings);
    const focus =
      order.focus ??
      (settings.since === undefined
        ? undefined
        : sinceFocus(runner, settings.since, settings.changedLines, store));
    // The next save may concern any file.
    const only = order.keepsWorkers ? undefined : focus?.concerns;
    const scope = await profiler.phase('instrument', () =>
      instrumentScope(runner, settings, { only, earlier: this.scope }),
    );
    const listed = focus ? [] : scope.sources;
    return {
      ...order,
      profiler,
      startedAt,
      notices: order.notices ?? [],
      focus,
      scope,
      seed,
      listed,
      chosen: choose(mutantsOf(listed), settings, seed),
      cache: new ResultCache(this.#session, store, scope.sources, startedAt),
      builder: new ResultBuilder(runner.root, listed),
      reporter: createReporter(settings, runner.root),
    };
  }

  async #mutate(pass: Pass): Promise<void> {
    const { runner } = this.#session;
    const { scope, profiler, signal } = pass;
    const renewed = scope.sources.filter((source) => !this.scope?.sources.includes(source));
    const changedFiles = [
      ...this.saved,
      ...renewed.map(({ file }) => path.join(runner.root, file)),
    ];
    this.saved.clear();
    await this.#engine?.update(scope, changedFiles, profiler);
    const engine = (this.#engine ??= await Engine.start(
      runner,
      scope,
      this.#concurrency,
      profiler,
    ));
    this.scope = scope;
    const stop = (): void => void (signal?.reason === SUPERSEDED ? engine.halt() : engine.close());
    signal?.addEventListener('abort', stop);
    try {
      if (signal?.aborted) stop();
      const baseline = await profiler.phase('baseline', () => this.#takeBaseline(engine, pass));
      if (pass.focus) this.#narrow(pass, pass.focus, baseline);
      await this.#judge(engine, pass, baseline);
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
    } finally {
      signal?.removeEventListener('abort', stop);
      if (pass.keepsWorkers) await engine.halt();
      else engine.close();
      pass.notices.push(...engine.files.settle(), ...engine.notices.splice(0));
      pass.onFileUsage?.(pass.cache.fileUsage());
    }
  }

  #takeBaseline(
    engine: Engine,
    { scope: { sources }, cache, reporter, hooks }: Pass,
  ): Promise<Baseline> {
    const { runner, settings } = this.#session;
    const { root } = runner;
    const related = new RelatedTests(
      runner,
      new Set(sources.map(({ file }) => path.join(root, file))),
    );
    return engine.baseline({
      ...settings,
      root,
      sources,
      recall: cache,
      checksEveryFile: hooks?.checksEveryFile,
      isRelated: async (file) => settings.allTests || related.mayLoadScope(file),
      onFileDone: () => reporter.onTestFileChecked(),
    });
  }

  #narrow(pass: Pass, focus: Focus, baseline: Baseline): void {
    const { runner, settings } = this.#session;
    const { sources, impact } = narrow(
      focus,
      runner.root,
      pass.scope.sources,
      pass.scope.files,
      baseline,
      pass.cache,
    );
    pass.listed = sources;
    pass.impact = impact;
    pass.chosen = choose(mutantsOf(sources), settings, pass.seed);
    pass.builder = new ResultBuilder(runner.root, sources);
  }

  async #judge(engine: Engine, pass: Pass, baseline: Baseline): Promise<void> {
    const { runner, settings } = this.#session;
    const { budget, shard, timeout } = settings;
    const { builder, reporter, cache } = pass;
    const mutants = inOrderOfValue(shardOf(pass.chosen, shard), cache.store, budget !== undefined);
    const reach = engine.reachOf(baseline, mutants);
    builder.setBaseline(baseline, reach);
    reporter.onBaseline({
      tests: reach.tests,
      flakyTests: baseline.flakyTests,
      mutantCount: mutants.length,
      impact: pass.impact,
    });
    if (pass.hooks?.onBaseline?.(baseline, { runner, sources: pass.listed, settings }) === 'stop')
      return;

    const endBudget = (): void => {
      pass.isOverBudget = true;
      void engine.halt();
    };
    const timer =
      budget &&
      setTimeout(endBudget, Math.min(pass.startedAt + 1000 * budget - Date.now(), 2 ** 31 - 1));
    const lanes = budget && LANES_PER_WORKER * this.#concurrency;
    const judge = engine.judgeFor(reach, timeout, cache);
    await pass.profiler
      .phase('mutants', () =>
        judge.judgeAll(
          mutants,
          (mutant, verdict) => reporter.onVerdict(builder.add(mutant, verdict)),
          lanes,
        ),
      )
      .finally(() => clearTimeout(timer));
  }
}
