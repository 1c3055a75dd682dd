// Judges the chosen mutants, checks some verdicts in a colder tier, and judges again where they differ.
import type { Session } from '../config/session.ts';
import type { Baseline, BaselineSettings } from '../execute/baseline.ts';
import type { Engine } from '../execute/engine.ts';
import { takePlainBaseline } from '../execute/ladder.ts';
import type { Profiler } from '../execute/profiler.ts';
import { Scheduler, type Decision } from '../execute/scheduler.ts';
import { spotCheck, withoutShortcuts } from '../execute/spot-checks.ts';
import { SpoiltServer } from '../execute/turns.ts';
import type { PlacedMutant } from '../model/mutant.ts';
import { relativeTo } from '../model/paths.ts';
import type { SpotCheckCounts } from '../model/result.ts';
import { isUndetected } from '../model/verdict.ts';
import type { ResultCache } from '../store/result-cache.ts';
import type { FileBaseline } from '../verdict/calibration.ts';
import { likelyFindings, type Prospect } from '../verdict/likely-findings.ts';
import { detects } from '../verdict/policy.ts';
import type { ReachIndex } from '../verdict/reach.ts';
import { claimsToCheck, type Claim, type ColderTier } from '../verdict/spot-checks.ts';
import { judgePlainly } from './last-resort.ts';

/** Under a budget, few mutants are under way at once, so that few are left half done. */
const LANES_PER_WORKER = 4;
const SPOT_CHECK_SHARE = 0.05;
/** A survivor and a kill. */
const MIN_SPOT_CHECKS = 2;
/** What misled in one test file may do so in others, so these follow a disagreement. */
const CHECKS_AFTER_DISAGREEMENT = 20;
/** What a worker's start is taken to cost, in a pass that found all of them warm. */
const UNSEEN_START_MILLISECONDS = 1000;
const WARM_UP_MILLISECONDS = 30_000;
const REASON = 'a spot check got another verdict there';

export interface JudgingContext {
  session: Session;
  engine: Engine;
  cache: ResultCache;
  profiler: Profiler;
  concurrency: number;
  startedAt: number;
  baseline: Baseline;
  baselineSettings: BaselineSettings;
  reach: ReachIndex;
  mutants: PlacedMutant[];
  /** After a save, new workers for the sake of a check would cost more than the whole pass. */
  keepsWorkers: boolean;
}

/** Endless where a colder tier is needed, since its runs gain nothing from a warm worker. */
const timeIfAllSurvive = (prospects: Prospect[]): number =>
  prospects
    .flatMap(({ encounters }) => encounters)
    .reduce(
      (sum, { baseline: { leak, file, quickestMilliseconds } }) =>
        sum + (leak || file.needsPlain ? Infinity : quickestMilliseconds),
      0,
    );

export class Judging {
  readonly decisions = new Map<PlacedMutant, Decision>();
  readonly spotChecks: SpotCheckCounts = { checked: 0, disagreed: 0 };
  /** The mutants that go ahead of their turn. */
  early: PlacedMutant[] = [];
  readonly #context: JudgingContext;

  constructor(context: JudgingContext) {
    this.#context = context;
  }

