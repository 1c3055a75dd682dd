// The statements of an example: its set-up, its call and its assertions.
import type { Node } from '@babel/types';
import { Module, sourceOf } from '../../../analysis/modules/module.ts';
import { bare, boundNames } from '../../../analysis/nodes.ts';
import { contains, endOf, startOf } from '../../../analysis/path.ts';
import { assertionAt } from '../../../analysis/tests/assertions.ts';
import { cached } from '../../../model/memoized.ts';
import { CONTAINER, type Check } from '../checks/check.ts';
import type { SuiteTest } from '../scenario/suite.ts';
import {
  declaratorsIn,
  isInert,
  methodOf,
  namesIn,
  spies,
  unusedName,
} from '../scenario/syntax.ts';
import { RESULT } from '../worker/protocol.ts';
import type { Example } from './examples.ts';

/** Ways to write the same thing, for where the plainer ones do not type-check. */
export const SPELLINGS = ['plain', 'optional', 'loose'] as const;
export type Spelling = (typeof SPELLINGS)[number];

const MAX_INLINE_CALL = 60;
const RENDER = /^(?:const \{ ([^{}]*) \} = )?render\(/m;
const IN_CHAI: Record<string, string> = {
  toBe: 'to.equal',
  toEqual: 'to.eql',
  toHaveLength: 'to.have.length',
  toContain: 'to.include',
};

/** What a test calls the last call's result, and the holder of the page. */
type Names = Record<'result' | 'container', string>;

export const hasBlankLines = ({ call }: SuiteTest): boolean => /\n\s*\n/.test(sourceOf(call));

export const awaitedSubjectOf = ({ run: { scenario, seen } }: Example): string =>
  `${seen.ending === 'resolves' ? 'await ' : ''}${sourceOf(scenario.subject)}`;

const usesChai = cached(({ call }: SuiteTest): boolean =>
  contains(call, (it) => assertionAt(it)?.modifiers[0] === 'to'),
);

export function assertionOf(
  check: Check,
  names: Names,
  spelling: Spelling,
  test: SuiteTest,
): string {
  const { path, expected, kind } = check;
  const matcher = usesChai(test)
    ? check.matcher.replace(/\w+(?=\()/, (it) => IN_CHAI[it] ?? it)
    : check.matcher;
  const actual = check.actual
    .replace(RESULT, () => names.result)
    .replace(CONTAINER, names.container);
  const isProperty = kind !== 'page' && path[0] && path.every((it) => /^\.|^\[\d/.test(it));
  if (spelling === 'loose' && isProperty && expected !== undefined && expected !== 'undefined')
    return `expect(${actual}).toHaveProperty("${path.map((it) => it.replace(/^\.|^\[|\]$/g, '')).join('.')}", ${expected});`;
  const mayBeMissing = (position: number): boolean =>
    kind === 'page' ||
    position === Math.min(1, path.length - 1) ||
    !!path[position - 1]?.startsWith('[');
  const accessors = path.map((it, position) =>
    spelling !== 'plain' && mayBeMissing(position) ? `?.${it.replace(/^\./, '')}` : it,
  );
  const start = actual.startsWith('await ') && path[0] ? `(${actual})` : actual;
  return `expect(${start}${accessors.join('')}).${matcher};`;
}

/** The assertion that holds the last call itself, where that is how it fails or must not. */
export function endingAssertionOf(
  { run: { scenario, seen } }: Example,
  { matcher }: Check,
): string {
  const subject = sourceOf(scenario.subject);
  const isSync = seen.ending === 'throws' || seen.ending === 'returns';
  return isSync
    ? `expect(() => ${subject}).${matcher};`
    : `await expect(${subject}).${seen.ending}.${matcher};`;
}

/** Without the variables that nothing uses. A call that may do something stays. */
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
      if (id.type === 'ObjectPattern' && !id.typeAnnotation && !id.properties.every(isUsed))
        return replaced(id, `{ ${id.properties.filter(isUsed).map(sourceOf).join(', ')} }`);
    }
    for (const name of namesIn(statement)) used.add(name);
  }
  return text;
}

/** The body of a new test, not yet laid out. */
export function bodyOf(example: Example, spelling: Spelling): string {
  const { checks, run } = example;
  const { scenario, seen } = run;
  const { binding, last, suite, origin, text, locals } = scenario;
  const { test, tearDown } = origin;
  const gap = hasBlankLines(test) ? '\n' : '';
  const subject = awaitedSubjectOf(example);
  const needsContainer =
    checks.some(({ actual }) => actual.includes(CONTAINER)) && !locals.includes('container');
  const names = {
    result:
      binding?.type === 'Identifier'
        ? binding.name
        : unusedName(seen.response ? 'response' : 'result', text),
    container: needsContainer && !RENDER.test(text) ? 'document' : 'container',
  };
  const onResult = checks.filter(({ kind }) => kind === 'result');
  const [only] = binding || seen.response || onResult[1] ? [] : onResult;
  const isShort =
    only && (!only.path[0] || (seen.ending === 'returns' && subject.length <= MAX_INLINE_CALL));
  // The assertion that holds the call itself, if any does.
  const holding = checks.find(({ kind }) => kind === 'error') ?? (isShort ? only : undefined);
  const wraps =
    holding?.kind === 'error' || (seen.ending === 'resolves' && suite.properties.has('resolves'));
  let call = binding
    ? sourceOf(last)
    : onResult[0]
      ? `const ${names.result} = ${subject};`
      : `${subject};`;
  if (holding)
    call = wraps
      ? endingAssertionOf(example, holding)
      : assertionOf(holding, { ...names, result: subject }, spelling, test);

  let setUp = text.slice(0, startOf(last));
  const setsMocks = contains(scenario.root, (it) => methodOf(it).startsWith('mock'));
  if (holding || setsMocks) setUp = setUp.replace(/\n+$/, `\n${gap}`);
  // A dependency may be declared by its interface, which knows nothing of mocks.
  if (spelling === 'loose')
    setUp = setUp.replace(
      /^([\w$.]+)(?=\.mock\w+Value)/gm,
      `${suite.style.dialect.mockApi}.mocked($1)`,
    );
  const rest = checks.filter((it) => it !== holding && !(holding && it.kind === 'result'));
  const body = [
    setUp + call + (holding ? '' : gap),
    ...rest.map((it) => assertionOf(it, names, spelling, test)),
    ...(tearDown ? [gap + tearDown.trim()] : []),
  ].join('\n');
  const withContainer = (_: string, others?: string): string =>
    `const { container${others ? `, ${others}` : ''} } = render(`;
  return withoutUnused(
    suite.snippetName,
    needsContainer ? body.replace(RENDER, withContainer) : body,
  );
}
