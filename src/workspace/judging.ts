// Judges the chosen mutants, checks some verdicts by real edits, and judges again where they differ.
import type { Session } from '../config/session.ts';
import { BadBaseline } from '../execute/bad-baseline.ts';
import type { Baseline, BaselineSettings } from '../execute/baseline.ts';
import type { Engine } from '../execute/engine.ts';
import { takePlainBaseline } from '../execute/ladder.ts';
import { onPlainTier, wholeSuite } from '../execute/plain-baseline.ts';
import type { Profiler } from '../execute/profiler.ts';
import { Scheduler, type Decision } from '../execute/scheduler.ts';
import { spotCheck, withoutShortcuts, type CheckSettings } from '../execute/spot-checks.ts';
import type { PlacedMutant } from '../model/mutant.ts';
import { relativeTo } from '../model/paths.ts';
import type { SpotCheckCounts } from '../model/result.ts';
import { plural } from '../model/spelling.ts';
import { isUndetected, type Verdict } from '../model/verdict.ts';
import type { ResultCache } from '../store/result-cache.ts';
import { unrecordedBaseline, type FileBaseline } from '../verdict/calibration.ts';
import { verdictOf } from '../verdict/policy.ts';
import type { Encounter, ReachIndex } from '../verdict/reach.ts';
import { claimsToCheck, type Claim } from '../verdict/spot-checks.ts';
import { detects } from '../verdict/trial-result.ts';

/** Under a budget, few mutants are under way at once, so that few are left half done. */
const LANES_PER_WORKER = 4;
const SPOT_CHECK_SHARE = 0.05;
/** What misled in one test file may do so in others, so these follow a disagreement. */
const CHECKS_AFTER_DISAGREEMENT = 20;
/** What a worker's start is taken to cost, in a pass that found all of them warm. */
const UNSEEN_START_MILLISECONDS = 1000;
/** What the project's own command is taken to add to a worker's start. */
const COMMAND_START_MILLISECONDS = 1000;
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
  isAfterSave: boolean;
}

interface Prospect {
  mutant: PlacedMutant;
  /** The meetings with test files that have no stored result. */
  encounters: Encounter[];
}

export const workloadOf = ({ encounters }: Prospect): number =>
  encounters.reduce((sum, { baseline }) => sum + baseline.quickestMilliseconds, 0);

export class Judging {
  readonly decisions = new Map<PlacedMutant, Decision>();
  readonly spotChecks: SpotCheckCounts = { checked: 0, disagreed: 0 };
  readonly prospects: Prospect[];
  /** The mutants that go ahead of their turn. */
  readonly early: PlacedMutant[];
  readonly #context: JudgingContext;
  readonly #checkSettings: CheckSettings;

