import type * as t from '@babel/types';
import { groupedBy } from '../../model/grouped-by.ts';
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

const ANY_OBJECT: Shape = { kind: 'object', fields: [] };

const KEYWORDS: Record<string, Shape> = {
  TSStringKeyword: { kind: 'string' },
  TSNumberKeyword: { kind: 'number' },
  TSBooleanKeyword: { kind: 'boolean' },
  TSTypePredicate: { kind: 'boolean' },
  TSAnyKeyword: { kind: 'any' },
  TSUnknownKeyword: { kind: 'any' },
  TSObjectKeyword: ANY_OBJECT,
  TSNullKeyword: exactly('null'),
  TSUndefinedKeyword: exactly('undefined'),
  TSVoidKeyword: exactly('undefined'),
};

const withFields = (shape: Shape, change: (fields: Field[]) => Field[]): Shape =>
  shape.kind === 'object' ? { ...shape, fields: change(shape.fields) } : OPEN;

const intersect = (a: Shape, b: Shape): Shape =>
  b.kind === 'object' ? withFields(a, (fields) => [...fields, ...b.fields]) : OPEN;

const hasKey = (keys: Shape, name: string): boolean =>
  optionsOf(keys).some((it) => it.kind === 'exactly' && it.text === `"${name}"`);

const GENERICS: Record<string, (first: Shape, second: Shape) => Shape> = {
  Array: (of) => ({ kind: 'array', of }),
  ReadonlyArray: (of) => ({ kind: 'array', of }),
  Record: () => ANY_OBJECT,
  Readonly: (of) => of,
  Partial: (of) => withFields(of, (all) => all.map((field) => ({ ...field, isOptional: true }))),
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
        return { kind: 'array', of: inner(node.elementTypes[0]) };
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
      case 'TSEnumDeclaration': {
        const names = node.members.map(({ id }) =>
          id.type === 'Identifier' ? `.${id.name}` : `[${JSON.stringify(id.value)}]`,
        );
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
    const fields = members.flatMap((member): Field[] => {
      const name = fieldNameOf(member);
      const type = member.type === 'TSMethodSignature' ? member : member.typeAnnotation;
      const isOptional = 'optional' in member && member.optional === true;
      return name ? [{ name, shape: this.shapeOf(type, depth + 1), isOptional }] : [];
    });
    return { kind: 'object', fields };
  }
}
