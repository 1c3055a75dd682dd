// Where no type is declared, the way that a function uses a parameter suggests one.
import type { Node } from '@babel/types';
import { dottedName, isCall, isMember, propertyName } from '../../../analysis/nodes.ts';
import { isFunction, rootPath, walk, type Path } from '../../../analysis/path.ts';
import { fieldNameOf, literalOf, OPEN, type Field, type Shape } from './shape.ts';

const MAX_DEPTH = 3;
const ARITHMETIC = /^(?:[-*/%]|\*\*|[<>]=?)=?$/;

function shapeOfLiteral(node: Node): Shape {
  const kind = literalOf(node)?.kind;
  if (kind === 'string' || kind === 'number' || kind === 'boolean') return { kind };
  if (kind === 'array' || kind === 'function') return { kind, of: OPEN };
  return OPEN;
}

const firstKnown = (shapes: Shape[]): Shape => shapes.find(({ kind }) => kind !== 'open') ?? OPEN;

function combined(shapes: Shape[]): Shape {
  const fields = shapes.flatMap((shape) => (shape.kind === 'object' ? shape.fields : []));
  const arrays = shapes.flatMap((shape) => (shape.kind === 'array' ? [shape.of] : []));
  if (arrays.length > 0) return { kind: 'array', of: combined(arrays) };
  const simple = firstKnown(shapes.filter(({ kind }) => kind !== 'object' && kind !== 'union'));
  if (fields.length === 0 || simple.kind === 'string') return firstKnown([simple, ...shapes]);
  const merged = [...new Set(fields.map(({ name }) => name))].map((name): Field => {
    const same = fields.filter((field) => field.name === name);
    return { ...same[0]!, shape: combined(same.map(({ shape }) => shape)) };
  });
  return { kind: 'object', fields: merged };
}

const STRING_OR_ARRAY: Shape = {
  kind: 'union',
  of: [{ kind: 'string' }, { kind: 'array', of: OPEN }],
};

function fromMember(member: Path, scope: Node, depth: number): Shape {
  const name = propertyName(member.node);
  const holder = member.parent?.node;
  if (name === undefined) return { kind: 'array', of: fromUse(member, scope, depth + 1) };
  const call = isCall(holder) && member.key === 'callee' ? holder : undefined;
  const [ofArrays, ofStrings] = [name in Array.prototype, name in String.prototype];
  if (name === 'length' || (call && ofArrays && ofStrings)) return STRING_OR_ARRAY;
  if (call && ofStrings) return { kind: 'string' };
  if (call && name in Number.prototype) return { kind: 'number' };
  if (call && name in Date.prototype) return { kind: 'date' };
  if (call && ofArrays) {
    const [callback] = call.arguments;
    const item = isFunction(callback) && callback.params[Number(name.startsWith('reduce'))];
    return { kind: 'array', of: item ? guessShape(item, callback, depth + 1) : OPEN };
  }
  const shape = fromUse(member, scope, depth + 1);
  return { kind: 'object', fields: [{ name, shape, isOptional: false }] };
}

function fromUse(path: Path, scope: Node, depth: number): Shape {
  const holder = path.parent?.node;
  if (!holder || depth > MAX_DEPTH) return OPEN;
  if (isMember(holder) && path.key === 'object') return fromMember(path.parent!, scope, depth);
  if (isCall(holder)) {
    if (path.key === 'callee') return { kind: 'function', of: OPEN };
    if (propertyName(holder.callee) === 'test') return { kind: 'string' };
    return dottedName(holder.callee)?.startsWith('Math.') ? { kind: 'number' } : OPEN;
  }
  switch (holder.type) {
    case 'BinaryExpression':
      return ARITHMETIC.test(holder.operator)
        ? { kind: 'number' }
        : shapeOfLiteral(path.key === 'left' ? holder.right : holder.left);
    case 'AssignmentExpression':
      if (holder.operator !== '=') return { kind: 'number' };
      return path.key === 'right' ? guessShape(holder.left, scope, depth + 1) : OPEN;
    case 'VariableDeclarator':
      return path.key === 'init' ? guessShape(holder.id, scope, depth + 1) : OPEN;
    case 'ForOfStatement': {
      const item = holder.left.type === 'VariableDeclaration' && holder.left.declarations[0]!.id;
      return item ? { kind: 'array', of: guessShape(item, holder.body, depth + 1) } : OPEN;
    }
    case 'SwitchStatement':
      return firstKnown(holder.cases.map(({ test }) => (test ? shapeOfLiteral(test) : OPEN)));
    case 'TemplateLiteral':
      return { kind: 'string' };
    default:
      return OPEN;
  }
}

/** `scope` is the code in which the pattern's names are used. */
export function guessShape(pattern: Node, scope: Node, depth = 0): Shape {
  if (depth > MAX_DEPTH) return OPEN;
  if (pattern.type === 'AssignmentPattern')
    return combined([shapeOfLiteral(pattern.right), guessShape(pattern.left, scope, depth)]);
  if (pattern.type === 'ArrayPattern') {
    const of = pattern.elements.map((item) => (item ? guessShape(item, scope, depth + 1) : OPEN));
    return { kind: 'tuple', of };
  }
  if (pattern.type === 'ObjectPattern') {
    const fields = pattern.properties.flatMap((property): Field[] => {
      const name = fieldNameOf(property);
      if (!name || property.type !== 'ObjectProperty') return [];
      const isOptional = property.value.type === 'AssignmentPattern';
      return [{ name, shape: guessShape(property.value, scope, depth + 1), isOptional }];
    });
    return { kind: 'object', fields };
  }
  const name = dottedName(pattern);
  const shapes: Shape[] = [];
  walk(rootPath(scope), (path) => {
    const isUse = path.key !== 'property' && path.key !== 'key' && path.node !== pattern;
    if (name && isUse && dottedName(path.node) === name) shapes.push(fromUse(path, scope, depth));
  });
  return combined(shapes);
}
