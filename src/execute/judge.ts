import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { PlacedMutant } from '../model/mutant.ts';
import { relativeTo } from '../model/paths.ts';
import type { Verdict } from '../model/verdict.ts';
import { KillerGuess } from './killer-guess.ts';
import type { Pool } from './pool.ts';
import type { Encounter, ReachIndex } from './reach.ts';
import type { Depth, Recall } from './recall.ts';
import { Trial, type TrialResult } from './trial.ts';

export const MAX_REASON_LENGTH = 300;
/** Enough mutants are under way at once that a worker finds more work for the file it has loaded. */
const LANES = 128;
const MAX_LANE_LENGTH = 8;

type Step = (trial: Trial, isLastFile: boolean) => Promise<TrialResult | 'later'>;

/** Mutants of one function go one after another, so that each can try the last one's killer first. */
function lanesOf(mutants: PlacedMutant[]): PlacedMutant[][] {
  const lanes: PlacedMutant[][] = [];
  for (const mutant of mutants) {
    const lane = lanes.at(-1);
    const continues =
      lane?.[0]!.file === mutant.file && lane[0]!.functionName === mutant.functionName;
    if (continues && lane.length < MAX_LANE_LENGTH) lane.push(mutant);
    else lanes.push([mutant]);
  }
  return lanes;
}

/** Takes each mutant through the test files that could notice it, until one does. */
export class Judge {
  readonly #pool: Pool;
  readonly #reach: ReachIndex;
  readonly #root: string;
  readonly #timeoutSeconds: number;
  readonly #recall: Recall | undefined;
  readonly #guess = new KillerGuess();

  constructor(
    pool: Pool,
    reach: ReachIndex,
    root: string,
    timeoutSeconds: number,
    recall?: Recall,
  ) {
    this.#recall = recall;
    this.#pool = pool;
    this.#reach = reach;
    this.#root = root;
    this.#timeoutSeconds = timeoutSeconds;
  }

