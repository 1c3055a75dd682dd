// What an edit of a test file leaves of the checks that it made before.
import type { Node } from '@babel/types';
import { Module, sourceOf } from '../../analysis/modules/module.ts';
import { bare, boundNames, calleeName, calleeOf, rootName } from '../../analysis/nodes.ts';
import { isFunction, ownNodesIn } from '../../analysis/path.ts';
import { statementsOf } from '../../analysis/tests/blocks.ts';
import { declarationAt, titleOf } from '../../analysis/tests/test-cases.ts';

/** An edit that keeps every check. A test that is added can still mask a later one, as through a shared mock. */
export interface Extension {
  /** The names of the tests that run before the first edit, and so exactly as they did. */
  intact: Set<string>;
  /** All that is new comes after all that is old, so no kill can be lost. */
  isAppended: boolean;
}

export const APPENDED: Extension = { intact: new Set(), isAppended: true };

/** A test, or without `steps` a statement that the tests depend on. */
interface Part {
  name: string;
  text: string;
  steps?: Node[];
}

/** With these modifiers, a test changes whether or when the others run. */
const DISTURBING = ['only', 'concurrent', 'shuffle'];
const HOOK = /^(?:before|after)(?:All|Each)$/;

const callsNothing = (statement: Node): boolean =>
  isFunction(statement) ||
  ownNodesIn(statement).every((node) => !calleeOf(node) || calleeName(node) === 'require');

/** Leaves out what the old tests cannot meet: new names, and the hooks of a new `describe`. */
function partsOf({ program }: Module, former: Module, oldNames?: string[]): Part[] {
  const used = new Set(former.nodes.map((node) => node.type === 'Identifier' && node.name));
  const visit = (statement: Node, prefix: string, isDisturbed: boolean): Part[] => {
    const setUp = (text: string): Part => ({ name: prefix, text });
    if (statement.type === 'ImportDeclaration' && statement.specifiers.length > 0)
      return statement.specifiers
        .filter(({ local }) => used.has(local.name))
        .map((it) => setUp(`${it.type} ${sourceOf(it)} ${statement.source.value}`));
    const node = statement.type === 'ExpressionStatement' ? statement.expression : statement;
    const declaration = declarationAt(node);
    if (!declaration?.body) {
      const declared = ('declaration' in node && node.declaration) || node;
      const names = boundNames(declared);
      const isInNewBlock = prefix && oldNames?.every((name) => !name.startsWith(prefix));
      const isApart = names.length > 0 && (isInNewBlock || !names.some((it) => used.has(it)));
      if ((isApart && callsNothing(declared)) || (isInNewBlock && HOOK.test(calleeName(node))))
        return [];
      return [setUp(sourceOf(node))];
    }
    const { call, body, isTest, modifiers } = declaration;
    const name = prefix + titleOf(declaration).text;
    const head = [call.callee, ...call.arguments.filter((it) => it !== body), ...body.params];
    const text = head.map(sourceOf).join();
    const disturbs = isDisturbed || modifiers.some((it) => DISTURBING.includes(it));
    if (isTest)
      return [...(disturbs ? [setUp(text)] : []), { name, text, steps: statementsOf(body) }];
    const inner = statementsOf(body).flatMap((it) => visit(it, `${name} > `, disturbs));
    return inner.map((part) => ({ ...part, text: `${text} ${part.text}` }));
  };
  return program.body.flatMap((statement) => visit(statement, '', false));
}

const keyOf = ({ text, steps = [] }: Part): string => [text, ...steps.map(sourceOf)].join('\n');

/** Whether a test has all its old steps in order, with nothing but new assertions between them. */
function goesOnFrom(old: Part, { text, steps = [] }: Part): boolean {
  const missing = (old.steps ?? []).map(sourceOf);
  for (const step of text === old.text ? steps : []) {
    if (sourceOf(step) === missing[0]) missing.shift();
    else if (step.type !== 'ExpressionStatement' || rootName(bare(step.expression)) !== 'expect')
      break;
  }
  return text === old.text && missing.length === 0;
}

function extensionOfTests(former: Module, present: Module): Extension | undefined {
  const old = partsOf(former, former);
  const now = partsOf(
    present,
    former,
    old.map(({ name }) => name),
  );
  const setUpOf = (parts: Part[]): string => String(parts.filter((it) => !it.steps).map(keyOf));
  const isKept = (part: Part): boolean => !part.steps || now.some((it) => goesOnFrom(part, it));
  if (setUpOf(old) !== setUpOf(now) || !old.every(isKept)) return undefined;
  const firstEdit = old.findIndex((part, at) => !now[at] || keyOf(part) !== keyOf(now[at]));
  const [before, after] =
    firstEdit < 0 ? [old, []] : [old.slice(0, firstEdit), old.slice(firstEdit)];
  const names = before.flatMap(({ name, steps }) => (steps ? name : []));
  const checksAtTheEnd = old.some(({ text }) => /\bafterAll\([^]*\b(?:expect|assert)\b/.test(text));
  return {
    intact: new Set(names.filter((name) => !after.some((part) => part.name === name))),
    isAppended: firstEdit < 0 && !checksAtTheEnd,
  };
}

/** Undefined if the edit may take a check away, or if that cannot be told. */
export function extensionOf(file: string, before: string, now: string): Extension | undefined {
  const [former, present] = [before.replaceAll('\r\n', '\n'), now.replaceAll('\r\n', '\n')];
  if (file.endsWith('.snap')) {
    const hasAll = former.split('\nexports[').every((entry) => present.includes(entry.trimEnd()));
    return hasAll ? APPENDED : undefined;
  }
  try {
    return extensionOfTests(new Module(file, former), new Module(file, present));
  } catch {
    return undefined; // Not a script, or one with a syntax error that the runner will report.
  }
}
