// The stages of `suggest`, in order.
import path from 'node:path';
import { readManifest } from '../../config/project.ts';
import type { RunResult } from '../../model/result.ts';
import { isDetected } from '../../model/verdict.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { Adapter } from './adapt/adapt.ts';
import type { Aim } from './adapt/trials.ts';
import { attemptOf } from './attempts.ts';
import type { GeneratorSettings } from './generator-process.ts';
import { Generator } from './generator.ts';
import { Catalog } from './inputs/catalog.ts';
import { Prover } from './prove/prover.ts';
import { searchFreely } from './search/free-search.ts';
import { isOpen, type Goal } from './search/search.ts';
import {
  changeDetector,
  readState,
  updateState,
  type Attempt,
  type Proposal,
} from '../../store/suggestions.ts';
import { targetsOf, type Target } from './targets.ts';
import type { TestGroup } from './test-group.ts';

export interface SuggestOptions {
  budgetSeconds: number;
  /** Searches again for what is proposed, or known to be hard to kill. */
  force: boolean;
  generator: GeneratorSettings | undefined;
  onStage(text: string): void;
  onSettled(done: number, total: number): void;
}

export interface Suggestions {
  /** The number of mutants that the tests do not detect. */
  undetected: number;
  /** How many of those the proposals kill. */
  killed: number;
  /** All that await approval and kill one of those, the worst first. */
  proposals: Proposal[];
  /** The mutants that no proposal kills. */
  left: Attempt[];
  /** The number of mutants that were left alone because their proposal was rejected. */
  rejected: number;
  inputs: number;
  /** In milliseconds. */
  phases: { search: number; write: number; prove: number; generator: number };
  warnings: string[];
}

/** The shares of the budget that are kept for the free search: for untested code, and at most. */
const FREE_SHARE = { untested: 0.25, most: 0.5 };

/**
 * The free search is for code that no test reaches. It also gets what adapting has left of code
 * whose tests are plain calls, which it can recombine more freely.
 */
function needsFreeSearch({ target, reached, nearest, isExhausted, hasHadTurn }: Aim): boolean {
  if (!isExhausted && !hasHadTurn) return false;
  return !nearest || nearest.scenario.suite.isPlain || (!target.isEntered && reached === 0);
}

class Suggester {
  readonly phases = { search: 0, write: 0, prove: 0, generator: 0 };
  readonly prover: Prover;
  /** How many inputs were tried. */
  inputs = 0;
  readonly #workspace: Workspace;
  readonly #result: RunResult;
  readonly #options: SuggestOptions;
  #current: { phase: keyof Suggestions['phases']; since: number } | undefined;

  constructor(workspace: Workspace, result: RunResult, options: SuggestOptions) {
    this.prover = new Prover(workspace, result.invocation);
    this.#workspace = workspace;
    this.#result = result;
    this.#options = options;
  }

  /** Ends the phase that is under way, and begins this one if any. */
  enter(phase?: keyof Suggestions['phases']): void {
    const now = performance.now();
    if (this.#current) this.phases[this.#current.phase] += now - this.#current.since;
    this.#current = phase && { phase, since: now };
  }

  #catalogFor(targets: Target[]): Catalog {
    const { root } = this.#workspace;
    const { types, typings = types } = readManifest(root) as { types?: string; typings?: string };
    const files = new Set([
      ...targets.map(({ mutant }) => mutant.file),
      ...(typings ? [typings] : []),
    ]);
    return new Catalog([...files].map((file) => path.join(root, file)));
  }

