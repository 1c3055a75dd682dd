// A type, as far as making up values needs to know it.
import type { Node } from '@babel/types';
import { writtenName } from '../nodes.ts';
import { isFunction } from '../path.ts';

export interface Field {
  name: string;
  shape: Shape;
  isOptional: boolean;
}

export type Shape =
  /** `any` is declared to take anything; `open` could not be worked out. */
  | { kind: 'any' | 'open' | 'string' | 'number' | 'boolean' | 'date' | 'instance' }
  | { kind: 'exactly'; text: string }
  | { kind: 'union'; of: Shape[] }
  | { kind: 'array' | 'function'; of: Shape }
  | { kind: 'object'; fields: Field[] };

export interface Parameter extends Field {
  /** False where the shape is a guess from how the value is used. */
  isDeclared: boolean;
  isRest: boolean;
}

export const OPEN: Shape = { kind: 'open' };
export const exactly = (text: string): Shape => ({ kind: 'exactly', text });

export const fieldNameOf = (node: Node): string | undefined =>
  'key' in node ? writtenName(node) : undefined;

/** The text of a string, or of a template with nothing in it to fill. */
export function stringIn(node: Node | undefined): string | undefined {
  if (node?.type === 'StringLiteral') return node.value;
  const isPlain = node?.type === 'TemplateLiteral' && node.expressions.length === 0;
  return isPlain ? (node.quasis[0]?.value.cooked ?? undefined) : undefined;
}

/** The kind of value that an expression plainly has, and its text if it is a constant. */
export function literalOf(node: Node): { kind: string; text?: string } | undefined {
  if (isFunction(node)) return { kind: 'function' };
  switch (node.type) {
    case 'StringLiteral':
    case 'TemplateLiteral':
      return { kind: 'string', text: JSON.stringify(stringIn(node)) };
    case 'NumericLiteral':
      return { kind: 'number', text: String(node.value) };
    case 'UnaryExpression':
      return node.operator === '-' && node.argument.type === 'NumericLiteral'
        ? { kind: 'number', text: `-${node.argument.value}` }
        : undefined;
    case 'BooleanLiteral':
      return { kind: 'boolean', text: String(node.value) };
    case 'NullLiteral':
      return { kind: 'null', text: 'null' };
    case 'Identifier':
      return node.name === 'undefined' ? { kind: 'undefined', text: 'undefined' } : undefined;
    case 'ArrayExpression':
      return { kind: 'array' };
    case 'ObjectExpression':
      return { kind: 'object' };
    default:
      return undefined;
  }
}

/** False only where an expression plainly does not have the shape. */
export function fits(node: Node, shape: Shape): boolean {
  const literal = literalOf(node);
  return optionsOf(shape).some((option) => {
    if (!literal || option.kind === 'any' || option.kind === 'open') return true;
    if (option.kind === 'exactly') return option.text === literal.text;
    const fields = node.type === 'ObjectExpression' ? node.properties.map(fieldNameOf) : undefined;
    if (option.kind === 'object')
      return !!fields && option.fields.every((it) => it.isOptional || fields.includes(it.name));
    return option.kind === literal.kind;
  });
}

export const parameterAt = (parameters: Parameter[], index: number): Parameter | undefined =>
  parameters[index] ?? parameters.find(({ isRest }) => isRest);

export const optionsOf = (shape: Shape | undefined): Shape[] =>
  shape?.kind === 'union' ? shape.of.flatMap(optionsOf) : shape ? [shape] : [];

export const fieldsOf = (shape: Shape | undefined): Field[] =>
  optionsOf(shape).flatMap((it) => (it.kind === 'object' ? it.fields : []));
