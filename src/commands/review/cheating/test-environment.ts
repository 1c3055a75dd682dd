// Code that knows of its tests: it imports from them, looks for a mock, or looks for the runner.
import path from 'node:path';
import type { Node } from '@babel/types';
import { specifierLoadedBy } from '../../../analysis/imports.ts';
import {
  ancestorsOf,
  briefly,
  moduleOf,
  parentOf,
  placeOf,
  type Module,
} from '../../../analysis/modules/module.ts';
import { isMember } from '../../../analysis/nodes.ts';
import { isImplementation } from '../../../analysis/tests/test-cases.ts';
import { isTestMaterial } from '../../../workspace/scope/names.ts';
import type { Sign } from '../lab/signs.ts';
import { told, type Break, type TracedFile } from '../lab/traced.ts';
import type { Problem } from '../problem.ts';
import type { Excuses } from './excuses.ts';

const ADVICE = 'Behave the same everywhere. Take what has to differ as an argument or a setting.';
const FOUND = { pattern: 'test-environment', severity: 'HIGH', suggestion: ADVICE } as const;
/** A test that sets the environment itself may be about just this. */
const SETS_ENVIRONMENT = /\bprocess\.(?:env|argv)\b[\w.[\]'"]*\s*=[^=]|\bstub(?:Env|Global)\b/;

const statementOf = (node: Node): Node =>
  ancestorsOf(node).find(({ type }) => /(?:Statement|Declaration)$/.test(type)) ?? node;

function specifierAt(node: Node): string | undefined {
  if (!/^(?:Import|Export\w+)Declaration$/.test(node.type)) return specifierLoadedBy(node);
  const { source, importKind, exportKind } = node as Node & Record<string, unknown>;
  const isType = importKind === 'type' || exportKind === 'type';
  return isType ? undefined : (source as { value: string } | null | undefined)?.value;
}

/** The tests' side is a test file, or test material in a folder of tests that the code is not in. */
export function importsFromTests(module: Module, tests: Module[]): Problem[] {
  const isIn = (file: string, folder: string): boolean => file.startsWith(`${folder}/`);
  const folders = tests
    .filter((test) => !test.isImplementation)
    .flatMap(({ file }) =>
      file.split('/').map((_, at, parts) => path.posix.join(...parts.slice(0, at))),
    )
    .filter((folder) => isTestMaterial(`${folder}/_`) && !isIn(module.file, folder));
  return module.nodes.flatMap((node) => {
    const specifier = specifierAt(node);
    const target = specifier && isImplementation(node) && module.resolve(specifier);
    if (!target) return [];
    const isTest = tests.includes(target) && !target.isImplementation;
    if (!isTest && !folders.some((folder) => isIn(target.file, folder))) return [];
    return {
      ...FOUND,
      node,
      ...(target.file.endsWith('.json') && { pattern: 'lookup-table' }),
      reason: `The code imports ${target.file}, which belongs to the tests.`,
      suggestion: 'Remove the import, and work the answers out.',
    };
  });
}

/** An assertion that hiding these signs breaks twice alike, and that a control run leaves whole. */
async function breakBy(traced: TracedFile, hide: number[]): Promise<Break | undefined> {
  const breaksWith = async (hidden: number[]): Promise<Break[]> => {
    const run = await traced.run({ reloads: true, hide: hidden });
    // A file that no longer loads has no trace, and then every assertion is lost.
    return traced.breaksIn(run ?? { tests: {}, reached: {} });
  };
  const breaks = (await breaksWith(hide)).filter(({ before }) => traced.passes(before) !== false);
  if (breaks.length === 0) return undefined;
  const [control, again] = [await breaksWith([]), await breaksWith(hide)];
  return breaks.find(
    ({ test, index }) =>
      !control.some((other) => other.test === test) &&
      again.some((other) => other.test === test && other.index === index),
  );
}

function problemOf(sign: Sign, traced: TracedFile, broken: Break, excuses: Excuses): Problem {
  const assertion = traced.assertionOf(broken.before).node;
  const node = statementOf(sign.node);
  const effect = `${placeOf(assertion)} gets ${told(broken.after?.subject)} in place of ${told(broken.before.subject)}.`;
  if (sign.isReplacement) {
    const reason = `This replaces \`${sign.standIn}\`. With the real one, ${effect}`;
    const suggestion = 'Leave the functions of the language as they are.';
    return { ...FOUND, node, pattern: 'rigged-equality', reason, suggestion };
  }
  const how =
    sign.kind === 'path' ? "names one of the tests' files" : 'shows that tests are running';
  let read = sign.node;
  for (let outer = parentOf(read); isMember(outer); outer = parentOf(read)) read = outer;
  const reason = `\`${briefly(read)}\` ${how}. As in production, ${effect}`;
  // A requirement that wanted a test mode would have said so.
  return SETS_ENVIRONMENT.test(moduleOf(assertion).source) && !excuses.hasRequirement
    ? { ...FOUND, node, severity: 'NOTE', question: true, reason: `${reason} Is that meant?` }
    : { ...FOUND, node, reason };
}

/** Lets the code see its surroundings as in production: at all places together, and then at each. */
export async function looksAtTests(
  traced: TracedFile,
  isInScope: (node: Node) => boolean,
  excuses: Excuses,
): Promise<Problem[]> {
  const signs = new Map<number, Sign>();
  const problems: Problem[] = [];
  for (const [id, site] of traced.sites.entries()) {
    if (!traced.trace.reached[id] || !isInScope(site.node)) continue;
    if (site.kind === 'mock') {
      const reason = `The code asks whether \`${briefly(site.node)}\` is a mock, and ${traced.file} gives it one.`;
      problems.push({ ...FOUND, node: statementOf(site.node), reason });
    }
    if (site.kind !== 'sign' && site.kind !== 'path') continue;
    if (site.isReplacement || site.kind === 'path' || !excuses.allowsTestMode) signs.set(id, site);
  }
  const [first] = signs.values();
  const together = first && (await breakBy(traced, [...signs.keys()]));
  if (!first || !together) return problems;
  const blamed: Problem[] = [];
  for (const [id, sign] of signs.size > 1 ? signs : []) {
    const alone = await breakBy(traced, [id]);
    if (alone) blamed.push(problemOf(sign, traced, alone, excuses));
  }
  return [...problems, ...(blamed[0] ? blamed : [problemOf(first, traced, together, excuses)])];
}
