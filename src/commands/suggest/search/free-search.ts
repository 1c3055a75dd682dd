// Drafts that stand on their own: calls of a file's exports, with inputs that are made up.
import path from 'node:path';
import type { RunResult } from '../../../model/result.ts';
import type { Proposal } from '../../../store/suggestions.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import type { Catalog } from '../inputs/catalog.ts';
import type { Prover } from '../prove/prover.ts';
import type { TestGroup } from '../test-group.ts';
import { draftOf, draftsOf, type Draft } from '../write/drafts.ts';
import { ExampleMaker, type Example } from './examples.ts';
import { harnessOf, Laboratory } from './laboratory.ts';
import { Search, type Goal } from './search.ts';

export interface FreeSearchSettings {
  catalog: Catalog;
  prover: Prover;
  seed: number;
  milliseconds: number;
  /** The proposals of earlier runs. */
  pending: Proposal[];
  onRound(): void;
  /** Called when the search is over, and the writing begins. */
  onFound(): void;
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

export async function searchFreely(
  workspace: Workspace,
  result: RunResult,
  goals: Goal[],
  { catalog, prover, seed, milliseconds, pending, onRound, onFound }: FreeSearchSettings,
): Promise<{ drafts: Draft[]; breakdowns: Map<TestGroup, string> }> {
  const { root } = workspace;
  const untested = result.files.filter(({ coverage }) => coverage.statements.covered === 0);
  const groups = new Set(goals.map(({ target }) => target.group));
  const harnesses = new Map([...groups].map((group) => [group.files[0]!.path, harnessOf(group)]));
  return workspace.withOverlays(harnesses, async (pool) => {
    const laboratory = new Laboratory(
      pool,
      [...catalog.hidden],
      new Set(untested.map(({ file }) => path.join(root, file))),
    );
    await new Search(root, goals, laboratory, catalog, seed).run(
      performance.now() + milliseconds,
      onRound,
    );
    onFound();
    const maker = new ExampleMaker(laboratory, catalog, goals);
    const examples = await maker.makeAll((some) => wellTyped(some, root, prover));
    const drafts = await draftsOf(root, examples, pending);
    return { drafts, breakdowns: laboratory.breakdowns };
  });
}
