import type * as t from '@babel/types';
import { sourceOf } from '../../../analysis/modules/module.ts';
import { writtenName } from '../../../analysis/nodes.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { accessorOf } from '../worker/protocol.ts';
import {
  exactly,
  fieldNameOf,
  literalOf,
  OPEN,
  optionsOf,
  type Field,
  type Shape,
} from './shape.ts';

const MAX_DEPTH = 7;

const KEYWORDS: Record<string, Shape> = {
  TSStringKeyword: { kind: 'string' },
  TSNumberKeyword: { kind: 'number' },
  TSBooleanKeyword: { kind: 'boolean' },
  TSTypePredicate: { kind: 'boolean' },
  TSAnyKeyword: { kind: 'any' },
  TSUnknownKeyword: { kind: 'any' },
  TSObjectKeyword: { kind: 'record', of: { kind: 'any' } },
  TSNullKeyword: exactly('null'),
  TSUndefinedKeyword: exactly('undefined'),
  TSVoidKeyword: exactly('undefined'),
};

function withFields(shape: Shape, change: (fields: Field[]) => Field[]): Shape {
  if (shape.kind === 'union') return { ...shape, of: shape.of.map((it) => withFields(it, change)) };
  return shape.kind === 'object' ? { ...shape, fields: change(shape.fields) } : OPEN;
}

function intersect(a: Shape, b: Shape): Shape {
  if (a.kind === 'union') return { ...a, of: a.of.map((option) => intersect(option, b)) };
  if (b.kind === 'union') return { ...b, of: b.of.map((option) => intersect(a, option)) };
  if (b.kind !== 'object') return OPEN;
  const isOwn = ({ name }: Field): boolean => !b.fields.some((field) => field.name === name);
  return withFields(a, (fields) => [...fields.filter(isOwn), ...b.fields]);
}

const hasKey = (keys: Shape, name: string): boolean =>
  optionsOf(keys).some((it) => it.kind === 'exactly' && it.text === `"${name}"`);

const GENERICS: Record<string, (first: Shape, second: Shape) => Shape> = {
  Array: (of) => ({ kind: 'array', of }),
  ReadonlyArray: (of) => ({ kind: 'array', of }),
  Record: (_key, of) => ({ kind: 'record', of }),
  Promise: (of) => ({ kind: 'promise', of }),
  Readonly: (of) => of,
  Partial: (of) => withFields(of, (all) => all.map((field) => ({ ...field, isOptional: true }))),
  Required: (of) => withFields(of, (all) => all.map((field) => ({ ...field, isOptional: false }))),
  Pick: (of, keys) => withFields(of, (all) => all.filter(({ name }) => hasKey(keys, name))),
  Omit: (of, keys) => withFields(of, (all) => all.filter(({ name }) => !hasKey(keys, name))),
  Date: () => ({ kind: 'date' }),
  Function: () => ({ kind: 'function', of: OPEN }),
};

/** Reads TypeScript annotations, following names through the declarations that it has been given. */
export class DeclaredTypes {
  readonly #declarations = new Map<string, t.Node>();
  readonly #resolved = new Map<string, Shape>();
  #fields: Map<string, Field[]> | undefined;

  /** The first declaration of a name wins. */
  declare(name: string, node: t.Node): void {
    const isType = /^(?:TS(?:TypeAlias|Interface|Enum)|Class)Declaration$/.test(node.type);
    if (isType && !this.#declarations.has(name)) this.#declarations.set(name, node);
  }

  /** The shapes of all the declared fields that have this name. */
  shapesOfField(name: string): Shape[] {
    this.#fields ??= groupedBy(
      [...this.#declarations.values()].flatMap((declaration) => {
        const shape = this.shapeOf(declaration);
        return shape.kind === 'object' ? shape.fields : [];
      }),
      (field) => field.name,
    );
    return (this.#fields.get(name) ?? []).map(({ shape }) => shape);
  }