  /** Resolves to the proposals, and to why each other mutant has none. */
  async search(
    targets: Target[],
    seed: number,
    pending: Proposal[],
  ): Promise<[Proposal[], Attempt[]]> {
    if (targets.length === 0) return [[], []];
    const { budgetSeconds, onStage, onSettled } = this.#options;
    const { prover } = this;
    this.enter('search');
    onStage(`Adapting the tests that come nearest to them, for up to ${budgetSeconds} s.`);
    const catalog = this.#catalogFor(targets);
    const adapter = await Adapter.of(this.#workspace, this.#result, targets, catalog, seed);
    const { aims } = adapter;
    const budget = budgetSeconds * 1000;
    const reserve = targets.some(({ isEntered }) => !isEntered) ? FREE_SHARE.untested * budget : 0;
    const end = performance.now() + budget;
    const isPlain = aims.some(({ suites }) => suites[0]?.isPlain);
    const left = await adapter.explore(
      end - reserve,
      end - (isPlain ? FREE_SHARE.most * budget : 0),
      () => onSettled(aims.filter((aim) => aim.killers[0] || aim.isExhausted).length, aims.length),
    );
    this.enter('prove');
    if (aims.some(({ killers }) => killers[0])) onStage('Proving the tests.');
    const drafts = await adapter.drafts(prover, pending);

    const covered = new Set(
      [...(await prover.screen(drafts)).values()].flatMap((it) =>
        it.failure === undefined ? it.kills : [],
      ),
    );
    const goals = aims
      .filter((aim) => !covered.has(aim.target) && needsFreeSearch(aim))
      .map(({ target }): Goal => ({ target, effort: 0, inputs: 0, compared: 0, killers: [] }));
    let breakdowns = new Map<TestGroup, string>();
    if (goals.length > 0 && reserve + left > 0) {
      this.enter('search');
      onStage('Searching for new inputs for the rest.');
      const found = await searchFreely(this.#workspace, this.#result, goals, {
        catalog,
        prover,
        seed,
        pending,
        milliseconds: reserve + Math.max(left, 0),
        onRound: () => onSettled(goals.filter((goal) => !isOpen(goal)).length, goals.length),
        onFound: () => this.enter('write'),
      });
      drafts.push(...found.drafts);
      ({ breakdowns } = found);
    }
    this.enter('prove');
    if (drafts.length > 0) onStage('Running the suite with the tests in it.');
    const { proposals, failures } = await prover.prove(drafts);
    this.enter();

    this.inputs = [...aims, ...goals].reduce((sum, { inputs }) => sum + inputs, 0);
    const killed = idsKilledBy(proposals);
    const attempts = aims
      .filter(({ target }) => !killed.has(target.mutant.id))
      .map((aim) => {
        const goal = goals.find(({ target }) => target === aim.target);
        const failure = [...failures].find(([{ claims }]) => claims.includes(aim.target))?.[1];
        return attemptOf(
          aim,
          adapter,
          goal && { goal, breakdown: breakdowns.get(goal.target.group) },
          failure,
        );
      });
    return [proposals, attempts];
  }
}

const idsKilledBy = (proposals: Proposal[]): Set<string> =>
  new Set(proposals.flatMap(({ kills }) => kills.map(({ id }) => id)));

/** Forgets what was known of code that has changed, and of mutants that the tests now detect. */
function dropOutdated({ root, files }: RunResult, searchedAgain: Set<string>): void {
  const detected = files.flatMap(({ mutants }) =>
    mutants.filter(({ status }) => isDetected(status)),
  );
  const settled = new Set([...detected.map(({ id }) => id), ...searchedAgain]);
  const changeIn = changeDetector(root);
  updateState(root, (state) => {
    state.proposals = state.proposals.filter(
      (it) => !changeIn(it) && it.kills.some(({ id }) => !settled.has(id)),
    );
    state.attempts = state.attempts.filter((it) => !changeIn(it) && !settled.has(it.id));
    state.rejections = state.rejections.filter(
      (it) => !changeIn(it) && !it.mutants.some((id) => searchedAgain.has(id)),
    );
  });
}

function remember(root: string, proposals: Proposal[], attempts: Attempt[] = []): void {
  const replaced = new Set([...idsKilledBy(proposals), ...attempts.map(({ id }) => id)]);
  updateState(root, (state) => {
    const isNew = ({ id }: Proposal): boolean => !state.proposals.some((it) => it.id === id);
    state.proposals.push(...proposals.filter(isNew));
    state.attempts = [...state.attempts.filter(({ id }) => !replaced.has(id)), ...attempts];
  });
}

