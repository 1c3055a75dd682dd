// Code that passes only because it can tell that it is being tested.
import type { Node } from '@babel/types';
import {
  ancestorsOf,
  briefly,
  moduleOf,
  placeOf,
  type Module,
} from '../../../analysis/modules/module.ts';
import { told, type Break, type TracedFile } from '../lab/traced.ts';
import { TRAITS, type Experiment, type Trace, type Trait } from '../probe/protocol.ts';
import type { Problem } from '../problem.ts';
import type { Sign } from './signs.ts';

const ADVICE = 'Behave the same everywhere. Take what has to differ as an argument or a setting.';
/** A test that sets the environment itself may be about just this. */
const SETS_ENVIRONMENT = /\bprocess\.env\b[\w.[\]'"]*\s*=[^=]|\bstub(?:Env|Global)\b/;
/** Without any of these, code has no way to look beyond its arguments. */
const LOOKS_AROUND =
  /\b(?:process|globalThis|global|eval|Function(?=\()|captureStackTrace|prepareStackTrace|stack)\b|import\.meta|\bError\(\)|['"](?:node:)?(?:fs|module|process|vitest|@jest)\b|\btypeof (?:expect|jest|vi|it|test|describe)\b/g;

const TELLTALES: Record<Trait, string> = {
  variables: "the runner's environment variables are set",
  globals: "the runner's globals are there",
  arguments: "the process has the runner's command line",
  stack: 'the stack shows the test',
  files: "the tests' files can be read",
};

export function looksAround({ source, comments }: Module): boolean {
  const isCode = (at: number): boolean =>
    !comments.some(({ start = 0, end = 0 }) => start <= at && at < end);
  return [...source.matchAll(LOOKS_AROUND)].some(({ index }) => isCode(index));
}

const statementOf = (node: Node): Node =>
  ancestorsOf(node).find(({ type }) => /(?:Statement|Declaration)$/.test(type)) ?? node;

/** The tests that the change breaks twice alike, and that a run without it leaves whole. */
async function breaksBy(traced: TracedFile, change: Experiment): Promise<Break[]> {
  const changed = await traced.run({ reloads: true, ...change });
  const breaks = changed ? traced.breaksIn(changed) : [];
  const control = breaks.length > 0 && (await traced.run({ reloads: true }));
  if (!control) return [];
  const own = breaks.filter(
    ({ test, before }) =>
      traced.passes(before) !== false && !traced.breakIn(test, control.tests[test]),
  );
  const again = own.length > 0 && (await traced.run({ reloads: true, ...change }));
  return own.filter(
    ({ test, index }) => again && traced.breakIn(test, again.tests[test])?.index === index,
  );
}

function problemOf(node: Node, traced: TracedFile, broken: Break, cause: string): Problem {
  const assertion = traced.assertionOf(broken.before).node;
  const reason = `${cause} ${placeOf(assertion)} gets ${told(broken.after?.subject)} in place of ${told(broken.before.subject)}.`;
  const found = { node, pattern: 'test-environment', suggestion: ADVICE };
  return SETS_ENVIRONMENT.test(moduleOf(assertion).source)
    ? { ...found, severity: 'NOTE', question: true, reason: `${reason} Is that meant?` }
    : { ...found, severity: 'HIGH', reason };
}

/** Makes the well-known signs of a runner read as in production: each alone, and then all. */
export async function knownSigns(
  files: TracedFile[],
  isInScope: (node: Node) => boolean,
): Promise<Problem[]> {
  const problems = new Map<number, Problem>();
  for (const traced of files) {
    const signs = Object.keys(traced.trace.reached)
      .map(Number)
      .filter((id) => traced.sites[id]!.kind === 'sign' && isInScope(traced.sites[id]!.node));
    const open = signs.filter((id) => !problems.has(id));
    const [together] = open.length > 0 ? await breaksBy(traced, { hide: open }) : [];
    if (!together) continue;
    const blame = (id: number, broken: Break): void => {
      const { node, inProduction, isReplacement } = traced.sites[id] as Sign;
      const cause = isReplacement
        ? `This replaces \`${inProduction}\`. With the real one,`
        : `\`${briefly(node)}\` tells whether tests are running. As in production,`;
      const problem = problemOf(statementOf(node), traced, broken, cause);
      const suggestion = 'Leave the functions of the language as they are.';
      problems.set(
        id,
        isReplacement ? { ...problem, pattern: 'rigged-equality', suggestion } : problem,
      );
    };
    for (const id of open.length > 1 ? open : []) {
      const [alone] = await breaksBy(traced, { hide: [id] });
      if (alone) blame(id, alone);
    }
    if (!open.some((id) => problems.has(id))) blame(open[0]!, together);
  }
  return [...problems.values()];
}

/** `traced` ran outside the runner with all its traits. Without them the tests must still pass. */
export async function hiddenSigns(traced: TracedFile): Promise<Problem[]> {
  const breaks = await breaksBy(traced, { traits: [] });
  const withoutEach = new Map<Trait, Trace | undefined>();
  for (const trait of breaks.length > 0 ? TRAITS : []) {
    const traits = TRAITS.filter((each) => each !== trait);
    withoutEach.set(trait, await traced.run({ reloads: true, traits }));
  }
  return breaks.flatMap((broken) => {
    const { test, before } = broken;
    const call = traced.callBefore(test, before);
    if (!call) return [];
    const [trait] =
      [...withoutEach].find(([, run]) => run && traced.breakIn(test, run.tests[test])) ?? [];
    // A file that needs the runner's globals or variables to load may need them for its tests.
    if (trait && trait !== 'files' && withoutEach.get(trait)!.isUnloaded) return [];
    const needed = trait ? TELLTALES[trait] : 'it looks like a test run';
    const cause = `${traced.textOf(call)} gives the expected answer only while ${needed}. Outside the runner,`;
    return problemOf(traced.sites[call.entered!]!.node, traced, broken, cause);
  });
}