  /** With fewer `lanes` the mutants are finished closer to their given order, but more slowly. */
  async judgeAll(
    mutants: PlacedMutant[],
    onVerdict: (mutant: PlacedMutant, verdict: Verdict) => void,
    lanes = LANES,
  ): Promise<void> {
    const open = mutants.filter((mutant) => {
      const verdict = this.withoutRunning(mutant);
      if (verdict) onVerdict(mutant, verdict);
      return !verdict;
    });
    const pending = lanesOf(open).values();
    const work = async (): Promise<void> => {
      for (const lane of pending)
        for (const mutant of lane) onVerdict(mutant, await this.#judge(mutant));
    };
    await Promise.all(Array.from({ length: lanes }, work));
  }

  /** The verdict, if the baseline and earlier runs already settle it. */
  withoutRunning(mutant: PlacedMutant): Verdict | undefined {
    const encounters = this.#reach.encountersOf(mutant);
    const needed = [
      ...encounters.map((encounter) => ({ encounter, depth: 'usual' as const })),
      ...this.#needingFresh(mutant, encounters).map((encounter) => ({
        encounter,
        depth: 'fresh' as const,
      })),
    ];
    const results: TrialResult[] = [];
    let timeout: Verdict | undefined;
    let hasNewTests = false;
    for (const { encounter, depth } of needed) {
      const result = this.#recall?.resultOf(mutant, encounter.baseline.file, depth);
      const detection = result && this.#detection(mutant, encounter, result);
      if (detection?.status === 'Killed') return { ...detection, reused: true };
      timeout ??= detection;
      if (result) results.push(result);
      else hasNewTests ||= !encounter.baseline.isReused;
    }
    if (timeout && !hasNewTests) return { ...timeout, reused: true };
    if (results.length < needed.length) return undefined;
    const verdict = this.#undetected(mutant, results);
    return results.length > 0 || this.#reach.isReused(mutant)
      ? { ...verdict, reused: true }
      : verdict;
  }

  #needingFresh({ affectsDependency }: PlacedMutant, encounters: Encounter[]): Encounter[] {
    return affectsDependency ? encounters.filter(({ baseline }) => !baseline.leak) : [];
  }

  async #judge(mutant: PlacedMutant): Promise<Verdict> {
    const recall = this.#recall;
    const ranked = this.#guess.rank(
      mutant,
      this.#reach.encountersOf(mutant),
      recall?.lastKillerOf(mutant),
    );
    const switched = {
      index: mutant.index,
      path: path.join(this.#root, mutant.file),
      edit: mutant.edit,
    };
    const results: TrialResult[] = [];
    const postponed: Encounter[] = [];
    const decided = new Set<Encounter>();
    let knownTimeout: Verdict | undefined;
    const untried = (encounters: Encounter[], depth: Depth): Encounter[] =>
      encounters.filter((encounter) => {
        const known = recall?.resultOf(mutant, encounter.baseline.file, depth);
        if (!known) return true;
        results.push(known);
        knownTimeout ??= this.#detection(mutant, encounter, known);
        return false;
      });
    const tryFiles = async (
      encounters: Encounter[],
      step: Step,
      depth: Depth = 'usual',
    ): Promise<Verdict | undefined> => {
      const remaining = new Map(
        encounters.map((encounter) => [encounter.baseline.file, encounter]),
      );
      while (remaining.size > 0) {
        const verdict = await this.#pool.use(remaining.keys(), async (slot, file) => {
          const encounter = remaining.get(file)!;
          remaining.delete(file);
          const result = await step(
            new Trial(slot, encounter, switched, this.#timeoutSeconds),
            remaining.size === 0,
          );
          if (result === 'later') return void postponed.push(encounter);
          results.push(result);
          decided.add(encounter);
          if (result.kind !== 'unmeasured') recall?.keepResult(mutant, file, depth, result);
          return this.#detection(mutant, encounter, result);
        });
        if (verdict) return verdict;
      }
      return undefined;
    };

    const decide: Step = (trial) => trial.decide();
    const search: Step = async (trial, isLastFile) =>
      !isLastFile && (await trial.looksHarmless()) ? 'later' : trial.decide();
    const open = untried(ranked, 'usual');
    const detection =
      knownTimeout ??
      (await tryFiles(open.slice(0, 1), decide)) ??
      (await tryFiles(open.slice(1), search)) ??
      (await tryFiles(postponed, decide)) ??
      (await tryFiles(
        untried(this.#needingFresh(mutant, ranked), 'fresh'),
        (trial) => trial.decideFresh(),
        'fresh',
      )) ??
      knownTimeout;
    if (detection?.status !== 'Timeout') return detection ?? this.#undetected(mutant, results);

    // A failure in any file outranks a hang, so that the order of files cannot change the status.
    const glance: Step = async (trial) =>
      (await trial.failsAtAGlance()) ? trial.decide() : 'later';
    return (
      (await tryFiles(
        open.filter((encounter) => !decided.has(encounter)),
        glance,
      )) ?? detection
    );
  }

  #detection(
    mutant: PlacedMutant,
    { baseline }: Encounter,
    result: TrialResult,
  ): Verdict | undefined {
    if (result.kind !== 'failed' && result.kind !== 'hung') return undefined;
    this.#guess.learn(mutant, baseline.file);
    const key = result.kind === 'hung' ? result.test : result.failure.test;
    const id = key === undefined ? undefined : this.#reach.idOf(baseline, key);
    const killedBy = id === undefined ? undefined : [id];
    if (result.kind === 'hung') return { status: 'Timeout', statusReason: result.reason, killedBy };
    const message = stripVTControlCharacters(result.failure.error.message).slice(
      0,
      MAX_REASON_LENGTH,
    );
    const where = killedBy ? '' : `${relativeTo(this.#root, baseline.file.path)}: `;
    const statusReason = [this.#blockNote(result.blocked), where + message]
      .filter(Boolean)
      .join('. ');
    return { status: 'Killed', statusReason, killedBy };
  }

  #undetected(mutant: PlacedMutant, results: TrialResult[]): Verdict {
    const unmeasured = results.find((result) => result.kind === 'unmeasured');
    if (unmeasured) return { status: 'RuntimeError', statusReason: unmeasured.reason };
    if (this.#reach.isBypassed(mutant)) {
      const statusReason =
        'Out of reach: the tests load this file past the instrumenter, as an external module or through a plugin that replaces its text';
      return { status: 'RuntimeError', statusReason };
    }
    if (!this.#reach.isReached(mutant)) return { status: 'NoCoverage' };
    if (results.length === 0) {
      return {
        status: 'Survived',
        statusReason: 'In every test that reaches it, it gives the same value as the original',
      };
    }
    const blocked = results
      .map((result) => (result.kind === 'passed' ? result.blocked : undefined))
      .find(Boolean);
    return { status: 'Survived', statusReason: this.#blockNote(blocked) };
  }

  #blockNote(blocked: string | undefined): string | undefined {
    return (
      blocked && `The file guard blocked a change to ${relativeTo(this.#root, blocked) || '.'}`
    );
  }
}
