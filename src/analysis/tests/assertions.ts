// Reads `expect` chains, in Jest's and Chai's style, and `assert` calls into one shape.
import type { CallExpression, Node } from '@babel/types';
import { dottedName, isCall, isMember, isTypeWrapper, propertyName } from '../nodes.ts';
import { cached } from '../../model/memoized.ts';
import { calledName, importOf } from '../modules/definitions.ts';
import { keyOf, parentOf, type Module } from '../modules/module.ts';
import { isImplementation, testAround } from './test-cases.ts';

export interface Assertion {
  /** The whole chain or call. */
  node: Node;
  subject: Node | undefined;
  /** Under Jest's name where it has one. Absent when the chain ends without checking anything. */
  matcher: string | undefined;
  expected: Node[];
  /** The words between the subject and the matcher, such as `not` and `rejects`. */
  modifiers: string[];
  /** Made with the runner's `expect`, which the runner counts. */
  isExpect: boolean;
}

/** Chai's assertions that are properties and need no call. */
const PROPERTIES: Record<string, string> = {
  ok: 'toBeTruthy',
  true: 'toBeTrue',
  false: 'toBeFalse',
  null: 'toBeNull',
  undefined: 'toBeUndefined',
  NaN: 'toBeNaN',
};
/** The words that can end a chain without checking anything; a Chai plugin may add any other. */
const CHECKS_NOTHING =
  /^(?:to[A-Z]\w*|not|resolves|rejects|to|be|been|is|that|which|and|has|have|with|deep|equals?|eql?|throws?|include|contain|match)$/;
const ALIASES: Record<string, string> = {
  equal: 'toBe',
  equals: 'toBe',
  eq: 'toBe',
  strictEqual: 'toBe',
  eql: 'toEqual',
  deepEqual: 'toEqual',
  deepStrictEqual: 'toEqual',
  toStrictEqual: 'toEqual',
  ok: 'toBeTruthy',
  isTrue: 'toBeTrue',
  isFalse: 'toBeFalse',
  throw: 'toThrow',
  throws: 'toThrow',
  rejects: 'toThrow',
  toThrowError: 'toThrow',
};
const ASSERT_MODULE = /^(?:node:)?assert(?:\/strict)?$/;

const aliasOf = (name: string): string => (Object.hasOwn(ALIASES, name) ? ALIASES[name]! : name);

function expectChainFrom(start: CallExpression): Assertion | undefined {
  const variant = propertyName(start.callee);
  const isVariant = isMember(start.callee) && /^(?:soft|poll|element)$/.test(variant ?? '');
  const head = isVariant && isMember(start.callee) ? start.callee.object : start.callee;
  // `request.get('/').expect(200)` is another library's, but `context.expect` is the runner's.
  if (
    calledName(head) !== 'expect' ||
    (isMember(head) && !/^(?:t|ctx|context|chai)\./.test(dottedName(head) ?? ''))
  )
    return undefined;
  const modifiers = isVariant ? [variant!] : [];
  const found = { subject: start.arguments[0], expected: [], modifiers, isExpect: true };
  let node: Node = start;
  for (let parent = parentOf(node)!; ; parent = parentOf(node)!) {
    if (isCall(parent) && keyOf(node) === 'callee')
      return {
        ...found,
        node: parent,
        matcher: aliasOf(modifiers.pop() ?? ''),
        expected: parent.arguments,
      };
    if (isMember(parent) && keyOf(node) === 'object') modifiers.push(propertyName(parent) ?? '');
    else if (!isTypeWrapper(parent)) break;
    node = parent;
  }
  const last = modifiers.at(-1);
  const isUnfinished = last === undefined || last === variant || CHECKS_NOTHING.test(last);
  return { ...found, node, matcher: isUnfinished ? undefined : (PROPERTIES[last] ?? last) };
}

function assertCallAt(call: CallExpression): Assertion | undefined {
  const [root, ...methods] = (dottedName(call.callee) ?? '').split('.');
  let head: Node = call.callee;
  while (isMember(head)) head = head.object;
  const imported = importOf(head);
  const isNodeAssert = ASSERT_MODULE.test(imported?.specifier ?? '');
  if (!isNodeAssert && (root !== 'assert' || imported?.specifier.startsWith('.'))) return undefined;
  const name = methods.at(-1) ?? imported?.name ?? 'ok';
  const [, not, rest = ''] = /^(not|doesNot)?(.*)$/.exec(
    /^(?:assert|default|strict|\*)$/.test(name) ? 'ok' : name,
  )!;
  const matcher = aliasOf(rest.replace(/^./, (letter) => letter.toLowerCase()));
  const [subject, ...expected] = call.arguments;
  const modifiers = [...(not ? ['not'] : []), ...(/reject/i.test(name) ? ['rejects'] : [])];
  return {
    node: call,
    subject,
    matcher,
    expected: expected.slice(0, 1),
    modifiers,
    isExpect: false,
  };
}

export const assertionAt = cached((node: Node): Assertion | undefined =>
  node.type === 'CallExpression' ? (expectChainFrom(node) ?? assertCallAt(node)) : undefined,
);

/** Without those of skipped tests, and of the implementation around in-source tests. */
export const assertionsIn = cached((module: Module): Assertion[] =>
  module.nodes.flatMap((node) => {
    const assertion = assertionAt(node);
    return assertion && !isImplementation(node) && !testAround(node)?.isSkipped ? [assertion] : [];
  }),
);

export const isNegated = ({ modifiers }: Assertion): boolean => modifiers.includes('not');
