// The tests that a file declares.
import type { CallExpression, Function as FunctionNode, Node } from '@babel/types';
import { isCall, isMember, propertyName, writtenName } from '../nodes.ts';
import { isFunction } from '../path.ts';
import { escapeRegExp } from '../text.ts';
import { cached } from '../../model/memoized.ts';
import { bindingOf } from '../modules/variables.ts';
import { calledName, definitionOf, localValueOf } from '../modules/definitions.ts';
import { ancestorsOf, isWithin, moduleOf, sourceOf, type Module } from '../modules/module.ts';

const DECLARES = /^[fx]?(?:(it|test)|describe|suite)$/;
const MODIFIERS = new Set(
  'each for only skip todo concurrent sequential shuffle fails failing runIf skipIf'.split(' '),
);
const PLACEHOLDER = /%[sdifjoOpc#$]|\$[\w.#]+/g;

/** A call of `test` or `describe`. */
export interface Declaration {
  call: CallExpression;
  isTest: boolean;
  modifiers: string[];
  /** The argument of `each` or `for`. */
  table: Node | undefined;
  body: FunctionNode | undefined;
}

export interface TestCase extends Declaration {
  /** The titles of the enclosing suites, and then the test's own. */
  titles: string[];
  /** Matches the names that the test has when it runs. */
  namePattern: RegExp;
  isSkipped: boolean;
}

export const declarationAt = cached((call: Node): Declaration | undefined => {
  if (call.type !== 'CallExpression' || call.arguments.length === 0) return undefined;
  const modifiers: string[] = [];
  let table: Node | undefined;
  let head: Node = call.callee;
  if (/^(?:each|for|runIf|skipIf)$/.test(propertyName(head) ?? '')) return undefined;
  while (head.type !== 'Identifier') {
    if (isMember(head) && MODIFIERS.has(propertyName(head) ?? '')) {
      modifiers.push(propertyName(head)!);
      head = head.object;
    } else if (isCall(head) || head.type === 'TaggedTemplateExpression') {
      const maker: Node = isCall(head) ? head.callee : head.tag;
      if (/^(?:each|for)$/.test(propertyName(maker) ?? ''))
        table = isCall(head) ? head.arguments[0] : head.quasi;
      head = maker;
    } else return undefined;
  }
  let name = calledName(head)!;
  if (bindingOf(head)) {
    const origin = definitionOf(head);
    // A function of the project's own may be called `test`; one made by `test.extend` may not be.
    if (isFunction(origin)) return undefined;
    const maker =
      isCall(origin) && propertyName(origin.callee) === 'extend' ? origin.callee : undefined;
    if (isMember(maker) && /^(?:it|test|base)$/.test(calledName(maker.object) ?? '')) name = 'test';
  }
  const kind = DECLARES.exec(name);
  if (!kind) return undefined;
  if (name.startsWith('x')) modifiers.push('skip');
  if (name.startsWith('f')) modifiers.push('only');
  for (const option of call.arguments.flatMap((it) => ('properties' in it ? it.properties : []))) {
    const word = writtenName(option) ?? '';
    const isOn = 'value' in option && option.value.type === 'BooleanLiteral' && option.value.value;
    if (MODIFIERS.has(word) && isOn) modifiers.push(word);
  }
  const body = call.arguments
    .slice(1)
    .map(localValueOf)
    .find((node) => isFunction(node));
  return { call, isTest: kind[1] !== undefined, modifiers, table, body };
});

/** The written parts of a text. Something computed stands between each two. */
function piecesOf(text: Node): string[] {
  const node = localValueOf(text);
  if (node.type === 'StringLiteral') return [node.value];
  if (node.type === 'TemplateLiteral') return node.quasis.map(({ value }) => value.cooked ?? '');
  if (node.type !== 'BinaryExpression' || node.operator !== '+') return ['', ''];
  const [left, right] = [piecesOf(node.left), piecesOf(node.right)];
  return [...left.slice(0, -1), `${left.at(-1)}${right[0]}`, ...right.slice(1)];
}

/** `text` is the title's source where a part of it is computed. */
export function titleOf({ call, table }: Declaration): {
  text: string;
  isComputed: boolean;
  pattern: string;
} {
  const [node = call] = call.arguments;
  const pieces = piecesOf(node);
  const fixed = table
    ? pieces.flatMap((piece) => piece.replaceAll('%%', '%').split(PLACEHOLDER))
    : pieces;
  const isComputed = pieces.length > 1;
  return {
    text: isComputed ? sourceOf(node).replaceAll('`', '') : pieces.join(''),
    isComputed,
    pattern: fixed.map(escapeRegExp).join('.*'),
  };
}

export const testCasesIn = cached((module: Module): TestCase[] =>
  module.nodes.flatMap((node) => {
    const own = declarationAt(node);
    if (!own?.isTest) return [];
    const suites = ancestorsOf(node).flatMap((outer) => declarationAt(outer) ?? []);
    const chain = [...suites.toReversed(), own];
    const titles = chain.map(titleOf);
    const modifiers = chain.flatMap((declaration) => declaration.modifiers);
    return {
      ...own,
      titles: titles.map(({ text }) => text),
      // A function that declares tests may be called from within further suites.
      namePattern: new RegExp(`(?:^| > )${titles.map(({ pattern }) => pattern).join(' > ')}$`, 's'),
      isSkipped:
        modifiers.includes('skip') || modifiers.includes('todo') || own.call.arguments.length < 2,
    };
  }),
);

export const activeTestsIn = (module: Module): TestCase[] =>
  testCasesIn(module).filter(({ isSkipped }) => !isSkipped);

export const testAround = (node: Node): TestCase | undefined =>
  testCasesIn(moduleOf(node)).findLast(({ call }) => isWithin(node, call));

export const nameOf = ({ titles }: TestCase): string => titles.join(' > ');

/** Part of an `if (import.meta.vitest) { … }` block that declares tests. */
export const isInSourceTest = (node: Node): boolean =>
  [node, ...ancestorsOf(node)].some(
    (outer) =>
      outer.type === 'IfStatement' &&
      sourceOf(outer.test).includes('import.meta.vitest') &&
      testCasesIn(moduleOf(node)).some(({ call }) => isWithin(call, outer)),
  );

export const isImplementation = (node: Node): boolean =>
  moduleOf(node).isImplementation && !isInSourceTest(node);
