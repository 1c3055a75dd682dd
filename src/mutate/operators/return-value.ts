import { isNamed, isNegation, withoutTypes } from '../../analysis/nodes.ts';
import { enclosingFunction, type Path } from '../../analysis/path.ts';
import { Precedence } from '../../analysis/precedence.ts';
import { grouped, replace, replaceWithPart } from './changes.ts';
import type { Change, Operator } from './operator.ts';
import { declaredReturnKind, evidentKind, type ValueKind } from './value-kind.ts';

export function isReturned({ node, parent, key }: Path): boolean {
  if (parent?.node.type === 'ReturnStatement') return true;
  const isArrowBody = parent?.node.type === 'ArrowFunctionExpression' && key === 'body';
  return isArrowBody && node.type !== 'BlockStatement';
}

function wrongValue(path: Path, source: string, kind: ValueKind | undefined): Change | undefined {
  const { node } = path;
  const value = withoutTypes(node);
  switch (kind) {
    case 'void':
      return undefined;
    case 'boolean':
      if (node.type === 'BooleanLiteral') return replace(path, source, String(!node.value));
      if (isNegation(node)) return replaceWithPart(path, source, node.argument);
      return replace(path, source, `!${grouped(source, node, Precedence.unary)}`, Precedence.unary);
    case 'number':
      return replace(path, source, value.type === 'NumericLiteral' && !value.value ? '1' : '0');
    case 'string':
      if (value.type === 'StringLiteral' && !value.value) return undefined;
      return replace(path, source, '""');
    case 'array':
      if (value.type === 'ArrayExpression' && value.elements.length === 0) return undefined;
      return replace(path, source, '[]');
    case 'object': {
      const isEmpty = value.type === 'ObjectExpression' && value.properties.length === 0;
      return replace(path, source, isEmpty ? 'null' : '{}');
    }
    default:
      return replace(path, source, 'null');
  }
}

export const returnValue: Operator = {
  name: 'return-value',
  category: 'return',
  *mutate(path, source) {
    if (!isReturned(path)) return;
    const value = withoutTypes(path.node);
    if (value.type === 'NullLiteral' || isNamed(value, 'undefined')) return;
    const owner = enclosingFunction(path)?.node;
    const kind = (owner && declaredReturnKind(owner)) ?? evidentKind(value);
    const change = wrongValue(path, source, kind);
    if (change) yield change;
  },
};
