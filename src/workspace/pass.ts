import { EventEmitter, on } from 'node:events';
import path from 'node:path';
import { gateSettingsOf } from '../config/gate-settings.ts';
import type { Session, SessionRequest } from '../config/session.ts';
import type { Baseline } from '../execute/baseline.ts';
import type { Engine } from '../execute/engine.ts';
import type { Profiler } from '../execute/profiler.ts';
import { probesOf } from '../execute/source-texts.ts';
import { Interrupted } from '../execute/worker.ts';
import { FlipmutError } from '../model/errors.ts';
import { relativeTo } from '../model/paths.ts';
import type { PlacedMutant } from '../model/mutant.ts';
import type { BaselineNews, RunPlan } from '../model/reporter.ts';
import type { FileResult, Impact, JudgedMutant, JudgedRun } from '../model/result.ts';
import type { Verdict } from '../model/verdict.ts';
import { environmentChoicesIn } from '../mutate/environment-choices.ts';
import type { InstrumentedFile } from '../mutate/instrument.ts';
import type { Store } from '../store/format.ts';
import { Codebase } from '../store/known/codebase.ts';
import type { Identified } from '../store/known/inventory.ts';
import { recordRun } from '../store/record.ts';
import { ResultCache } from '../store/result-cache.ts';
import { writeRunNotes } from '../store/run-notes.ts';
import { StoreFile } from '../store/store.ts';
import { asWrittenNotices } from './step-downs.ts';
import { ReachIndex } from '../verdict/reach.ts';
import { behindBuild, buildNotice } from './behind-build.ts';
import { Judging, workloadOf } from './judging.ts';
import { newInChanges, newInHistory, readLists, withNovelty, type Lists } from './novelty.ts';
import { hasProjectScope, livingIn, remember, type Remembering } from './remember.ts';
import { ResultBuilder } from './result-builder.ts';
import { choose, inOrderOfValue, seedOf, shardOf } from './scope/choice.ts';
import { hasLineRanges } from './scope/files.ts';
import { narrow, type Focus } from './scope/focus.ts';
import { GitChanges } from './scope/git.ts';
import type { Scope } from './scope/mutants.ts';
import { RelatedTests } from './scope/related.ts';
import { sinceFocus } from './scope/since.ts';
import { describeShard } from './shard.ts';
import { TypeCheck } from './typecheck.ts';

/** Each retry leaves more code as written. After these, what still fails gets plain runs. */
const MAX_RETRIES = 3;
/** Saving along the way lets even a run that is killed outright be resumed. */
const SAVE_EVERY_MILLISECONDS = 60_000;
/** After so many findings that real edits have overruled, the next is not checked. */
const MAX_CONFIRMATIONS = 20;
const CHOOSES_ENVIRONMENT: Verdict = {
  status: 'Ignored',
  statusReason:
    'It could point the tests at another environment or database, on a server that they did not start',
};

export interface PassOptions {
  /** Ends the pass early. By default, the workspace's. */
  signal?: AbortSignal;
  /** In place of the `since` option. */
  focus?: Focus;
  /** Only these mutants are listed and judged, and only the tests that may load their files run. */
  targets?: (mutant: PlacedMutant) => boolean;
  /** More passes will follow, which may concern any file. */
  isOneOfMany?: boolean;
  /** The baseline covers every test file, even where there is nothing to mutate. */
  checksEveryFile?: boolean;
}

function requireTests({ runner: { testFiles, root, plugin }, invocation }: Session): void {
  if (testFiles.length > 0) return;
  const filters = invocation.filters.map((filter) => `"${filter}"`).join(' or ');
  throw new FlipmutError(
    filters
      ? `No test file matches ${filters}. To name the files to mutate, use --mutate.`
      : `No test files were found in ${root}. Write a test, or point --config at the ${plugin.name} config that finds them.`,
  );
}

/** The part of `Workspace` that a pass uses. */
interface PassOwner {
  readonly root: string;
  readonly request: SessionRequest;
  readonly concurrency: number;
  asWritten: Store['asWritten'];
  list(only?: Focus['concerns']): Promise<Scope>;
  leaveAsWritten(file: string, regions: string[]): void;
  engine(profiler: Profiler): Promise<Engine>;
  takeNotices(): string[];
}

/** What a pass is given, and what it reads before it lists the sources. */
interface PassStart {
  workspace: PassOwner;
  session: Session;
  profiler: Profiler;
  options: PassOptions;
  storeFile: StoreFile;
  store: Store;
  startedAt: number;
}

