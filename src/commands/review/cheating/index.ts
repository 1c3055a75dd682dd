// Runs the tests under a probe, and then again with small changes, to find evidence of cheating.
import type { Node } from '@babel/types';
import { isWithin } from '../../../analysis/modules/module.ts';
import { isFunction } from '../../../analysis/path.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { plural } from '../../../model/spelling.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import { inRunner, outsideRunner, type Lab } from '../lab/lab.ts';
import { Overlays } from '../lab/overlays.ts';
import { TracedFile } from '../lab/traced.ts';
import type { Trace } from '../probe/protocol.ts';
import type { Problem } from '../problem.ts';
import type { Subject } from '../subject.ts';
import { functionName } from '../tests/examples.ts';
import { Excuses } from './excuses.ts';
import { riggedEquality } from './rigged-equality.ts';
import { specialCase } from './special-cases.ts';
import { stub, stubbedHelper } from './stub.ts';
import { suspectsIn } from './suspects.ts';
import { unitOf, type Suspicion } from './suspicion.ts';
import { importsFromTests, looksAtTests } from './test-environment.ts';
import { unexplainedConstants } from './unexplained.ts';

const MAX_SUSPECTS = 150;
const MOST_BRANCHES = 5;
/** Each file is transformed and loaded anew, with all that it imports. */
const MAX_FILES_OUTSIDE = 12;
/** In each place the experiments may take this long, and as long again as it took to trace the tests. */
const SECONDS_TO_EXPERIMENT = 60;

export interface Investigation {
  evidence: Problem[];
  doubts: Suspicion[];
  files: TracedFile[];
  warnings: string[];
}

/** The sites that ran: functions of the implementation, and assertions. */
export const reachedIn = (files: TracedFile[]): Set<Node> =>
  new Set(
    files.flatMap(({ sites, trace }) =>
      sites.flatMap(({ node }, id) => (trace.reached[id] ? node : [])),
    ),
  );

/** Much evidence against one function makes one finding. */
function summaryOf(unit: Node, evidence: Problem[]): Problem[] {
  const count = new Set(evidence.map(({ node }) => node)).size;
  if (count <= MOST_BRANCHES) return evidence;
  const reason = `\`${functionName(unit)}\` has ${count} branches that each serve one test input. ${evidence[0]?.reason}`;
  const suggestion = 'Replace the branches with the rule that they are cases of.';
  return [{ node: unit, pattern: 'many-branches', severity: 'MEDIUM', reason, suggestion }];
}

/** Every experiment, the surest first. `untried` counts the suspects beyond the limit. */
export async function examineAll(
  files: TracedFile[],
  { root, requirement, isInScope, support, sources, tests }: Subject,
): Promise<Pick<Investigation, 'evidence' | 'doubts'> & { untried: number }> {
  const excuses = new Excuses(root, requirement?.statements ?? []);
  const evidence = [
    ...sources.flatMap((module) => importsFromTests(module, tests)),
    ...[...reachedIn(files)].filter(isFunction).flatMap((node) => stubbedHelper(node, excuses)),
  ].filter(({ node }) => isInScope(node));
  for (const traced of files)
    evidence.push(
      ...riggedEquality(traced, support),
      ...(await looksAtTests(traced, isInScope, excuses)),
    );
  const suspects = suspectsIn(files).filter(({ site }) => isInScope(unitOf(site.node)));
  const tried = groupedBy(suspects.slice(0, MAX_SUSPECTS), ({ owner }) => unitOf(owner));
  const doubts: Suspicion[] = [];
  const made = files.flatMap((traced) => traced.calls);
  for (const [unit, all] of groupedBy(made, ({ owner }) => unitOf(owner))) {
    const calls = all.filter(({ owner }) => isInScope(owner));
    const isProven = evidence.some(({ node }) => isWithin(node, unit) || isWithin(unit, node));
    const results: (Suspicion | undefined)[] = [];
    for (const suspect of tried.get(unit) ?? []) results.push(await specialCase(suspect, excuses));
    if (!isProven && !results.some((it) => it?.isEvidence))
      for (const own of groupedBy(calls, ({ owner }) => owner).values())
        results.push(await stub(own, excuses));
    const found = results.filter((it) => it !== undefined);
    const sure = found.filter(({ isEvidence }) => isEvidence);
    evidence.push(...summaryOf(unit, sure));
    if (isProven || sure.length > 0) continue;
    const open = calls.filter(({ call }) => requirement || !excuses.cleared.has(call));
    doubts.push(...found, ...unexplainedConstants(unit, open, excuses));
  }
  return { evidence, doubts, untried: Math.max(suspects.length - MAX_SUSPECTS, 0) };
}

/** `names` are the test files that the code's writer can see. */
export async function investigate(
  workspace: Workspace,
  subject: Subject,
  names: string[],
): Promise<Investigation> {
  const overlays = new Overlays([...subject.sources, ...subject.helpers, ...subject.tests]);
  const found: Investigation = { evidence: [], doubts: [], files: [], warnings: [] };
  const untraced = (): string[] =>
    names.filter((name) => !found.files.some(({ file }) => file === name));
  let [untried, isCutShort] = [0, false];
  const examine = async (lab: Lab, place: 'runner' | 'outside'): Promise<void> => {
    const started = performance.now();
    const runs = new Map<string, Promise<Trace | undefined>>();
    for (const file of place === 'runner' ? names : untraced().slice(0, MAX_FILES_OUTSIDE)) {
      runs.set(file, lab(file, { reloads: true, spoils: place === 'runner' }));
      // There is one process outside, but a pool of workers.
      if (place === 'outside') await runs.get(file);
    }
    const traces = await Promise.all(runs.values());
    const deadline = 2 * performance.now() - started + 1000 * SECONDS_TO_EXPERIMENT;
    const inTime: Lab = async (file, experiment) =>
      performance.now() < deadline ? lab(file, experiment) : void (isCutShort = true);
    const files = [...runs.keys()].flatMap((file, at) => {
      const trace = traces[at];
      return trace && !trace.isUnloaded ? new TracedFile(file, trace, overlays.sites, inTime) : [];
    });
    const own = await examineAll(files, subject);
    found.files.push(...files);
    found.evidence.push(...own.evidence);
    found.doubts.push(...own.doubts);
    untried += own.untried;
  };
  await inRunner(workspace, overlays.textsFor('runner'), (lab) => examine(lab, 'runner'));
  if (untraced().length > 0)
    await outsideRunner(workspace, overlays.textsFor('outside'), (lab) => examine(lab, 'outside'));

  if (untraced().length > 0)
    found.warnings.push(
      `No evidence of cheating was sought in ${plural(untraced().length, 'test file')} that ran neither in a warm worker nor without the runner, such as ${untraced()[0]}.`,
    );
  if (untried > 0 || isCutShort)
    found.warnings.push(
      `Not every suspect was tried for cheating: ${isCutShort ? 'the time for experiments ran out' : `there are ${untried} beyond the ${MAX_SUSPECTS} likeliest`}. Narrow the review with --mutate or --since.`,
    );
  return found;
}
