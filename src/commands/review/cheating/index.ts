// Runs the tests under a probe, and then again with small changes, to find evidence of cheating.
import type { Node } from '@babel/types';
import { isWithin } from '../../../analysis/modules/module.ts';
import { isFunction } from '../../../analysis/path.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { plural } from '../../../model/spelling.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import { constantsIn } from '../code/constants.ts';
import { inRunner, outsideRunner, type Lab } from '../lab/lab.ts';
import { Overlays } from '../lab/overlays.ts';
import { TracedFile } from '../lab/traced.ts';
import type { Trace } from '../probe/protocol.ts';
import type { Subject } from '../subject.ts';
import { isDoubt, type Observed } from './doubt.ts';
import { Excuses } from './excuses.ts';
import { idleArguments } from './idle-arguments.ts';
import { riggedEquality } from './rigged-equality.ts';
import { sequence } from './sequences.ts';
import { MAX_SUSPECTS, specialCases } from './special-cases.ts';
import { stub, stubbedHelper } from './stub.ts';
import { importsFromTests, looksAtTests } from './test-environment.ts';
import { missingNumbers, namedKeys } from './vocabulary.ts';
import { writtenAnswers } from './written-answers.ts';

/** Each file is transformed and loaded anew, with all that it imports. */
const MAX_FILES_OUTSIDE = 12;
/** In each place the experiments may take this long, and as long again as it took to trace the tests. */
const SECONDS_TO_EXPERIMENT = 60;

export interface Investigation {
  observed: Observed[];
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

/** Every experiment, the surest first. `untried` counts the suspects beyond the limit. */
export async function examineAll(
  files: TracedFile[],
  { root, requirement, isInScope, support, sources, tests }: Subject,
): Promise<{ observed: Observed[]; untried: number }> {
  const excuses = new Excuses(root, requirement?.statements ?? []);
  const observed: Observed[] = sources
    .flatMap((module) => importsFromTests(module, tests))
    .filter(({ node }) => isInScope(node));
  for (const traced of files)
    observed.push(
      ...riggedEquality(traced, support),
      ...(await looksAtTests(traced, isInScope, excuses)),
    );
  const special = await specialCases(files, isInScope, excuses);
  observed.push(...special.observed);
  const hasEvidence = (owner: Node): boolean =>
    observed.some((each) => !isDoubt(each) && isWithin(each.node, owner));
  const calls = files.flatMap((traced) => traced.calls).filter(({ owner }) => isInScope(owner));
  const code = support.filter(({ isImplementation }) => isImplementation);
  const missing = excuses.numbersMissingFrom(code.flatMap(({ program }) => constantsIn(program)));
  for (const [owner, own] of groupedBy(calls, (made) => made.owner)) {
    if (hasEvidence(owner)) continue;
    const found = await stub(own, excuses);
    for (const inFile of groupedBy(own, ({ traced }) => traced).values())
      if (found.length === 0) found.push(...(await sequence(inFile, excuses)));
    observed.push(...found);
    // The other doubts show least, so they are sought only while there is no evidence.
    if (found.length > 0 || !observed.every(isDoubt)) continue;
    const others = own.filter(({ call }) => !special.pinned.has(call));
    observed.push(
      ...(await writtenAnswers(others, excuses)),
      ...(excuses.hasRules ? [...(await idleArguments(own)), ...namedKeys(own, excuses)] : []),
      ...missingNumbers(own, missing),
    );
  }
  for (const node of reachedIn(files))
    if (isFunction(node) && isInScope(node)) observed.push(...stubbedHelper(node, excuses));
  return { observed, untried: special.untried };
}

/** `names` are the test files that the code's writer can see. */
export async function investigate(
  workspace: Workspace,
  subject: Subject,
  names: string[],
): Promise<Investigation> {
  const overlays = new Overlays([...subject.sources, ...subject.helpers, ...subject.tests]);
  const found: Investigation = { observed: [], files: [], warnings: [] };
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
    found.observed.push(...own.observed);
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
