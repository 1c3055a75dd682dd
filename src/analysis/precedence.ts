import type { Node } from '@babel/types';
import { isParenthesized } from './nodes.ts';
import type { Path } from './path.ts';

const BINARY_LEVELS = [
  ['??', '||'],
  ['&&'],
  ['|'],
  ['^'],
  ['&'],
  ['==', '!=', '===', '!=='],
  ['<', '<=', '>', '>=', 'in', 'instanceof'],
  ['<<', '>>', '>>>'],
  ['+', '-'],
  ['*', '/', '%'],
  ['**'],
];

/** How tightly an expression binds; binary operators lie between `conditional` and `unary`. */
export const Precedence = {
  sequence: 0,
  assignment: 1,
  conditional: 2,
  unary: 20,
  update: 21,
  primary: 22,
} as const;

export const precedenceOfOperator = (operator: string): number =>
  Precedence.conditional + 1 + BINARY_LEVELS.findIndex((level) => level.includes(operator));

export function precedenceOf(node: Node): number {
  switch (node.type) {
    case 'SequenceExpression':
      return Precedence.sequence;
    case 'AssignmentExpression':
    case 'ArrowFunctionExpression':
    case 'YieldExpression':
      return Precedence.assignment;
    // A type wrapper is grouped wherever an operator could be read as part of its type.
    case 'TSAsExpression':
    case 'TSSatisfiesExpression':
    case 'ConditionalExpression':
      return Precedence.conditional;
    case 'BinaryExpression':
    case 'LogicalExpression':
      return precedenceOfOperator(node.operator);
    case 'UnaryExpression':
    case 'AwaitExpression':
    case 'TSTypeAssertion':
      return Precedence.unary;
    case 'UpdateExpression':
    case 'NumericLiteral': // `1.toFixed()` does not parse.
    case 'NewExpression': // Nor does `new A.b` mean `(new A).b`.
      return Precedence.update;
    default:
      return Precedence.primary;
  }
}

/** The lowest precedence that an operand of this operator can have without parentheses. */
export function operandPrecedence(operator: string, side: string): number {
  if (operator === '??') return precedenceOfOperator('|');
  if (operator === '**') return side === 'left' ? Precedence.update : precedenceOfOperator('**');
  return precedenceOfOperator(operator) + (side === 'left' ? 0 : 1);
}

/** The lowest precedence that can take this expression's place without parentheses. */
export function slotPrecedence({ node, parent, key }: Path): number {
  if (!parent || isParenthesized(node)) return Precedence.sequence;
  switch (parent.node.type) {
    case 'BinaryExpression':
    case 'LogicalExpression':
      return operandPrecedence(parent.node.operator, key);
    case 'UnaryExpression':
    case 'AwaitExpression':
    case 'TSTypeAssertion':
      return Precedence.unary;
    case 'TSAsExpression':
    case 'TSSatisfiesExpression':
      return precedenceOfOperator('<');
    case 'TSNonNullExpression':
    case 'TSInstantiationExpression':
      return Precedence.primary;
    case 'ConditionalExpression':
      return key === 'test' ? Precedence.conditional + 1 : Precedence.assignment;
    case 'ExpressionStatement':
      return Precedence.sequence;
    default:
      return ['object', 'callee', 'tag', 'superClass'].includes(key)
        ? Precedence.primary
        : Precedence.assignment;
  }
}