  /** `worstFirst` gives the ids of the mutants that head the findings so far. */
  async run(
    onDecision: (mutant: PlacedMutant, decision: Decision, isFirst: boolean) => void,
    worstFirst: () => string[],
  ): Promise<void> {
    const { session, engine, cache, reach, concurrency, profiler, startedAt, keepsWorkers } =
      this.#context;
    const { runner, settings } = session;
    const common = { root: runner.root, timeoutSeconds: settings.timeout };
    const { allKillers } = settings;
    const scheduler = new Scheduler(engine.pool, reach, { ...common, recall: cache, allKillers });
    const take = (mutant: PlacedMutant, decision: Decision): void => {
      onDecision(mutant, decision, !this.decisions.has(mutant));
      this.decisions.set(mutant, decision);
    };
    const judgeAll = async (mutants: PlacedMutant[]): Promise<void> => {
      await scheduler.judgeAll(mutants, take, settings.budget && LANES_PER_WORKER * concurrency);
      await judgePlainly(this.#context, this.decisions, take);
    };
    await profiler.phase('mutants', async () => {
      const prospects = this.#prospects();
      // Under a budget, each likely survivor would take the time of several mutants that count.
      if (settings.budget === undefined) this.early = likelyFindings(prospects);
      const expectation = {
        workMilliseconds: timeIfAllSurvive(prospects),
        startMilliseconds: this.#startMilliseconds(),
      };
      await engine.pool.expecting(expectation, async () => {
        await scheduler.judgeAll(this.early, take);
        await judgeAll(this.#context.mutants.filter((mutant) => !this.early.includes(mutant)));
      });
    });

    let least =
      settings.spotChecks ?? (keepsWorkers || runner.warm?.startsSlowly ? 0 : MIN_SPOT_CHECKS);
    const until =
      settings.spotChecks === undefined
        ? Date.now() + SPOT_CHECK_SHARE * (Date.now() - startedAt)
        : 0;
    while (settings.spotChecks !== 0) {
      const { checked, disagreements } = await profiler.phase('spot checks', () =>
        spotCheck(engine, this.#claims(worstFirst), {
          ...common,
          concurrency,
          least,
          until,
          workerStartMilliseconds: this.#startMilliseconds(),
          hasGlobalSetup: runner.warm?.tearDown !== undefined,
        }),
      );
      this.spotChecks.checked += checked;
      this.spotChecks.disagreed += disagreements.size;
      if (disagreements.size === 0) break;
      const doubted = [...this.decisions]
        .filter(([mutant, { verdict, by }]) =>
          by && !allKillers
            ? disagreements.has(by)
            : (by || isUndetected(verdict.status)) &&
              reach.reachedBy(mutant).some((file) => disagreements.has(file)),
        )
        .map(([mutant]) => mutant);
      // So that an interrupt from here on leaves them without a verdict.
      for (const mutant of doubted)
        onDecision(mutant, { verdict: { status: 'Pending' }, runs: [] }, false);
      for (const [baseline, tier] of disagreements) await this.#sendDown(baseline, tier);
      await profiler.phase('mutants again', () => judgeAll(doubted));
      least = Math.max(least, CHECKS_AFTER_DISAGREEMENT);
    }
    if (keepsWorkers && this.spotChecks.checked > 0)
      await profiler.phase('spot checks', () => this.#warmUp());
  }

  #startMilliseconds(): number {
    const { count, milliseconds } = this.#context.profiler.profile.workerStarts;
    return count > 0 ? milliseconds / count : UNSEEN_START_MILLISECONDS;
  }

  /** A check ends the worker that makes it, and the next save should not wait for a new one. */
  async #warmUp(): Promise<void> {
    const { engine, baseline, concurrency } = this.#context;
    const [quickest] = baseline.files
      .filter(({ file, leak, isUnchecked }) => !file.needsPlain && !leak && !isUnchecked)
      .toSorted((a, b) => a.quickestMilliseconds - b.quickestMilliseconds);
    if (!quickest) return;
    const { file, skip, skipWaits, slowestMilliseconds } = quickest;
    const request = { file, tier: 'reload', skip, skipWaits, afterMutants: true } as const;
    const warmUp = (): Promise<unknown> =>
      engine.pool.use([file], (slot) =>
        slot.run(request, slowestMilliseconds + WARM_UP_MILLISECONDS).catch((error: unknown) => {
          if (!(error instanceof SpoiltServer)) throw error;
        }),
      );
    await Promise.all(Array.from({ length: concurrency }, warmUp));
  }

  #prospects(): Prospect[] {
    const { mutants, reach, cache } = this.#context;
    return mutants.map((mutant) => {
      const encounters = reach.encountersOf(mutant);
      const results = encounters.map(({ baseline }) =>
        cache.resultOf(mutant, baseline.file, 'usual'),
      );
      return {
        mutant,
        encounters: results.some(detects) ? [] : encounters.filter((_, at) => !results[at]),
        wasUndetected: cache.store.mutants[mutant.id]?.status === 'Survived',
      };
    });
  }

  /** Lazy, since a run may have no time for any. */
  *#claims(worstFirst: () => string[]): Generator<Claim> {
    const isOpen = (baseline: FileBaseline): boolean =>
      !baseline.file.needsPlain && baseline.leak !== REASON;
    const live = [...this.decisions].filter(([, { verdict }]) => !verdict.reused);
    const kills = live.flatMap(([mutant, { verdict, by }]) =>
      verdict.status === 'Killed' && by && isOpen(by)
        ? [{ mutant, baseline: by, isKill: true }]
        : [],
    );
    const survivors = live
      .filter(([, { verdict }]) => verdict.status === 'Survived')
      .map(([mutant]) =>
        this.#context.reach
          .reachedBy(mutant)
          .filter(isOpen)
          .map((baseline) => ({ mutant, baseline, isKill: false })),
      )
      .filter((claims) => claims.length > 0);
    const ranks = new Map((survivors.length > 1 ? worstFirst() : []).map((id, rank) => [id, rank]));
    const rankOf = ([claim]: Claim[]): number => ranks.get(claim!.mutant.id) ?? ranks.size;
    yield* claimsToCheck(
      survivors.toSorted((a, b) => rankOf(a) - rankOf(b)),
      kills,
    );
  }

  async #sendDown(old: FileBaseline, tier: ColderTier): Promise<void> {
    const { engine, cache, reach, baseline, baselineSettings } = this.#context;
    const name = relativeTo(baselineSettings.root, old.file.path);
    baseline.warnings.push(
      `A spot check disagreed with a verdict of ${name}, so all its verdicts were reached again in ${tier} runs. Those are slower; --force tries the fast way again.`,
    );
    const files = (baseline.files = baseline.files.filter((each) => each !== old));
    const kept = files.length;
    if (tier === 'fresh') {
      files.push({ ...withoutShortcuts(old), leak: REASON, isReused: false });
      cache.replaceBaseline(old.file, files[kept]!);
    } else {
      cache.keepWhyPlain(old.file, REASON);
      await takePlainBaseline(
        engine,
        [{ ...old.file, needsPlain: REASON }],
        baselineSettings,
        baseline,
      );
    }
    reach.replace(old, files.slice(kept));
  }
}
