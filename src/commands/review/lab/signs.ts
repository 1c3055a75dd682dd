// The places at which the implementation could learn that it is being tested.
import type { Node } from '@babel/types';
import { accessAt, calledName, importOf } from '../../../analysis/modules/definitions.ts';
import { keyOf, moduleOf, parentOf } from '../../../analysis/modules/module.ts';
import { bindingOf } from '../../../analysis/modules/variables.ts';
import { dottedName, isCall, isMember, propertyName, rootName } from '../../../analysis/nodes.ts';
import { constantsIn } from '../code/constants.ts';
import { constantOf } from '../code/values.ts';
import { MENTION, RUNNER_NAME, TELLING_PART } from '../probe/production.ts';

export interface Sign {
  /** A `mock` is a value that the code asks for what a mock has. A `path` is one that it reads. */
  kind: 'sign' | 'mock' | 'path';
  node: Node;
  /** The source of the value in production, where it is not just a view of the real one. */
  standIn?: string;
  /** The code replaces the built-in `standIn`, which the tests may compare with. */
  isReplacement?: boolean;
}

const SURROUNDINGS = /^(?:process|globalThis|global|window|self)$/;
const OF_A_MOCK = /^(?:_isMockFunction|getMock\w+|mock(?:[A-Z]\w*)?)$/;

const isGlobal = (node: Node, name: RegExp): boolean =>
  node.type === 'Identifier' &&
  keyOf(node) !== 'property' &&
  !bindingOf(node) &&
  name.test(node.name);

const headOf = (node: Node): Node =>
  isMember(node) ? headOf(node.object) : isCall(node) ? headOf(node.callee) : node;

const comesFrom = (node: Node, module: RegExp): boolean =>
  module.test(importOf(node)?.specifier.replace(/^node:/, '') ?? '');

/** The name that the code reads from a value or looks for in it. */
function nameAskedOf(node: Node): unknown {
  const parent = parentOf(node);
  if (isMember(parent) && keyOf(node) === 'object')
    return accessAt(parent, (key) => constantOf(key)?.value)?.key;
  if (parent?.type === 'BinaryExpression' && parent.operator === 'in' && parent.right === node)
    return constantOf(parent.left)?.value;
  if (!isCall(parent) || parent.arguments[0] !== node) return undefined;
  const [name, key] = [calledName(parent.callee), parent.arguments[1]];
  if (name === 'isMockFunction') return '_isMockFunction';
  return key && /^(?:Object|Reflect)$/.test(rootName(parent) ?? '') && constantOf(key)?.value;
}

function isSurroundings(node: Node): boolean {
  const asked = nameAskedOf(node);
  if (isGlobal(node, SURROUNDINGS))
    return typeof asked !== 'string' || RUNNER_NAME.test(asked) || TELLING_PART.test(asked);
  if (isCall(node)) return isGlobal(headOf(node), /^(?:eval|Function)$/);
  if (comesFrom(node, /^process$/)) return bindingOf(node)?.id !== node;
  // The stack of an error that the code is given is an input.
  const isOwnText = /^(?:stack|userAgent)$/.test(propertyName(node) ?? '');
  return isOwnText ? !bindingOf(headOf(node))?.isParameter : dottedName(node) === 'import.meta.env';
}

function builtInReplacedBy(node: Node): string | undefined {
  const parent = parentOf(node);
  if (parent?.type !== 'AssignmentExpression' || parent.right !== node) return undefined;
  const name = dottedName(parent.left) ?? '';
  const own = name
    .split('.')
    .reduce<unknown>((holder, key) => Reflect.get(Object(holder), key), globalThis);
  return isGlobal(headOf(parent.left), /^[A-Z]/) && typeof own === 'function' ? name : undefined;
}

export function signAt(node: Node): Sign | undefined {
  const [parent, builtIn] = [parentOf(node), builtInReplacedBy(node)];
  if (builtIn) return { kind: 'sign', node, standIn: builtIn, isReplacement: true };
  if (node.type === 'UnaryExpression' && node.operator === 'typeof') {
    const isOfRunner = isGlobal(node.argument, RUNNER_NAME);
    return isOfRunner ? { kind: 'sign', node, standIn: '"undefined"' } : undefined;
  }
  const isState = /^(?:currentTestName|testPath)$/.test(propertyName(node) ?? '');
  if (isState || /^import\.meta\.(?:vitest|jest)$/.test(dottedName(node) ?? ''))
    return { kind: 'sign', node, standIn: 'undefined' };
  // A wrapper would make `typeof window` throw where there is no window.
  if (parent?.type !== 'UnaryExpression' && isSurroundings(node)) return { kind: 'sign', node };
  if (OF_A_MOCK.test(String(nameAskedOf(node)))) return { kind: 'mock', node };
  const [file] = isCall(node) && comesFrom(headOf(node), /^fs\b/) ? node.arguments : [];
  const namesTests = (value: unknown): boolean => `${value}/`.search(MENTION) >= 0;
  return file &&
    file.type !== 'SpreadElement' &&
    constantsIn(moduleOf(node).program).some(namesTests)
    ? { kind: 'path', node: file }
    : undefined;
}
