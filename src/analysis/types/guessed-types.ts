// Where no type is declared, the way that a function uses a parameter suggests one.
import type { Node } from '@babel/types';
import { keyOf, parentOf } from '../modules/module.ts';
import { dottedName, isMember, propertyName } from '../nodes.ts';
import { isFunction, nodesIn } from '../path.ts';
import { fieldNameOf, literalOf, OPEN, type Shape } from './shape.ts';

const MAX_DEPTH = 3;
const ARITHMETIC = /^(?:[-*/%]|\*\*|[<>]=?)$/;

function shapeOfLiteral(node: Node): Shape | undefined {
  const kind = literalOf(node)?.kind;
  return kind === 'string' || kind === 'number' || kind === 'boolean' ? { kind } : undefined;
}

function fromUse(use: Node, guess: (node: Node, scope?: Node) => Shape): Shape | undefined {
  const holder = parentOf(use) ?? use;
  const [member = '', call] = [propertyName(holder), parentOf(holder)];
  if (keyOf(use) === 'callee') return { kind: 'function', of: OPEN };
  if (holder.type === 'TemplateLiteral') return { kind: 'string' };
  if (holder.type === 'AssignmentExpression' && holder.right === use) return guess(holder.left);
  if (holder.type === 'ForOfStatement' || (isMember(holder) && holder.computed))
    return { kind: 'array', of: OPEN };
  if (holder.type === 'BinaryExpression')
    return ARITHMETIC.test(holder.operator) ? { kind: 'number' } : shapeOfLiteral(holder.right);
  if (call?.type !== 'CallExpression' || call.callee !== holder) return undefined;
  if (member in String.prototype) return { kind: 'string' };
  const [callback] = call.arguments;
  const item = isFunction(callback) && callback.params[Number(member.startsWith('reduce'))];
  return member in Array.prototype
    ? { kind: 'array', of: item ? guess(item, call) : OPEN }
    : undefined;
}

/** `scope` is the code in which the pattern's names are used. */
export function guessShape(pattern: Node, scope: Node, depth = 0): Shape {
  const guess = (node: Node, within = scope): Shape =>
    depth < MAX_DEPTH ? guessShape(node, within, depth + 1) : OPEN;
  if (pattern.type === 'AssignmentPattern')
    return shapeOfLiteral(pattern.right) ?? guess(pattern.left);
  const name = dottedName(pattern);
  const uses = nodesIn(scope).filter(
    (it) => name && dottedName(it) === name && keyOf(it) !== 'property',
  );
  const known = uses.map((it) => fromUse(it, guess)).find((it) => it && it !== OPEN);
  const parts =
    pattern.type === 'ObjectPattern'
      ? pattern.properties
      : uses.flatMap((it) => parentOf(it) ?? []).filter(isMember);
  const byName = new Map(
    parts.map((it) => [
      fieldNameOf(it) ?? propertyName(it),
      it.type === 'ObjectProperty' ? it.value : it,
    ]),
  );
  const fields = [...byName].flatMap(([field, part]) =>
    field && field !== 'length'
      ? { name: field, shape: guess(part), isOptional: part.type === 'AssignmentPattern' }
      : [],
  );
  return known ?? (fields[0] ? { kind: 'object', fields } : OPEN);
}