interface MutantChoice {
  /** The sources with the mutants that the result lists. */
  listed: InstrumentedFile[];
  /** The listed mutants that are to be judged, by all shards and by this one. */
  chosen: PlacedMutant[];
  own: PlacedMutant[];
  builder: ResultBuilder;
}

const scopeOf = (workspace: PassOwner, { isOneOfMany, focus }: PassOptions): Promise<Scope> =>
  workspace.list(isOneOfMany ? undefined : focus?.concerns);

/** A round of the kernel's work. `judge` takes the baseline if nobody has, and `finish` may come at any time. */
export class Pass {
  cache: ResultCache;
  readonly #workspace: PassOwner;
  readonly #session: Session;
  readonly #profiler: Profiler;
  readonly #options: PassOptions;
  readonly #storeFile: StoreFile;
  readonly #lists: Lists;
  readonly #gate: ReturnType<typeof gateSettingsOf>;
  readonly #startedAt: number;
  readonly #seed: number | undefined;
  #scope: Scope;
  #choice: MutantChoice;
  #ready: { engine: Engine; judging: Judging } | undefined;
  #baseline: Promise<(Baseline & BaselineNews) | undefined> | undefined;
  #impact: Impact | undefined;
  #changesTests = false;
  #isOverBudget = false;
  #atBase = new Map<string, boolean>();
  readonly #warnings: string[] = [];
  readonly #typeCheck: TypeCheck | undefined;
  /** The mutants that have their verdict before any has run. */
  #rejected = new Map<PlacedMutant, Verdict>();

  static async plan(
    workspace: PassOwner,
    session: Session,
    profiler: Profiler,
    given: PassOptions,
  ) {
    requireTests(session);
    const startedAt = Date.now();
    const { runner, settings } = session;
    const storeFile = new StoreFile(workspace.root);
    const store = storeFile.read();
    const options = { ...given };
    if (settings.since) options.focus ??= sinceFocus(runner, settings.since, settings, store);
    if (!settings.force) workspace.asWritten ??= store.asWritten;
    const start = { workspace, session, profiler, options, storeFile, store, startedAt };
    return new Pass(start, await scopeOf(workspace, options));
  }

  private constructor(start: PassStart, scope: Scope) {
    const { workspace, session, options, store, startedAt } = start;
    this.#workspace = workspace;
    this.#session = session;
    this.#profiler = start.profiler;
    this.#options = options;
    this.#storeFile = start.storeFile;
    this.#startedAt = startedAt;
    this.#seed = seedOf(session.settings);
    this.#lists = readLists(workspace.root);
    this.#gate = gateSettingsOf(session.settings, workspace.root);
    this.#scope = scope;
    this.cache = new ResultCache(session, store, scope.sources, startedAt);
    this.#choice = this.#choose();
    if (session.settings.typecheck)
      this.#typeCheck = new TypeCheck(session, scope.files, startedAt, options.signal);
  }