  constructor(context: JudgingContext) {
    const { mutants, reach, cache, session, isAfterSave } = (this.#context = context);
    const { runner, settings } = session;
    this.#checkSettings = { root: runner.root, timeoutSeconds: settings.timeout };
    this.prospects = mutants.map((mutant) => {
      const encounters = reach.encountersOf(mutant);
      const results = encounters.map(({ baseline }) =>
        cache.resultOf(mutant, baseline.file, 'usual'),
      );
      return {
        mutant,
        encounters: results.some(detects) ? [] : encounters.filter((_, at) => !results[at]),
      };
    });
    // After a save, the user waits to hear whether the open findings are closed.
    this.early = (isAfterSave && settings.budget === undefined ? mutants : []).filter(({ id }) =>
      isUndetected(cache.store.mutants[id]?.status ?? 'Pending'),
    );
  }

  /** `worstFirst` gives the ids of the mutants that head the findings so far. */
  async run(
    onDecision: (mutant: PlacedMutant, decision: Decision, isFirst: boolean) => void,
    worstFirst: () => string[],
  ): Promise<void> {
    const { session, engine, cache, reach, concurrency, profiler, startedAt } = this.#context;
    const { allKillers, budget, spotChecks } = session.settings;
    const schedulerSettings = { ...this.#checkSettings, recall: cache, allKillers };
    const scheduler = new Scheduler(engine.pool, reach, schedulerSettings);
    const take = (mutant: PlacedMutant, decision: Decision): void => {
      onDecision(mutant, decision, !this.decisions.has(mutant));
      this.decisions.set(mutant, decision);
    };
    const judgeAll = (mutants: PlacedMutant[]): Promise<void> =>
      scheduler.judgeAll(mutants, take, budget && LANES_PER_WORKER * concurrency);
    await profiler.phase('mutants', async () => {
      await this.#coverBypassed();
      // Runs on a colder tier gain nothing from a warm worker, so any number of workers will do.
      const isCold = this.prospects.some(({ encounters }) =>
        encounters.some(({ baseline }) => baseline.stepDown),
      );
      const work = this.prospects.reduce((sum, prospect) => sum + workloadOf(prospect), 0);
      const expectation = {
        workMilliseconds: isCold ? Infinity : work,
        startMilliseconds: this.#startMilliseconds(),
      };
      await engine.pool.expecting(expectation, async () => {
        await scheduler.judgeAll(this.early, take);
        await judgeAll(this.#context.mutants.filter((mutant) => !this.early.includes(mutant)));
      });
    });

    const share = spotChecks === undefined ? SPOT_CHECK_SHARE : 0;
    const until = Date.now() + share * (Date.now() - startedAt);
    for (let least = spotChecks ?? 0; spotChecks !== 0; least = CHECKS_AFTER_DISAGREEMENT) {
      const wrongFiles = await profiler.phase('spot checks', () =>
        this.#spotCheck(this.#claims(worstFirst), least, until),
      );
      if (wrongFiles.size === 0) break;
      const doubted = [...this.decisions]
        .filter(([mutant, { verdict, by }]) =>
          by && !allKillers
            ? wrongFiles.has(by)
            : (by || isUndetected(verdict.status)) &&
              reach.reachedBy(mutant).some((file) => wrongFiles.has(file)),
        )
        .map(([mutant]) => mutant);
      // So that an interrupt from here on leaves these mutants without a verdict.
      for (const mutant of doubted)
        onDecision(mutant, { verdict: { status: 'Pending' }, runs: [] }, false);
      for (const [baseline, tier] of wrongFiles) await this.#sendDown(baseline, tier);
      await profiler.phase('mutants again', () => judgeAll(doubted));
    }
  }

  /** Runs the whole suite with an undetected mutant written in. Returns its verdict if that differs. */
  async confirm(mutant: PlacedMutant): Promise<Verdict | undefined> {
    const { engine, baseline, reach } = this.#context;
    const { root } = this.#checkSettings;
    const { files } = baseline;
    const isPlain = files.length > 0 && files.every(({ stepDown }) => stepDown?.tier === 'plain');
    // The command cannot leave out single tests.
    if (isPlain || files.some(({ skip }) => skip.length > 0)) return undefined;
    const milliseconds = files.reduce((sum, it) => sum + it.slowestMilliseconds, 0);
    const suite = unrecordedBaseline(wholeSuite(root, REASON), milliseconds);
    const claim = { mutant, baseline: suite, isKill: false };
    const checked = await spotCheck(engine.pool, claim, this.#checkSettings);
    if (checked) this.spotChecks.checked++;
    if (typeof checked !== 'object') return undefined;
    this.spotChecks.disagreed++;
    const encounter = { baseline: suite, tests: [], isStatic: true };
    return verdictOf(mutant, [{ encounter, result: checked.result }], { root, reach });
  }

  /** Which test files load a source past the instrumenter is not known, so the whole suite meets its mutants. */
  async #coverBypassed(): Promise<void> {
    const { engine, baseline, baselineSettings, reach, mutants } = this.#context;
    const bypassed = mutants.filter(reach.isBypassed);
    if (bypassed.length === 0) return;
    const reason = `the tests load the code of ${plural(bypassed.length, 'mutant')} past the instrumenter`;
    const plain: Baseline = { ...baseline, files: [], stepDowns: baseline.warnings };
    const settings = { ...baselineSettings, flaky: 'stop', failing: 'stop' } as const;
    try {
      await takePlainBaseline(engine, [wholeSuite(settings.root, reason)], settings, plain);
      reach.cover(bypassed, plain.files);
    } catch (error) {
      if (!(error instanceof BadBaseline)) throw error;
    }
  }

  #startMilliseconds(): number {
    const { count, milliseconds } = this.#context.profiler.profile.workerStarts;
    return count > 0 ? milliseconds / count : UNSEEN_START_MILLISECONDS;
  }

  /** Makes `least` checks, and more while they would end in time. Returns the files that were wrong. */
  async #spotCheck(claims: Iterable<Claim>, least: number, until: number) {
    const { engine, concurrency } = this.#context;
    const wrongFiles = new Map<FileBaseline, 'fresh' | 'plain'>();
    const start = this.#startMilliseconds() + COMMAND_START_MILLISECONDS;
    let begun = 0;
    const isDue = (milliseconds: number): boolean =>
      begun < least || Date.now() + start + milliseconds < until;
    const work = async (): Promise<void> => {
      if (!isDue(0)) return;
      for (const claim of claims) {
        if (!isDue(claim.baseline.slowestMilliseconds)) return;
        if (wrongFiles.has(claim.baseline)) continue;
        begun++;
        const checked = await spotCheck(engine.pool, claim, this.#checkSettings);
        if (checked) this.spotChecks.checked++;
        if (typeof checked === 'object') wrongFiles.set(claim.baseline, checked.tier);
      }
    };
    await Promise.all(Array.from({ length: concurrency }, work));
    this.spotChecks.disagreed += wrongFiles.size;
    return wrongFiles;
  }

  /** Lazy, since a run may have no time for any. Reused verdicts are among them. */
  *#claims(worstFirst: () => string[]): Generator<Claim> {
    // The command cannot leave out single tests.
    const isOpen = ({ stepDown, skip }: FileBaseline): boolean =>
      stepDown?.tier !== 'plain' && skip.length === 0;
    const decisions = [...this.decisions];
    const kills = decisions.flatMap(([mutant, { verdict, by }]) =>
      verdict.status === 'Killed' && by && isOpen(by)
        ? [{ mutant, baseline: by, isKill: true }]
        : [],
    );
    const ranks = new Map(worstFirst().map((id, rank) => [id, rank]));
    const rankOf = ({ id }: PlacedMutant): number => ranks.get(id) ?? ranks.size;
    const survivors = decisions
      .flatMap(([mutant, { verdict }]) => (verdict.status === 'Survived' ? mutant : []))
      .toSorted((a, b) => rankOf(a) - rankOf(b))
      .map((mutant) =>
        this.#context.reach
          .reachedBy(mutant)
          .filter(isOpen)
          .map((baseline) => ({ mutant, baseline, isKill: false })),
      )
      .filter((claims) => claims.length > 0);
    yield* claimsToCheck(survivors, kills);
  }

  async #sendDown(old: FileBaseline, tier: 'fresh' | 'plain'): Promise<void> {
    const { engine, cache, reach, baseline, baselineSettings } = this.#context;
    const name = relativeTo(baselineSettings.root, old.file.path);
    baseline.warnings.push(
      `A spot check disagreed with a verdict of ${name}, so all its verdicts were reached again in ${tier} runs. Those are slower; --force tries the fast way again.`,
    );
    const files = (baseline.files = baseline.files.filter((each) => each !== old));
    const kept = files.length;
    if (tier === 'fresh') {
      const fresh = {
        ...withoutShortcuts(old),
        stepDown: { tier, reason: REASON },
        isReused: false,
      };
      files.push(fresh);
      cache.replaceBaseline(old.file, fresh);
    } else {
      cache.keepWhyPlain(old.file, REASON);
      await takePlainBaseline(engine, [onPlainTier(old.file, REASON)], baselineSettings, baseline);
    }
    reach.replace(old, files.slice(kept));
  }
}
