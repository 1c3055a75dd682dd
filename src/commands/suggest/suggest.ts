// The stages of `suggest`, in order.
import type { RunResult } from '../../model/result.ts';
import { isDetected } from '../../model/verdict.ts';
import {
  changeDetector,
  readState,
  updateState,
  type Attempt,
  type Proposal,
} from '../../store/suggestions.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { attemptOf } from './attempts.ts';
import { generate, type GeneratorSettings } from './generator.ts';
import { Prover } from './prove/prover.ts';
import type { Proven } from './prove/trials.ts';
import { searchFor } from './search/search.ts';
import { targetsOf, type Target } from './targets.ts';
import { Drafter, type Draft, type Taken } from './write/drafts.ts';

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
  /** The proposals that await approval and kill such a mutant, the worst first. */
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

/** How often the mutants of drafts that fail a proof get other ones. */
const MAX_ATTEMPTS = 3;

type Effort = Pick<Suggestions, 'inputs' | 'phases'>;

async function timed<Result>(
  { phases }: Effort,
  phase: keyof Effort['phases'],
  work: () => Promise<Result>,
): Promise<Result> {
  const started = performance.now();
  return work().finally(() => (phases[phase] += performance.now() - started));
}

/** Resolves to the proposals, and to why each other mutant has none. */
async function proposeFor(
  workspace: Workspace,
  targets: Target[],
  { prover, seed, effort }: { prover: Prover; seed: number; effort: Effort },
  { budgetSeconds, onStage, onSettled }: SuggestOptions,
): Promise<[Proposal[], Attempt[]]> {
  if (targets.length === 0) return [[], []];
  const settings = { seed, onSettled, milliseconds: budgetSeconds * 1000 };
  onStage(`Adapting the tests that come nearest to them, for up to ${budgetSeconds} s.`);
  const searches = await timed(effort, 'search', () => searchFor(workspace, targets, settings));

  if (searches.some(({ killers }) => killers[0])) onStage('Writing and proving the tests.');
  const taken: Taken[] = readState(workspace.root).proposals;
  const drafter = new Drafter(workspace.root, taken);
  const screened = new Map<Draft, Proven>();
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const killed = new Set([...screened.values()].flatMap(({ kills }) => kills));
    const open = searches.filter(({ target }) => !killed.has(target));
    const written = await timed(effort, 'write', () => drafter.draftsFor(open));
    for (const [draft, proven] of await timed(effort, 'prove', () => prover.screen(written))) {
      screened.set(draft, proven);
      taken.push(draft);
    }
  }
  if (screened.size > 0) onStage('Running the suite with the tests in it.');
  const proposals = await timed(effort, 'prove', () => prover.confirm(screened));
  for (const [{ claims }, failure] of prover.failures)
    for (const search of searches) if (claims.includes(search.target)) search.failure = failure;
  effort.inputs = searches.reduce((sum, { counts }) => sum + counts.inputs, 0);
  const killed = idsKilledBy(proposals);
  const left = searches.filter(({ target }) => !killed.has(target.mutant.id));
  return [proposals, left.map(attemptOf)];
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
  const { root } = workspace;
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
    // The mutants that an earlier run did not get to come first.
    .toSorted((a, b) => Math.sign(inputsOf(a)) - Math.sign(inputsOf(b)));

  const prover = new Prover(workspace, result.invocation);
  const effort = { inputs: 0, phases: { search: 0, write: 0, prove: 0, generator: 0 } };
  // A search that goes on must not make the same inputs again.
  const seed = open.reduce((sum, target) => sum + inputsOf(target), settings.seed ?? 0);
  remember(root, ...(await proposeFor(workspace, open, { prover, seed, effort }, options)));

  const attempts = new Map(readState(root).attempts.map((it) => [it.id, it]));
  const left = targets.flatMap((target): [Target, Attempt][] => {
    const attempt = !rejected.has(target.mutant.id) && attempts.get(target.mutant.id);
    return attempt ? [[target, attempt]] : [];
  });
  const { generator, onStage } = options;
  const asked = generator ? left.filter(([, { outcome }]) => outcome !== 'unfinished') : [];
  const context = { prover, onStage, onProposals: (it: Proposal[]) => remember(root, it) };
  const failed = generator
    ? await timed(effort, 'generator', () => generate(workspace, asked, generator, context))
    : [];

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
    left: [...failed, ...left.flatMap((it) => (asked.includes(it) ? [] : it[1]))],
    rejected: targets.filter(({ mutant }) => rejected.has(mutant.id)).length,
    ...effort,
    warnings: [
      ...(homeless > 0
        ? [
            `${homeless} of the mutants were not searched for: their file has changed, or there is no test file apart from the sources to model a test on.`,
          ]
        : []),
      ...prover.warnings,
      ...result.warnings,
      ...workspace.takeNotices(),
    ],
  };
}