  shapeOf(node: t.Node | null | undefined, depth = 0): Shape {
    if (!node || depth > MAX_DEPTH) return OPEN;
    const inner = (child: t.Node | null | undefined): Shape => this.shapeOf(child, depth + 1);
    switch (node.type) {
      case 'TSTypeAnnotation':
      case 'TSParenthesizedType':
      case 'TSTypeAliasDeclaration':
        return this.shapeOf(node.typeAnnotation, depth);
      case 'TSTypeOperator':
        return node.operator === 'readonly' ? inner(node.typeAnnotation) : OPEN;
      case 'TSNamedTupleMember':
        return inner(node.elementType);
      case 'TSLiteralType': {
        const text = literalOf(node.literal)?.text;
        return text ? exactly(text) : { kind: 'string' };
      }
      case 'TSUnionType':
        return { kind: 'union', of: node.types.map((type) => this.shapeOf(type, depth)) };
      case 'TSIntersectionType':
        return node.types.map(inner).reduce(intersect);
      case 'TSArrayType':
        return { kind: 'array', of: inner(node.elementType) };
      case 'TSTupleType':
        return node.elementTypes.some(({ type }) => /Rest|Optional/.test(type))
          ? { kind: 'array', of: OPEN }
          : { kind: 'tuple', of: node.elementTypes.map(inner) };
      case 'TSFunctionType':
      case 'TSMethodSignature':
        return { kind: 'function', of: inner(node.typeAnnotation) };
      case 'TSTypeLiteral':
        return this.#objectOf(node.members, depth);
      case 'TSInterfaceDeclaration':
        return [...(node.extends ?? []).map(inner), this.#objectOf(node.body.body, depth)].reduce(
          intersect,
        );
      case 'TSExpressionWithTypeArguments':
        return this.#named(node.expression, node.typeParameters?.params ?? [], depth);
      case 'TSTypeReference':
        return this.#named(node.typeName, node.typeParameters?.params ?? [], depth);
      case 'TSTypeQuery':
        return node.exprName.type === 'TSQualifiedName' ? exactly(sourceOf(node.exprName)) : OPEN;
      case 'TSEnumDeclaration': {
        const names = node.members.map(({ id }) => accessorOf(writtenName(id) ?? ''));
        return { kind: 'union', of: names.map((it) => exactly(node.id.name + it)) };
      }
      case 'ClassDeclaration':
        return { kind: 'instance' };
      default:
        return KEYWORDS[node.type] ?? OPEN;
    }
  }

  #named(reference: t.TSEntityName, args: t.Node[], depth: number): Shape {
    const { name } = reference.type === 'Identifier' ? reference : reference.right;
    const declaration = this.#declarations.get(name);
    if (!declaration) {
      const [first = OPEN, second = OPEN] = args.map((type) => this.shapeOf(type, depth + 1));
      return Object.hasOwn(GENERICS, name) ? GENERICS[name]!(first, second) : OPEN;
    }
    if (!this.#resolved.has(name)) {
      // A type that holds itself finds this in its place.
      this.#resolved.set(name, OPEN);
      this.#resolved.set(name, this.shapeOf(declaration));
    }
    return this.#resolved.get(name) ?? OPEN;
  }

  #objectOf(members: t.TSTypeElement[], depth: number): Shape {
    const index = members.find(({ type }) => type === 'TSIndexSignature');
    if (index) return { kind: 'record', of: this.shapeOf(index.typeAnnotation, depth + 1) };
    const fields = members.flatMap((member): Field[] => {
      const name = fieldNameOf(member);
      const type = member.type === 'TSMethodSignature' ? member : member.typeAnnotation;
      const isOptional = 'optional' in member && member.optional === true;
      return name ? [{ name, shape: this.shapeOf(type, depth + 1), isOptional }] : [];
    });
    return fields.length === members.length ? { kind: 'object', fields } : OPEN;
  }
}
