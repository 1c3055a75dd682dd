// The statements of an example: its set-up, its call and its assertions.
import type { Node } from '@babel/types';
import { bare, boundNames } from '../../../analysis/nodes.ts';
import { endOf, startOf } from '../../../analysis/path.ts';
import { unusedName } from '../inputs/names.ts';
import { CONTAINER, RESULT, type Check } from './check.ts';
import { isInert } from './cut.ts';
import type { Example } from './examples.ts';
import { parseIn, type Scenario } from './scenario.ts';
import { namesIn, type Suite } from './suite.ts';

/** Ways to write the same thing, for where the plainer ones do not type-check. */
export const SPELLINGS = ['plain', 'optional', 'loose'] as const;
export type Spelling = (typeof SPELLINGS)[number];

const RENDER = /^(?:const \{ ([^{}]*) \} = )?render\(/m;

/** Whether a statement renders, and could take the `container` from that. */
export const isRender = (text: string): boolean => RENDER.exec(text)?.index === 0;

export const withContainer = (text: string): string =>
  text.replace(
    RENDER,
    (_, others?: string) => `const { container${others ? `, ${others}` : ''} } = render(`,
  );

export const needsContainer = ({ checks, run }: Example): boolean =>
  checks.some(({ actual }) => actual.includes(CONTAINER)) &&
  !run.scenario.locals.includes('container');

/** `result` stands for the last call's result, and `container` for what holds the page. `declarations` is the code before. */
export function assertionOf(
  check: Check,
  names: { result: string; container: string; declarations: string },
  spelling: Spelling,
): string {
  const { path, matcher, expected, kind } = check;
  const query = check.actual
    .replace(RESULT, () => names.result)
    .replace(CONTAINER, names.container);
  // An element that was looked up earlier stands for itself, but one that is gone must be looked for again.
  const variable =
    kind === 'page' &&
    !/InTheDocument|Null|Length/.test(matcher) &&
    [...names.declarations.matchAll(/const (\w+) = (.*?)(?: as \w+)?;?$/gm)].find(
      (it) => it[2]!.replaceAll("'", '"') === query,
    )?.[1];
  const actual = variable || query;
  const start = actual.startsWith('await ') && path[0] ? `(${actual})` : actual;
  if (
    spelling === 'loose' &&
    kind !== 'page' &&
    path[0] &&
    expected !== undefined &&
    expected !== 'undefined' &&
    path.every((it) => /^\.|^\[\d/.test(it))
  )
    return `expect(${actual}).toHaveProperty("${path.map((it) => it.replace(/^\.|^\[|\]$/g, '')).join('.')}", ${expected});`;
  const mayBeMissing = (position: number): boolean =>
    spelling !== 'plain' &&
    (kind === 'page' ||
      position === 1 ||
      (position === 0 && path.length === 1) ||
      (path[position - 1] ?? '').startsWith('['));
  const accessors = path.map((it, position) =>
    mayBeMissing(position) ? `?.${it.replace(/^\./, '')}` : it,
  );
  return `expect(${start}${accessors.join('')}).${matcher};`;
}

/** The assertion that holds the last call itself, where that is how it fails or must not. */
export function endingAssertionOf(
  { run: { scenario, seen } }: Example,
  { matcher }: Check,
): string {
  const subject = scenario.textOf(scenario.subject);
  if (seen.ending === 'throws' || seen.ending === 'returns')
    return `expect(() => ${subject}).${matcher};`;
  return `await expect(${subject}).${seen.ending}.${matcher};`;
}

/** Without the variables that nothing uses. A call that may do something stays. */
function withoutUnused(suite: Suite, text: string): string {
  const { body } = parseIn(suite, text);
  const used = new Set<string>();
  for (const statement of body.toReversed()) {
    const [declarator, second] =
      statement.type === 'VariableDeclaration' ? statement.declarations : [];
    const slice = (node: Node): string => text.slice(startOf(node), endOf(node));
    const replaced = (node: Node, by: string): string =>
      text.slice(0, startOf(node)) +
      by +
      (by ? text.slice(endOf(node)) : text.slice(endOf(node)).trimStart());
    if (declarator && !second) {
      const { id, init } = declarator;
      const acts = init && (!isInert(bare(init)) || slice(init).includes('.spyOn('));
      if (!boundNames(id).some((name) => used.has(name)))
        return withoutUnused(suite, replaced(statement, acts ? `${slice(init)};` : ''));
      const fields =
        id.type === 'ObjectPattern'
          ? id.properties.filter((it) => boundNames(it).some((name) => used.has(name)))
          : [];
      if (id.type === 'ObjectPattern' && fields.length < id.properties.length && !id.typeAnnotation)
        return withoutUnused(suite, replaced(id, `{ ${fields.map(slice).join(', ')} }`));
    }
    for (const name of namesIn(statement)) used.add(name);
  }
  return text;
}

function setUpOf({ text, last, suite }: Scenario, spelling: Spelling): string {
  const setUp = text.slice(0, startOf(last));
  // A dependency may be declared by its interface, which knows nothing of mocks.
  return spelling === 'loose'
    ? setUp.replace(
        /^([\w$.]+)(?=\.mock(?:Resolved|Rejected|Return)Value)/gm,
        `${suite.style.dialect.mockApi}.mocked($1)`,
      )
    : setUp;
}

/** The body of a new test, not yet laid out. */
export function bodyOf(example: Example, spelling: Spelling): string {
  const { checks, run } = example;
  const { scenario, seen } = run;
  const { binding, last, suite, origin, text, root } = scenario;
  const gap = /\n\s*\n/.test(suite.textOf(origin.test.call)) ? '\n' : '';
  const subject = `${seen.ending === 'resolves' ? 'await ' : ''}${scenario.textOf(scenario.subject)}`;
  const ending = checks.find(({ kind }) => kind === 'error');
  const onResult = checks.filter(({ kind }) => kind === 'result');
  const rest = checks.filter((it) => it !== ending);
  const renders = needsContainer(example) && root.body.some((it) => isRender(scenario.textOf(it)));
  const names = {
    result: binding?.type === 'Identifier' ? binding.name : unusedName('result', text),
    container: renders || !needsContainer(example) ? 'container' : 'document',
    declarations: text,
  };

  let call = binding ? scenario.textOf(last) : `${subject};`;
  let isAssertion = true;
  if (ending) call = endingAssertionOf(example, ending);
  else if (binding || !onResult[0]) isAssertion = false;
  else if (
    onResult.length > 1 ||
    (onResult[0].path[0] && (seen.ending === 'resolves' || subject.length > 60))
  )
    [call, isAssertion] = [`const ${names.result} = ${subject};`, false];
  else {
    rest.splice(rest.indexOf(onResult[0]), 1);
    call =
      seen.ending === 'resolves' && suite.source.includes('.resolves.')
        ? endingAssertionOf(example, onResult[0])
        : assertionOf(onResult[0], { ...names, result: subject }, spelling);
  }
  const setUp = setUpOf(scenario, spelling).replace(/\n+$/, (end) =>
    gap &&
    (isAssertion || !origin.test.suite.textOf(origin.test.call).includes(text.trim())) &&
    /\.mock[A-Z]/.test(text)
      ? '\n\n'
      : isAssertion
        ? `\n${gap}`
        : end,
  );
  const assertions = rest
    .filter(({ kind }) => !ending || kind !== 'result')
    .map((it) => assertionOf(it, names, spelling));
  const body = [
    setUp + call + (isAssertion ? '' : gap),
    ...assertions,
    ...(origin.tearDown ? [gap + origin.tearDown.trim()] : []),
  ].join('\n');
  return withoutUnused(suite, renders ? withContainer(body) : body);
}
