// Runs drafts through the real runner: each must pass three times alone, and fail with its mutants.
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { specifierLoadedBy } from '../../../analysis/imports.ts';
import { keyOf, Module, parentOf } from '../../../analysis/modules/module.ts';
import { calleeName } from '../../../analysis/nodes.ts';
import { applyEdits, replacing } from '../../../analysis/text.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { memoized } from '../../../model/memoized.ts';
import { relativeTo } from '../../../model/paths.ts';
import type { Outcome } from '../../../model/run.ts';
import type { TestFile } from '../../../model/test-file.ts';
import {
  withExperiments,
  type Experiment,
  type Experiments,
} from '../../../workspace/experiments.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import type { Suite } from '../scenario/suite.ts';
import type { Target } from '../targets.ts';
import type { Draft } from '../write/drafts.ts';
import { moved } from '../write/imports.ts';
import { quoted } from '../write/layout.ts';
import { editsOf } from '../write/test-file.ts';

const PASSES = 3;

export interface Proven {
  kills: Target[];
  /** The coverage probes of the code that the draft runs. */
  probes: number[];
}

/** A text says why the draft has failed. */
type Ruling = Proven | string;

/** Why a run on the original does not count as a pass, if it does not. */
function complaintAbout(outcome: Outcome | undefined, usual: string[] = []): string | undefined {
  if (outcome?.kind !== 'finished')
    return outcome?.kind === 'overdue' ? 'It does not end' : 'It ends the process that runs it';
  const [failure] = outcome.failures;
  const changed = outcome.blocked ?? outcome.overwrites?.find((it) => !usual.includes(it));
  if (changed) return `It tries to change ${changed}`;
  if (failure)
    return `It fails on the original: ${stripVTControlCharacters(failure.error.message)}`;
  return outcome.testsRun === 0 ? 'It runs no test' : undefined;
}

async function judge(
  experiments: Experiments,
  alone: Experiment,
  { claims }: Draft,
  usualWrites: () => Promise<string[]>,
): Promise<Ruling> {
  const first = await experiments.run({ ...alone, records: true });
  const usual = first?.kind === 'finished' && first.overwrites?.[0] ? await usualWrites() : [];
  let failure = complaintAbout(first, usual);
  if (failure || first?.kind !== 'finished') return failure ?? '';
  const { reached = [], probes = [] } = first.recording ?? {};
  const detected = await experiments.detectedBy(
    alone,
    first,
    claims.map((it) => it.mutant),
  );
  for (let pass = 1; pass < PASSES; pass++)
    failure ??= complaintAbout(await experiments.run(alone), usual);
  const kills = claims.filter(({ mutant }) => detected.includes(mutant));
  if (failure || kills[0]) return failure ?? { kills, probes: probes.map(([probe]) => probe) };
  const isReached = claims.some(({ mutant }) => reached.includes(mutant.index));
  return isReached ? 'It passes with the mutant too' : 'It does not reach the mutant';
}

async function judgeAll(
  experiments: Experiments,
  file: TestFile,
  drafts: Draft[],
): Promise<[Draft, Ruling][]> {
  const listing = await experiments.run({ file, only: [], records: true });
  const tests = (listing?.kind === 'finished' && listing.recording?.tests) || [];
  const keysOf = ({ trial }: Draft): string[] =>
    tests.flatMap(({ name, key }) =>
      !trial || ` > ${name}`.endsWith(` > ${trial.title}`) ? key : [],
    );
  // A draft may change the files that the project's own tests change, such as their database.
  const usualWrites = memoized<Promise<string[]>, void>(async () => {
    const ofDrafts = drafts.flatMap(keysOf);
    const only = tests.map(({ key }) => key).filter((it) => !ofDrafts.includes(it));
    const outcome = await experiments.run({ file, only });
    return (outcome?.kind === 'finished' && outcome.overwrites) || [];
  });
  const judgeOne = async (draft: Draft): Promise<[Draft, Ruling]> => {
    const only = keysOf(draft);
    const failure = only.length === 0 && complaintAbout(listing);
    return [draft, failure || (await judge(experiments, { file, only }, draft, usualWrites))];
  };
  return Promise.all(drafts.map(judgeOne));
}

/** A file's text with its drafts, as it must be to run in the place of its host. */
function textFor({ name, host, module: { source } }: Suite, drafts: Draft[], root: string): string {
  const trials = drafts.map((it) => ({ ...it, edits: it.trial?.edits ?? it.edits }));
  const text = applyEdits(source, editsOf(source, trials));
  const [from, to] = [path.dirname(path.join(root, name)), path.dirname(host.path)];
  const edits = (from === to ? [] : new Module(name, text).nodes).flatMap((node) => {
    const call = parentOf(node) ?? node;
    const loads =
      keyOf(node) === 'source' ||
      specifierLoadedBy(call) ||
      /^(?:vi|jest)\./.test(calleeName(call));
    return loads && node.type === 'StringLiteral'
      ? replacing(node, quoted(moved(node.value, from, to), "'"))
      : [];
  });
  return applyEdits(text, edits);
}

/** Workers know only the test files that exist, so a new file takes its turn in the place of one. */
export async function runTrials(workspace: Workspace, all: Draft[]): Promise<[Draft, Ruling][]> {
  const { root } = workspace;
  const rulings: [Draft, Ruling][] = [];
  for (const waiting = groupedBy(all, ({ suite }) => suite); waiting.size > 0;) {
    const [turn, texts] = [new Map<TestFile, Draft[]>(), new Map<string, string>()];
    for (const [suite, drafts] of waiting) {
      if (turn.has(suite.host)) continue;
      turn.set(suite.host, drafts);
      texts.set(relativeTo(root, suite.host.path), textFor(suite, drafts, root));
      waiting.delete(suite);
    }
    const judged = await withExperiments(workspace, texts, (experiments) =>
      Promise.all([...turn].map(([host, drafts]) => judgeAll(experiments, host, drafts))),
    );
    rulings.push(...judged.flat());
  }
  return rulings;
}
