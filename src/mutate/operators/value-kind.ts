import type { Function as FunctionNode, Node } from '@babel/types';
import {
  dottedName,
  isCall,
  isComparison,
  propertyName,
  withoutTypes,
} from '../../analysis/nodes.ts';

export type ValueKind = 'boolean' | 'number' | 'string' | 'array' | 'object' | 'void';

const KIND_BY_NODE: Partial<Record<Node['type'], ValueKind>> = {
  TSBooleanKeyword: 'boolean',
  TSTypePredicate: 'boolean',
  TSNumberKeyword: 'number',
  TSStringKeyword: 'string',
  TSArrayType: 'array',
  TSTupleType: 'array',
  TSTypeLiteral: 'object',
  TSVoidKeyword: 'void',
  BooleanLiteral: 'boolean',
  NumericLiteral: 'number',
  UpdateExpression: 'number',
  StringLiteral: 'string',
  TemplateLiteral: 'string',
  ArrayExpression: 'array',
  ObjectExpression: 'object',
};

const KIND_BY_NAME: [RegExp, ValueKind][] = [
  [/^(?:Boolean|every|some|includes|startsWith|endsWith|has|test|isArray)$/, 'boolean'],
  [/^(?:Number|parseInt|parseFloat|indexOf|findIndex)$/, 'number'],
  [/^(?:String|join|toString|toFixed|to(?:Lower|Upper)Case|trim|pad(?:Start|End))$/, 'string'],
  [/^(?:(?:Readonly)?Array|map|filter|flatMap|split)$/, 'array'],
  [/^Record$/, 'object'],
];

const kindByName = (name = ''): ValueKind | undefined =>
  KIND_BY_NAME.find(([pattern]) => pattern.test(name))?.[1];

function kindOfType(type: Node | undefined, isAsync: boolean): ValueKind | undefined {
  if (type?.type === 'TSTypeOperator' && type.operator === 'readonly') return 'array';
  if (type?.type === 'TSTypePredicate' && type.asserts) return 'void';
  if (type?.type !== 'TSTypeReference') return type && KIND_BY_NODE[type.type];
  const name = dottedName(type.typeName);
  if (name === 'Promise' && isAsync) return kindOfType(type.typeParameters?.params[0], false);
  return kindByName(name);
}

export function declaredReturnKind({ returnType, async }: FunctionNode): ValueKind | undefined {
  if (returnType?.type !== 'TSTypeAnnotation') return undefined;
  return kindOfType(returnType.typeAnnotation, async === true);
}

/** The kind of value that an expression shows by its form alone. */
export function evidentKind(expression: Node, depth = 0): ValueKind | undefined {
  const node = withoutTypes(expression);
  if (depth > 8) return undefined;
  const kindsOf = (...parts: Node[]): (ValueKind | undefined)[] =>
    parts.map((part) => evidentKind(part, depth + 1));
  const shared = ([first, second]: (ValueKind | undefined)[]): ValueKind | undefined =>
    first === second ? first : undefined;

  if (isCall(node)) {
    const name = dottedName(node.callee);
    return name?.startsWith('Math.') ? 'number' : kindByName(propertyName(node.callee) ?? name);
  }
  switch (node.type) {
    case 'UnaryExpression':
      if (node.operator === 'typeof') return 'string';
      if (node.operator === 'void') return undefined;
      return node.operator === '!' || node.operator === 'delete' ? 'boolean' : 'number';
    case 'BinaryExpression': {
      const operator: string = node.operator;
      if (operator === '+') {
        const kinds = kindsOf(node.left, node.right);
        return kinds.includes('string') ? 'string' : kinds.find((kind) => kind === 'number');
      }
      return operator.startsWith('in') || isComparison(node) ? 'boolean' : 'number';
    }
    case 'LogicalExpression':
      return shared(kindsOf(node.left, node.right));
    case 'ConditionalExpression':
      return shared(kindsOf(node.consequent, node.alternate));
    default:
      return propertyName(node) === 'length' ? 'number' : KIND_BY_NODE[node.type];
  }
}
