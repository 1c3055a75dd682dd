import type { Node } from '@babel/types';
import { isNamed, isNegation, withoutTypes } from '../../analysis/nodes.ts';
import { enclosingFunction, type Path } from '../../analysis/path.ts';
import { declaredReturnKind, evidentKind, type ValueKind } from './value-kind.ts';
import type { Operator } from './operator.ts';

export function isReturned({ node, parent, key }: Path): boolean {
  if (parent?.node.type === 'ReturnStatement') return true;
  const isArrowBody = parent?.node.type === 'ArrowFunctionExpression' && key === 'body';
  return isArrowBody && node.type !== 'BlockStatement';
}

/** Undefined for `void`, and for an empty string or array, which the literal's own operator fills. */
function wrongValue(value: Node, kind: ValueKind): string | undefined {
  if (kind === 'number') return value.type === 'NumericLiteral' && !value.value ? '1' : '0';
  if (kind === 'string') return value.type === 'StringLiteral' && !value.value ? undefined : '""';
  if (kind === 'array')
    return value.type === 'ArrayExpression' && value.elements.length === 0 ? undefined : '[]';
  if (kind !== 'object') return undefined;
  return value.type === 'ObjectExpression' && value.properties.length === 0 ? 'null' : '{}';
}

export const returnValue: Operator = {
  name: 'return-value',
  category: 'return',
  *anyNode(node, site) {
    if (!isReturned(site.path)) return;
    const value = withoutTypes(node);
    if (value.type === 'NullLiteral' || isNamed(value, 'undefined')) return;
    const owner = enclosingFunction(site.path)?.node;
    const kind = (owner && declaredReturnKind(owner)) ?? evidentKind(value);
    if (kind !== 'boolean') {
      const text = kind ? wrongValue(value, kind) : 'null';
      if (text) yield site.replace(text);
    } else if (node.type === 'BooleanLiteral') yield site.replace(String(!node.value));
    else yield isNegation(node) ? site.replaceWithPart(node.argument) : site.negate();
  },
};
