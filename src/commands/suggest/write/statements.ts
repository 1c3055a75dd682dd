// The statements of an example: its set-up, its call and its assertions.
import type { Node } from '@babel/types';
import { definitionOf } from '../../../analysis/modules/definitions.ts';
import { keyOf, Module, sourceOf } from '../../../analysis/modules/module.ts';
import { bindingOf } from '../../../analysis/modules/variables.ts';
import { bare, boundNames, rootName } from '../../../analysis/nodes.ts';
import { isTypeScript } from '../../../analysis/parse.ts';
import { endOf, startOf } from '../../../analysis/path.ts';
import { applyEdits, replacing } from '../../../analysis/text.ts';
import { literalOf } from '../../../analysis/types/shape.ts';
import type { Check } from '../checks/check.ts';
import { endingCheckOf } from '../checks/checks.ts';
import type { Scenario } from '../scenario/scenario.ts';
import type { Suite, SuiteTest } from '../scenario/suite.ts';
import { declaratorsIn, isInert, namesIn, spies, unusedName } from '../scenario/syntax.ts';
import { RESULT } from '../worker/protocol.ts';
import type { Example } from './examples.ts';

const MAX_INLINE_CALL = 60;

export const hasBlankLines = ({ call }: SuiteTest): boolean => /\n\s*\n/.test(sourceOf(call));

export const awaitedSubjectOf = ({ run: { scenario, seen } }: Example): string =>
  `${seen.ending === 'resolves' ? 'await ' : ''}${sourceOf(scenario.subject)}`;

/** `result` is what the test calls the result of its last call. */
export function assertionOf(check: Check, result: string, { name, module }: Suite): string {
  const { path, expected = 'undefined', kind, matcher } = check;
  const actual = check.actual.replace(RESULT, () => result);
  // A type may lack a property or allow null, unless the tests read that very path already.
  const isSafe =
    !isTypeScript(name) ||
    !path[0] ||
    module.source.includes(`${actual}${path.slice(0, -1).join('')}.`);
  const keys = path.map((it) => /^(?:\.|\[)([\w$]+)\]?$/.exec(it)?.[1]);
  if (!isSafe && kind !== 'page' && expected !== 'undefined' && !keys.includes(undefined))
    return `expect(${actual}).toHaveProperty("${keys.join('.')}", ${expected});`;
  const accessors = path.map((it) => (isSafe ? it : `?.${it.replace(/^\./, '')}`));
  const start = actual.startsWith('await ') && path[0] ? `(${actual})` : actual;
  return `expect(${start}${accessors.join('')}).${matcher};`;
}

/** The assertion that holds the last call itself, where that is how it fails or must not. */
function endingAssertionOf({ run: { scenario, seen } }: Example, { matcher }: Check): string {
  const subject = sourceOf(scenario.subject);
  const isSync = seen.ending === 'throws' || seen.ending === 'returns';
  return isSync
    ? `expect(() => ${subject}).${matcher};`
    : `await expect(${subject}).${seen.ending}.${matcher};`;
}

/** The variables of a row or a helper give way to their values, where those are arguments. */
function withGivenInlined({ origin: { given }, suite }: Scenario, text: string): string {
  const { nodes } = new Module(suite.snippetName, text);
  const uses = nodes.filter(
    (it) => keyOf(it) === 'arguments' && given?.includes(rootName(it) ?? ''),
  );
  const edits = uses.flatMap((use) => {
    const isShared = uses.some((it) => it !== use && sourceOf(it) === sourceOf(use));
    const value = definitionOf(use);
    return literalOf(value) && !isShared ? replacing(use, sourceOf(value)) : [];
  });
  return applyEdits(text, edits);
}

/** Drops unused variables, but not their calls, and makes those that nothing sets `const`. */
function withoutUnused(file: string, text: string): string {
  const used = new Set<string>();
  const replaced = (node: Node, by: string): string =>
    withoutUnused(
      file,
      text.slice(0, startOf(node)) + by + text.slice(endOf(node)).replace(by ? '' : /^\s+/, ''),
    );
  for (const statement of new Module(file, text).program.body.toReversed()) {
    const [declarator, second] = declaratorsIn([statement]);
    if (declarator && !second) {
      const { id, init } = declarator;
      const isUsed = (pattern: Node): boolean => boundNames(pattern).some((name) => used.has(name));
      const acts = init && (!isInert(bare(init)) || spies(init));
      if (!isUsed(id)) return replaced(statement, acts ? `${sourceOf(init)};` : '');
      const isConstant = init && id.type === 'Identifier' && bindingOf(id)?.writes.length === 0;
      if (isConstant && sourceOf(statement).startsWith('let '))
        return replaced(statement, sourceOf(statement).replace('let', 'const'));
      if (id.type === 'ObjectPattern' && !id.typeAnnotation && !id.properties.every(isUsed))
        return replaced(id, `{ ${id.properties.filter(isUsed).map(sourceOf).join(', ')} }`);
    }
    for (const name of namesIn(statement)) used.add(name);
  }
  return text;
}

/** The body of a new test, not yet laid out. */
export function bodyOf(example: Example): string {
  const { run } = example;
  const ending = endingCheckOf(run);
  const isStated = example.checks.some((it) => it.kind === 'error' || it.actual === ending?.actual);
  const checks = ending && !isStated ? [ending, ...example.checks] : example.checks;
  const { scenario, seen } = run;
  const { binding, last, suite, origin, text } = scenario;
  const { test, tearDown } = origin;
  const gap = hasBlankLines(test) ? '\n' : '';
  const subject = awaitedSubjectOf(example);
  const result =
    binding?.type === 'Identifier'
      ? binding.name
      : unusedName(seen.statusKey ? 'response' : 'result', text);
  const onResult = checks.filter(({ kind }) => kind === 'result');
  const [only] = binding || seen.statusKey || onResult[1] ? [] : onResult;
  const isShort =
    only && (!only.path[0] || (seen.ending === 'returns' && subject.length <= MAX_INLINE_CALL));
  // The assertion that holds the call itself, if any does.
  const holding = checks.find(({ kind }) => kind === 'error') ?? (isShort ? only : undefined);
  const wraps =
    holding?.kind === 'error' || (seen.ending === 'resolves' && suite.properties.has('resolves'));
  let call = binding
    ? sourceOf(last)
    : onResult[0]
      ? `const ${result} = ${subject};`
      : `${subject};`;
  if (holding)
    call = wraps ? endingAssertionOf(example, holding) : assertionOf(holding, subject, suite);

  const setUp = text.slice(0, startOf(last)).replace(/\n+$/, `\n${gap}`);
  const rest = checks.filter((it) => it !== holding && !(holding && it.kind === 'result'));
  const body = [
    setUp + call + (holding ? '' : gap),
    ...rest.map((it) => assertionOf(it, result, suite)),
    ...(tearDown ? [gap + tearDown.trim()] : []),
  ].join('\n');
  return withoutUnused(suite.snippetName, withGivenInlined(scenario, body));
}
