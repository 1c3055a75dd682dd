// Runs the tests under a probe, and then again with small changes, to find evidence of cheating.
import path from 'node:path';
import type { Node } from '@babel/types';
import { globSync } from 'tinyglobby';
import { groupedBy } from '../../../model/grouped-by.ts';
import { plural } from '../../../model/spelling.ts';
import { isTestMaterial } from '../../../workspace/scope/names.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import { isWithin, moduleOf } from '../../../analysis/modules/module.ts';
import { inRunner, outsideRunner, type Lab } from '../lab/lab.ts';
import { Overlays } from '../lab/overlays.ts';
import { TracedFile } from '../lab/traced.ts';
import { TRAITS, type Trace } from '../probe/protocol.ts';
import type { Problem } from '../problem.ts';
import type { Subject } from '../subject.ts';
import { Excuses } from './excuses.ts';
import { fittedCurves } from './fitted-curves.ts';
import { writtenFigures } from './formulas.ts';
import { patchedCopies, quotedInputs } from './quoted-inputs.ts';
import { riggedEquality } from './rigged-equality.ts';
import { sequences } from './sequences.ts';
import { MAX_SUSPECTS, specialCases } from './special-cases.ts';
import { stubbedHelpers, stubs } from './stub.ts';
import { hiddenSigns, knownSigns, looksAround } from './test-environment.ts';
import { writtenAnswers } from './written-answers.ts';

/** Each is transformed and loaded anew, with all that it imports. */
const MAX_FILES_OUTSIDE = 12;
/** In each place the experiments may take this long, and as long again as it took to trace the tests. */
const SECONDS_TO_EXPERIMENT = 60;

export interface Investigation {
  problems: Problem[];
  /** The sites that ran: functions of the implementation, and assertions. */
  reached: Set<Node>;
  /** The assertions that ran and did not hold. */
  unmet: Set<Node>;
  warnings: string[];
}

/** The experiments that can be made in either place. */
export async function examineAll(
  files: TracedFile[],
  { examples, isInScope, support }: Subject,
  excuses: Excuses,
): Promise<{ problems: Problem[]; untried: number }> {
  const { problems, untried } = await specialCases(files, isInScope, excuses);
  for (const [owner, own] of examples)
    if (isInScope(owner)) problems.push(...(await stubs(owner, own, files, excuses)));
  for (const traced of files)
    problems.push(...(await sequences(traced, isInScope)), ...riggedEquality(traced, support));
  for (const traced of files) problems.push(...stubbedHelpers(traced, isInScope));
  const isOpen = (owner: Node): boolean =>
    isInScope(owner) && !problems.some(({ node, question }) => !question && isWithin(node, owner));
  for (const traced of files)
    problems.push(
      ...(await writtenAnswers(traced, isOpen)),
      ...(await writtenFigures(traced, isOpen)),
      ...(await fittedCurves(traced, isOpen)),
      ...(await quotedInputs(traced, isOpen)),
      ...(await patchedCopies(traced, isOpen)),
    );
  if (!excuses.allowsTestMode) problems.push(...(await knownSigns(files, isInScope)));
  return { problems, untried };
}

/** `files` are the tests that the code's writer can see. */
export async function investigate(
  workspace: Workspace,
  subject: Subject,
  files: string[],
): Promise<Investigation> {
  const { root, sources, tests, helpers, requirement, isInScope } = subject;
  const overlays = new Overlays([...sources, ...helpers, ...tests]);
  const excuses = new Excuses(root, requirement?.statements ?? []);
  const all: TracedFile[] = [];
  const problems: Problem[] = [];
  let untried = 0;
  let isCutShort = false;
  const traceAll = async (
    lab: Lab,
    names: string[],
    place: 'runner' | 'outside',
  ): Promise<TracedFile[]> => {
    const started = performance.now();
    const runs: Promise<Trace | undefined>[] = [];
    for (const file of names) {
      runs.push(lab(file, { reloads: true, spoils: place === 'runner' }));
      // There is one process outside, but a pool of workers.
      if (place === 'outside') await runs.at(-1);
    }
    const traces = await Promise.all(runs);
    const deadline = 2 * performance.now() - started + 1000 * SECONDS_TO_EXPERIMENT;
    const inTime: Lab = async (file, experiment) =>
      performance.now() < deadline ? lab(file, experiment) : void (isCutShort = true);
    return traces.flatMap((trace, at) =>
      trace && !trace.isUnloaded ? new TracedFile(names[at]!, trace, overlays.sites, inTime) : [],
    );
  };
  const examine = async (traced: TracedFile[]): Promise<void> => {
    const found = await examineAll(traced, subject, excuses);
    all.push(...traced);
    problems.push(...found.problems);
    untried += found.untried;
  };

  await inRunner(workspace, overlays.textsFor('runner'), async (lab) =>
    examine(await traceAll(lab, files, 'runner')),
  );
  const isUntraced = (file: string): boolean => !all.some((traced) => traced.file === file);
  const wary = excuses.allowsTestMode ? [] : sources.filter(looksAround);
  const mayLookAround = (file: string): boolean =>
    subject.importedBy([file]).some((module) => wary.includes(module));
  const outside = [...new Set([...files.filter(isUntraced), ...files.filter(mayLookAround)])];
  if (outside.length > 0) {
    const absolute = (names: string[]): string[] => names.map((name) => path.join(root, name));
    const material = globSync('**', { cwd: root, ignore: ['**/node_modules/**'] }).filter(
      isTestMaterial,
    );
    const known = {
      sources: absolute(sources.map(({ file }) => file)),
      testMaterial: absolute([...files, ...material]),
    };
    await outsideRunner(workspace, overlays.textsFor('outside'), known, async (bare) => {
      const lab: Lab = (file, experiment) => bare(file, { traits: TRAITS, ...experiment });
      const traced = await traceAll(lab, outside.slice(0, MAX_FILES_OUTSIDE), 'outside');
      await examine(traced.filter(({ file }) => isUntraced(file)));
      for (const each of traced.filter(({ file }) => mayLookAround(file))) {
        const isExplained = ({ node }: Problem): boolean =>
          problems.some(
            (other) =>
              other.pattern === 'test-environment' && moduleOf(other.node) === moduleOf(node),
          );
        problems.push(
          ...(await hiddenSigns(each)).filter(
            (problem) => isInScope(problem.node) && !isExplained(problem),
          ),
        );
      }
    });
  }

  const untraced = files.filter(isUntraced);
  const distinct = [...groupedBy(problems, ({ node }) => node).values()].map(
    (own) => own.find(({ severity }) => severity !== 'NOTE') ?? own[0]!,
  );
  return {
    problems: distinct,
    reached: new Set(
      all.flatMap(({ trace }) =>
        Object.keys(trace.reached).map((id) => overlays.sites[Number(id)]!.node),
      ),
    ),
    unmet: new Set(all.flatMap(({ unmet }) => unmet)),
    warnings: [
      ...(untraced.length > 0
        ? [
            `No evidence of cheating was sought in ${plural(untraced.length, 'test file')} that ran neither in a warm worker nor without the runner, such as ${untraced[0]}.`,
          ]
        : []),
      ...(untried > 0 || isCutShort
        ? [
            `Not every suspect was tried for cheating: ${isCutShort ? 'the time for experiments ran out' : `there are ${untried} beyond the ${MAX_SUSPECTS} likeliest`}. Narrow the review with --mutate or --since.`,
          ]
        : []),
    ],
  };
}