/** Proposes tests for the mutants that a run left undetected, and stores them under `.flipmut/`. */
export async function suggest(
  workspace: Workspace,
  result: RunResult,
  options: SuggestOptions,
): Promise<Suggestions> {
  const { root, signal } = workspace;
  const { runner, settings } = await workspace.open();
  const targets = targetsOf(result, runner, (await workspace.list()).sources);
  const rank = new Map(targets.map(({ mutant }, position) => [mutant.id, position]));
  dropOutdated(result, new Set(options.force ? rank.keys() : []));
  const before = readState(root);
  const rejected = new Set(before.rejections.flatMap(({ mutants }) => mutants));
  const proposed = idsKilledBy(before.proposals);
  const earlier = new Map(before.attempts.map((attempt) => [attempt.id, attempt]));
  const inputsOf = ({ mutant }: Target): number => earlier.get(mutant.id)?.inputs ?? 0;
  const open = targets
    .filter(({ mutant: { id } }) => {
      const { outcome, hints } = earlier.get(id) ?? {};
      return !proposed.has(id) && !rejected.has(id) && (outcome === 'unfinished' || !hints);
    })
    // Those that an earlier run did not get to come first.
    .toSorted((a, b) => Math.sign(inputsOf(a)) - Math.sign(inputsOf(b)));

  const suggester = new Suggester(workspace, result, options);
  // A search that goes on must not make the same inputs again.
  const seed = open.reduce((sum, target) => sum + inputsOf(target), settings.seed ?? 0);
  remember(root, ...(await suggester.search(open, seed, before.proposals)));

  const leftOf = (): Attempt[] =>
    readState(root)
      .attempts.filter(({ id }) => rank.has(id) && !rejected.has(id))
      .toSorted((a, b) => rank.get(a.id)! - rank.get(b.id)!);
  let generatorFailures = new Map<Target, string>();
  if (options.generator) {
    const taken = readState(root).proposals.map(({ file }) => file);
    const generator = new Generator(root, options.generator, suggester.prover, signal, taken);
    const left = leftOf().filter(({ outcome }) => outcome !== 'unfinished');
    suggester.enter('generator');
    generatorFailures = await generator.run(
      new Map(left.map((attempt) => [targets[rank.get(attempt.id)!]!, attempt])),
      ({ note }, count) =>
        options.onStage(
          `Asking the generator about ${note.file}:${note.line} ${note.id} (try ${count}).`,
        ),
      (proposals) => remember(root, proposals),
    );
    suggester.enter();
  }

  const rankOf = ({ kills }: Proposal): number =>
    Math.min(...kills.map(({ id }) => rank.get(id) ?? Infinity));
  updateState(root, (state) => state.proposals.sort((a, b) => rankOf(a) - rankOf(b) || 0));
  const undetected = result.counts.Survived + result.counts.NoCoverage;
  const homeless = undetected - targets.length;
  const proposals = readState(root).proposals.filter((proposal) => rankOf(proposal) < Infinity);
  return {
    undetected,
    killed: [...idsKilledBy(proposals)].filter((id) => rank.has(id)).length,
    proposals,
    left: leftOf().map((attempt) => {
      const failure = generatorFailures.get(targets[rank.get(attempt.id)!]!);
      return failure
        ? { ...attempt, reason: `${attempt.reason} The generator's last try: ${failure}` }
        : attempt;
    }),
    rejected: targets.filter(({ mutant }) => rejected.has(mutant.id)).length,
    inputs: suggester.inputs,
    phases: suggester.phases,
    warnings: [
      ...(homeless > 0
        ? [
            `${homeless} of the mutants were not searched for: their file has changed, or there is no test file apart from the sources to model a test on.`,
          ]
        : []),
      ...suggester.prover.warnings,
      ...result.warnings,
      ...workspace.takeNotices(),
    ],
  };
}
