import { arithmeticOperator } from './arithmetic-operator.ts';
import { arrayLiteral } from './array-literal.ts';
import { assignmentOperator } from './assignment-operator.ts';
import { booleanLiteral } from './boolean-literal.ts';
import { comparison } from './comparison.ts';
import { comparisonBoundary } from './comparison-boundary.ts';
import { dropAwait } from './drop-await.ts';
import { dropNot } from './drop-not.ts';
import { earlyReturn } from './early-return.ts';
import { emptyArrow } from './empty-arrow.ts';
import { emptyBlock } from './empty-block.ts';
import { emptyBranch } from './empty-branch.ts';
import { emptyCase } from './empty-case.ts';
import { emptyFunction } from './empty-function.ts';
import { escapeTry } from './escape-try.ts';
import { forceCondition } from './force-condition.ts';
import { invertCondition } from './invert-condition.ts';
import { lengthOffset } from './length-offset.ts';
import { logicalOperator } from './logical-operator.ts';
import { methodCall } from './method-call.ts';
import { narrowCatch } from './narrow-catch.ts';
import { numberLiteral } from './number-literal.ts';
import { objectLiteral } from './object-literal.ts';
import { optionalChaining } from './optional-chaining.ts';
import { regex } from './regex.ts';
import { removeCall } from './remove-call.ts';
import { removeStatement } from './remove-statement.ts';
import { removeThrow } from './remove-throw.ts';
import { returnOffset } from './return-offset.ts';
import { returnValue } from './return-value.ts';
import { stringLiteral } from './string-literal.ts';
import { swallowError } from './swallow-error.ts';
import { unarySign } from './unary-sign.ts';
import { updateOperator } from './update-operator.ts';
import type { Operator } from './operator.ts';

/** In order of their categories' priority: the first to make an edit names the mutant. */
export const OPERATORS: Operator[] = [
  escapeTry,
  narrowCatch,
  swallowError,
  removeThrow,
  forceCondition,
  emptyBranch,
  emptyCase,
  earlyReturn,
  returnValue,
  returnOffset,
  comparisonBoundary,
  numberLiteral,
  lengthOffset,
  comparison,
  logicalOperator,
  dropNot,
  booleanLiteral,
  invertCondition,
  optionalChaining,
  arithmeticOperator,
  assignmentOperator,
  updateOperator,
  unarySign,
  removeStatement,
  removeCall,
  emptyFunction,
  emptyBlock,
  emptyArrow,
  dropAwait,
  stringLiteral,
  arrayLiteral,
  objectLiteral,
  regex,
  methodCall,
];
