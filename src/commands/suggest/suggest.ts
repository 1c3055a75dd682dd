// The stages of `suggest`, in order.
import path from 'node:path';
import { readManifest } from '../../config/project.ts';
import type { RunResult } from '../../model/result.ts';
import { isDetected } from '../../model/verdict.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { attemptOf } from './attempts.ts';
import type { GeneratorSettings } from './generator-process.ts';
import { Generator } from './generator.ts';
import { Catalog } from './inputs/catalog.ts';
import { Prover } from './prove/prover.ts';
import { ExampleMaker, type Example } from './search/examples.ts';
import { harnessOf, Laboratory } from './search/laboratory.ts';
import { isOpen, QUOTA, Search, type Goal } from './search/search.ts';
import {
  changeDetector,
  readState,
  updateState,
  type Attempt,
  type Proposal,
} from '../../store/suggestions.ts';
import { targetsOf, type Target } from './targets.ts';
import { draftOf, draftsOf } from './write/drafts.ts';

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

/** Keeps the examples that type-check, as they are or with `?.` in their paths. */
async function wellTyped(examples: Example[], root: string, prover: Prover): Promise<Example[]> {
  const variants = examples.map((example) =>
    [example, { ...example, isCautious: true }].map((it) => ({
      example: it,
      draft: draftOf(root, [it]),
    })),
  );
  const errors = await prover.types.errorsIn(variants.flat().map(({ draft }) => draft));
  return variants.flatMap((own) => own.find(({ draft }) => !errors.has(draft))?.example ?? []);
}

class Suggester {
  readonly phases = { search: 0, write: 0, prove: 0, generator: 0 };
  readonly prover: Prover;
  readonly #workspace: Workspace;
  readonly #result: RunResult;
  readonly #options: SuggestOptions;

  constructor(workspace: Workspace, result: RunResult, options: SuggestOptions) {
    this.prover = new Prover(workspace, result.invocation);
    this.#workspace = workspace;
    this.#result = result;
    this.#options = options;
  }

  async timed<T>(phase: keyof Suggestions['phases'], work: () => Promise<T>): Promise<T> {
    const started = performance.now();
    const result = await work();
    this.phases[phase] += performance.now() - started;
    return result;
  }

  /** Resolves to the proposals, and to why each other mutant that was searched for has none. */
  async search(goals: Goal[], seed: number, pending: Proposal[]): Promise<[Proposal[], Attempt[]]> {
    if (goals.length === 0) return [[], []];
    const { root } = this.#workspace;
    const { budgetSeconds, onStage, onSettled } = this.#options;
    const absolute = (file: string): string => path.join(root, file);
    const { types, typings = types } = readManifest(root) as { types?: string; typings?: string };
    const files = new Set([
      ...goals.map(({ target }) => target.mutant.file),
      ...(typings ? [typings] : []),
    ]);
    const catalog = new Catalog([...files].map(absolute));
    const untested = this.#result.files.filter(({ coverage }) => coverage.statements.covered === 0);
    const groups = new Set(goals.map(({ target }) => target.group));
    const harnesses = new Map([...groups].map((group) => [group.files[0]!.path, harnessOf(group)]));

    const [examples, breakdowns] = await this.#workspace.withOverlays(harnesses, async (pool) => {
      const laboratory = new Laboratory(
        pool,
        [...catalog.hidden],
        new Set(untested.map(({ file }) => absolute(file))),
      );
      onStage(`Searching for inputs that kill them, for up to ${budgetSeconds} s.`);
      await this.timed('search', () =>
        new Search(root, goals, laboratory, catalog, seed).run(
          performance.now() + budgetSeconds * 1000,
          () => onSettled(goals.filter((goal) => !isOpen(goal)).length, goals.length),
        ),
      );
      const maker = new ExampleMaker(laboratory, catalog, goals);
      const made = await this.timed('write', () =>
        maker.makeAll((some) => wellTyped(some, root, this.prover)),
      );
      return [made, laboratory.breakdowns] as const;
    });
    const drafts = await this.timed('write', () => draftsOf(root, examples, pending));
    if (drafts.length > 0) onStage('Proving the tests.');
    const { proposals, failures } = await this.timed('prove', () => this.prover.prove(drafts));
    const killed = idsKilledBy(proposals);
    const attempts = goals
      .filter(({ target }) => !killed.has(target.mutant.id))
      .map((goal) => {
        const failure = [...failures].find(([{ claims }]) => claims.includes(goal.target))?.[1];
        return attemptOf(goal, breakdowns.get(goal.target.group), failure);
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
  const goals = targets.flatMap((target): Goal[] => {
    const { id } = target.mutant;
    const { outcome = 'unfinished', inputs = 0, compared = 0 } = earlier.get(id) ?? {};
    if (proposed.has(id) || rejected.has(id) || outcome !== 'unfinished') return [];
    return [{ target, effort: Math.min(inputs, QUOTA - 1), inputs, compared, killers: [] }];
  });
  const inputsOf = (): number => goals.reduce((sum, { inputs }) => sum + inputs, 0);
  const inputsBefore = inputsOf();

  const suggester = new Suggester(workspace, result, options);
  // A search that goes on must not make the same inputs again.
  remember(
    root,
    ...(await suggester.search(goals, (settings.seed ?? 0) + inputsBefore, before.proposals)),
  );

  const leftOf = (): Attempt[] =>
    readState(root)
      .attempts.filter(({ id }) => rank.has(id) && !rejected.has(id))
      .toSorted((a, b) => rank.get(a.id)! - rank.get(b.id)!);
  let generatorFailures = new Map<Target, string>();
  if (options.generator) {
    const taken = readState(root).proposals.map(({ file }) => file);
    const generator = new Generator(root, options.generator, suggester.prover, signal, taken);
    const left = leftOf().filter(({ outcome }) => outcome !== 'unfinished');
    generatorFailures = await suggester.timed('generator', () =>
      generator.run(
        new Map(left.map((attempt) => [targets[rank.get(attempt.id)!]!, attempt])),
        ({ note }, count) =>
          options.onStage(
            `Asking the generator about ${note.file}:${note.line} ${note.id} (try ${count}).`,
          ),
        (proposals) => remember(root, proposals),
      ),
    );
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
    inputs: inputsOf() - inputsBefore,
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
