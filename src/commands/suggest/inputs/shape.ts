// A type, as far as making up values needs to know it.
import type { Node } from '@babel/types';
import { isFunction } from '../../../analysis/path.ts';

export interface Field {
  name: string;
  shape: Shape;
  isOptional: boolean;
}

export type Shape =
  /** `any` is declared to take anything; `open` could not be worked out. */
  | { kind: 'any' | 'open' | 'string' | 'number' | 'boolean' | 'bigint' | 'date' | 'regexp' }
  /** `needs` names the export that the text starts with. */
  | { kind: 'exactly'; text: string; needs?: string }
  | { kind: 'union' | 'tuple'; of: Shape[] }
  | { kind: 'array' | 'record' | 'set' | 'map' | 'promise' | 'function'; of: Shape }
  | { kind: 'object'; fields: Field[] }
  | { kind: 'instance'; name: string };

export interface Parameter extends Field {
  /** False where the shape is a guess from how the value is used. */
  isDeclared: boolean;
  isRest: boolean;
}

export const OPEN: Shape = { kind: 'open' };
export const exactly = (text: string): Shape => ({ kind: 'exactly', text });

export const fieldNameOf = (node: Node): string | undefined => {
  const { key, computed } = node as { key?: Node; computed?: boolean };
  if (key?.type === 'StringLiteral') return key.value;
  return key?.type === 'Identifier' && !computed ? key.name : undefined;
};

/** The kind of value that an expression plainly has, and its text if it is a constant. */
export function literalOf(node: Node): { kind: string; text?: string } | undefined {
  if (isFunction(node)) return { kind: 'function' };
  switch (node.type) {
    case 'StringLiteral':
      return { kind: 'string', text: JSON.stringify(node.value) };
    case 'TemplateLiteral':
      return { kind: 'string' };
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
export function fits(node: Node | null, shape: Shape): boolean {
  const literal = node && literalOf(node);
  if (!node || !literal || shape.kind === 'any' || shape.kind === 'open') return true;
  switch (shape.kind) {
    case 'union':
      return shape.of.some((option) => fits(node, option));
    case 'exactly':
      return shape.needs ? /string|number/.test(literal.kind) : literal.text === shape.text;
    case 'array':
      return node.type === 'ArrayExpression' && node.elements.every((it) => fits(it, shape.of));
    case 'tuple':
      return (
        node.type === 'ArrayExpression' &&
        node.elements.length === shape.of.length &&
        node.elements.every((item, index) => fits(item, shape.of[index]!))
      );
    case 'record':
      return (
        node.type === 'ObjectExpression' &&
        node.properties.every((it) => it.type !== 'ObjectProperty' || fits(it.value, shape.of))
      );
    case 'object': {
      if (node.type !== 'ObjectExpression') return false;
      const { properties } = node;
      if (properties.some((property) => fieldNameOf(property) === undefined)) return true;
      return (
        properties.every((property) =>
          shape.fields.some(({ name }) => name === fieldNameOf(property)),
        ) &&
        shape.fields.every((field) => {
          const given = properties.find((property) => fieldNameOf(property) === field.name);
          return given?.type === 'ObjectProperty'
            ? fitsField(given.value, field)
            : given !== undefined || field.isOptional;
        })
      );
    }
    default:
      return shape.kind === literal.kind;
  }
}

const fitsField = (node: Node, { shape, isOptional }: Field): boolean =>
  fits(node, shape) || (isOptional && literalOf(node)?.kind === 'undefined');

export const parameterAt = (parameters: Parameter[], index: number): Parameter | undefined =>
  parameters[index] ?? parameters.find(({ isRest }) => isRest);

/** Whether a call's arguments respect what is declared of the parameters. */
export function argumentsFit(args: Node[], parameters: Parameter[]): boolean {
  if (args.some(({ type }) => type === 'SpreadElement')) return true;
  const declared = parameters.filter(({ isDeclared }) => isDeclared);
  return (
    declared.every((it) => it.isOptional || parameters.indexOf(it) < args.length) &&
    args.every((argument, index) => {
      const parameter = parameterAt(parameters, index);
      return parameter ? !parameter.isDeclared || fitsField(argument, parameter) : !declared[0];
    })
  );
}