  async #instrumentAgain(): Promise<void> {
    this.#scope = await scopeOf(this.#workspace, this.#options);
    this.cache = new ResultCache(
      this.#session,
      this.cache.store,
      this.#scope.sources,
      this.#startedAt,
    );
    this.#choice = this.#choose();
  }

  /** Under a focus nothing is listed until the baseline shows which mutants the change concerns. */
  #choose(listed = this.#options.focus ? [] : this.#targeted()): MutantChoice {
    const { settings } = this.#session;
    const all = listed.flatMap(({ mutants }) => mutants);
    const chosen = choose(all, settings, this.#seed);
    const own = shardOf(chosen, settings.shard);
    return { listed, chosen, own, builder: new ResultBuilder(this.root, listed, own) };
  }

  #targeted(): InstrumentedFile[] {
    const { targets } = this.#options;
    if (!targets) return this.#scope.sources;
    return this.#scope.sources
      .map((source) => ({ ...source, mutants: source.mutants.filter(targets) }))
      .filter(({ mutants }) => mutants.length > 0);
  }

  get root(): string {
    return this.#workspace.root;
  }

  get plan(): RunPlan {
    const { runner, settings } = this.#session;
    return {
      runner: runner.plugin.name,
      scopeReason: this.#scope.reason,
      runnerTitle: runner.plugin.title,
      sources: this.#scope.sources,
      mutantCount: this.#choice.own.length,
      testFileCount: runner.testFiles.length,
      seed: this.#seed,
      followsChanges: this.#options.focus !== undefined,
      tellsNew: Boolean(this.#lists.known ?? (settings.onlyNew && settings.since)),
    };
  }

  /** Runs the tests without a mutant. Undefined if there is nothing to run, or on the signal. */
  baseline(onFileDone = (): void => {}): Promise<(Baseline & BaselineNews) | undefined> {
    return (this.#baseline ??= this.#takeBaseline(onFileDone, 0, this.#session.settings.allTests));
  }

  async #takeBaseline(
    onFileDone: () => void,
    retries: number,
    skipsNoFile = false,
  ): Promise<(Baseline & BaselineNews) | undefined> {
    const { runner, settings } = this.#session;
    const { root } = runner;
    const { sources, files } = this.#scope;
    const { focus, checksEveryFile, targets } = this.#options;
    const { cache } = this;
    const wanted = targets ? this.#choice.listed : sources;
    if (wanted.length === 0 && !checksEveryFile) return undefined;
    const engine = await this.#workspace.engine(this.#profiler);
    this.#typeCheck?.begin(this.#choice.listed, this.#choice.own);
    const related = new RelatedTests(
      runner,
      new Set(wanted.map(({ file }) => path.join(root, file))),
      cache.imports,
    );
    let hasSkipped = false;
    const isRelated = async (file: (typeof runner.testFiles)[number]): Promise<boolean> => {
      const mayLoad = skipsNoFile || (await related.mayLoadScope(file));
      hasSkipped ||= !mayLoad;
      return mayLoad;
    };
    const baselineSettings = {
      ...settings,
      root,
      sources,
      recall: cache,
      checksEveryFile,
      wanted: new Set(this.#mayBeJudged().map(({ index }) => index)),
      isRelated,
      onFileDone,
    };
    const baseline = await this.#work(engine, () =>
      this.#profiler.phase('baseline', () =>
        engine.baseline(baselineSettings, retries < MAX_RETRIES),
      ),
    );
    if (!baseline) return undefined;
    if ('asWritten' in baseline) {
      for (const [file, regions] of baseline.asWritten)
        this.#workspace.leaveAsWritten(relativeTo(root, file), regions);
      await this.#instrumentAgain();
      return this.#takeBaseline(() => {}, retries + 1, skipsNoFile);
    }
    // A source that no test imports may still be loaded by a package, as a migration is.
    if (hasSkipped && !this.#meetsEverySource(baseline))
      return this.#takeBaseline(() => {}, retries, true);
    baseline.stepDowns.push(...asWrittenNotices(sources));
    if (focus) {
      const narrowed = narrow(focus, root, sources, files, baseline, cache);
      this.#impact = narrowed.impact;
      this.#changesTests = narrowed.changesTests;
      this.#choice = this.#choose(narrowed.sources);
    }
    let mutants = inOrderOfValue(this.#choice.own, cache.store, settings.budget !== undefined);
    const mutantCount = mutants.length;
    const typeCheck = this.#typeCheck;
    if (typeCheck) {
      const rejected = () => typeCheck.rejectedOf(this.#choice.listed, mutants);
      this.#rejected = await this.#profiler.phase('type check', rejected);
    }
    const withServers = baseline.files.filter(({ recordings }) =>
      recordings.some((it) => it.usesServer),
    );
    if (withServers.length > 0) {
      const choices = environmentChoicesIn(sources);
      const { isReached } = new ReachIndex(root, withServers, mutants);
      for (const mutant of mutants)
        if (choices.has(mutant) && isReached(mutant))
          this.#rejected.set(mutant, CHOOSES_ENVIRONMENT);
    }
    mutants = mutants.filter((mutant) => !this.#rejected.has(mutant));
    const reach = new ReachIndex(root, baseline.files, mutants);
    const paths = sources.map(({ file }) => path.join(root, file));
    reach.markBypassed(engine.bypassedSources());
    const behind = behindBuild(runner, baseline.files, cache.fileUsage().used, paths);
    reach.markBypassed(behind.sources);
    this.#session.invocation.builds = behind.builds.length > 0 ? behind.builds : undefined;
    baseline.stepDowns.push(...behind.builds.map(buildNotice));
    this.#choice.builder.setBaseline(baseline, reach);
    const judging = new Judging({
      session: this.#session,
      profiler: this.#profiler,
      concurrency: this.#workspace.concurrency,
      startedAt: this.#startedAt,
      isAfterSave: this.#options.isOneOfMany === true,
      baselineSettings: { ...baselineSettings, onFileDone() {} },
      engine,
      cache,
      baseline,
      reach,
      mutants,
    });
    this.#ready = { engine, judging };
    const testsRunOnce = baseline.files
      .flatMap(({ isUnchecked, recording }) => (isUnchecked ? recording.tests : []))
      .filter(({ state }) => state !== 'skipped').length;
    return {
      ...baseline,
      tests: reach.tests,
      testsRunOnce,
      mutantCount,
      workload: new Map(judging.prospects.map((it) => [it.mutant.id, workloadOf(it)])),
      impact: this.#impact,
    };
  }

  /**
   * Each verdict as it is reached, until all are in, the budget ends or the signal comes. A spot
   * check may still change one, which only the result then shows. `rank` gives the ids of the
   * undetected mutants that matter most, and that are checked first.
   */
  async *judge(rank = (_files: FileResult[]): string[] => []): AsyncGenerator<JudgedMutant> {
    await this.baseline();
    if (!this.#ready) return;
    const { engine, judging } = this.#ready;
    yield* [...this.#rejected].map(([mutant, verdict]) =>
      this.#choice.builder.add(mutant, verdict),
    );
    const { budget = Infinity } = this.#session.settings;
    const endBudget = (): void => {
      this.#isOverBudget =
        judging.decisions.size + this.#rejected.size < this.plan.mutantCount ||
        judging.spotChecks.disagreed > 0;
      void engine.pool.halt();
    };
    const left = this.#startedAt + 1000 * budget - Date.now();
    const timer = setTimeout(endBudget, Math.min(left, 2 ** 31 - 1));
    if (left <= 0) void engine.pool.halt();
    const events = new EventEmitter();
    const verdicts = on(events, 'verdict', { close: ['end'] }) as AsyncIterable<[JudgedMutant]>;
    const done = this.#work(engine, () =>
      judging.run(
        (mutant, { verdict }, isFirst) => {
          if (this.#typeCheck?.holdsBack(mutant, verdict)) return;
          const judged = this.#choice.builder.add(mutant, verdict);
          if (isFirst) events.emit('verdict', judged);
        },
        () => rank(this.#build().files),
      ),
    ).finally(() => {
      if (left <= 0) endBudget();
      events.emit('end');
    });
    // The error is thrown below, once the verdicts before it have been read.
    done.catch(() => {});
    try {
      for await (const [judged] of verdicts) yield judged;
    } finally {
      clearTimeout(timer);
      await engine.pool.halt();
      await done;
    }
    if (this.#typeCheck) yield* this.#heldBack(this.#typeCheck);
  }

  /**
   * Before findings fail a gate, a real edit confirms the worst. `worstOf` gives the id of that
   * mutant, in a result that tells what is new.
   */
  async confirm(worstOf: (run: JudgedRun) => string | undefined): Promise<void> {
    if (!this.#ready || this.#session.settings.spotChecks === 0) return;
    const { engine, judging } = this.#ready;
    engine.pool.resume();
    for (let count = 0; count < MAX_CONFIRMATIONS; count++) {
      const id = worstOf(this.#preview());
      const mutant = this.#choice.chosen.find((each) => each.id === id);
      const verdict =
        mutant &&
        (await this.#profiler.phase('spot checks', () =>
          this.#work(engine, () => judging.confirm(mutant)),
        ));
      if (!mutant || !verdict) return;
      this.#choice.builder.add(mutant, verdict);
    }
  }

  /**
   * With no known list, only the base commit can tell whether a changed test has lost a kill.
   * `gatedIn` gives the ids of the mutants that would fail the gate if they were new.
   */
  async compareWithBase(
    gatedIn: (run: JudgedRun) => string[],
    verdictsAt: (base: string, mutants: Identified[]) => Promise<Map<string, boolean>>,
  ): Promise<void> {
    const { signal } = this.#options;
    if (!this.#ready || !this.#changesTests || this.#lists.known || signal?.aborted) return;
    const run = this.#preview();
    const ids = new Set(gatedIn(run));
    const gated = new Codebase(this.root, run.files).undetected().filter(({ id }) => ids.has(id));
    const base = run.novelty?.base;
    if (!base || gated.length === 0) return;
    await this.#ready.engine.makeWayForCommand();
    try {
      this.#atBase = await verdictsAt(base, gated);
    } catch (error) {
      if (!(error instanceof FlipmutError)) throw error;
      this.#atBase = new Map(gated.map(({ id }) => [id, true]));
      this.#warnings.push(
        `Old gaps count as new here, because the base commit's tests do not run: ${error.message}`,
      );
    }
  }

  /** The result so far, with what is new in it. Nothing is stored. */
  #preview(): JudgedRun {
    const [run, store] = [this.#build(), structuredClone(this.cache.store)];
    const how = this.#remembering(run, store);
    return how.label({ ...run, history: recordRun(store, run, how) });
  }

  /** Stores what has been learnt, and returns the result as far as it goes. */
  async finish(): Promise<JudgedRun> {
    this.#typeCheck?.end();
    let result = this.#build();
    result.warnings.push(...(this.#typeCheck?.warnings ?? []));
    result.shard = describeShard(
      this.#session,
      this.#choice.listed,
      this.#choice.chosen,
      this.cache,
    );
    await this.#storeFile.update((store) => {
      this.cache.saveTo(store);
      store.asWritten = this.#workspace.asWritten;
      result = remember(store, result, this.#remembering(result, store));
    });
    writeRunNotes(
      result,
      new Map([...(this.#ready?.judging.decisions ?? [])].map(([{ id }, { runs }]) => [id, runs])),
    );
    result.warnings.push(
      ...this.#warnings,
      ...this.#workspace.takeNotices(),
      ...this.#storeFile.warnings,
      ...this.cache.whyNotReused(),
    );
    return result;
  }

  #remembering(result: JudgedRun, store: Store): Remembering {
    const { settings } = this.#session;
    const { root, request } = this.#workspace;
    const { sources, files } = this.#scope;
    const whole = hasLineRanges(settings.mutate) ? [] : sources;
    // What another config file leaves out has not left the project.
    const isOtherConfig = request.fileOptions !== undefined;
    const changes = settings.since === undefined ? undefined : new GitChanges(root, settings.since);
    return {
      living: livingIn(root, whole, isOtherConfig || request.options.operators !== undefined),
      scope: !isOtherConfig && hasProjectScope(request.options, result) ? files : undefined,
      base: changes?.base,
      extendsTrend: !settings.shard,
      settings,
      given: request.options,
      sources,
      label: (run) =>
        withNovelty(
          run,
          this.#lists,
          changes ? newInChanges(changes, store, this.#atBase) : newInHistory(run),
          files,
        ),
    };
  }

  /** Whether some test loads each source that has a mutant to judge. */
  #meetsEverySource({ files }: Baseline): boolean {
    const recordings = files.flatMap((file) => file.recordings);
    const hit = new Set(recordings.flatMap(({ probes }) => probes.map(([probe]) => probe)));
    const read = new Set(recordings.flatMap((it) => [...it.loadedElsewhere, ...it.bypassed]));
    const wanted = new Set(this.#mayBeJudged().map(({ file }) => file));
    return this.#scope.sources.every(
      (source) =>
        !wanted.has(source.file) ||
        read.has(path.join(this.root, source.file)) ||
        probesOf(source).some((probe) => hit.has(probe)),
    );
  }

  /** Before the baseline, which alone shows what mutants a changed test concerns. */
  #mayBeJudged(): PlacedMutant[] {
    const { focus } = this.#options;
    const { sources, files } = this.#scope;
    if (!focus) return this.#choice.own;
    const mayChangeTests = [...focus.files].some((file) => !files.has(file));
    return sources.flatMap((source) =>
      mayChangeTests ? source.mutants : source.mutants.filter(focus.changedIn(source)),
    );
  }

  async *#heldBack(typeCheck: TypeCheck): AsyncGenerator<JudgedMutant> {
    const held = await this.#profiler.phase('type check', () => typeCheck.release());
    for (const [mutant, verdict] of held) {
      if (verdict) yield this.#choice.builder.add(mutant, verdict);
      else this.#isOverBudget ||= !this.#options.signal?.aborted;
    }
  }

  #build(): JudgedRun {
    const { settings, invocation } = this.#session;
    const { focus, signal } = this.#options;
    this.#choice.builder.early = this.#ready?.judging.early ?? [];
    return this.#choice.builder.build({
      invocation,
      ...this.#gate,
      // A shard's score is not the project's, so the threshold waits for `merge`.
      threshold: settings.shard ? undefined : settings.threshold,
      seed: this.#seed,
      interrupted: signal?.aborted === true,
      profile: this.#profiler.profile,
      impact: this.#impact ?? (focus && { changed: [], modules: [], tests: [] }),
      budget: this.#isOverBudget ? settings.budget : undefined,
      spotChecks: this.#ready?.judging.spotChecks ?? { checked: 0, disagreed: 0 },
    });
  }

  /** Saves what is learnt along the way, and before any error. Undefined if the work is interrupted. */
  async #work<T>(engine: Engine, work: () => Promise<T>): Promise<T | undefined> {
    const save = (): Promise<void> => this.#storeFile.update((store) => this.cache.saveTo(store));
    const timer = setInterval(() => void save(), SAVE_EVERY_MILLISECONDS);
    try {
      return await engine.until(this.#options.signal, work);
    } catch (error) {
      if (error instanceof Interrupted) return undefined;
      this.#typeCheck?.end();
      await save();
      throw error;
    } finally {
      clearInterval(timer);
    }
  }
}
