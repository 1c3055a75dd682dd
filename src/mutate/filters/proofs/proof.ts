import type { Node } from '@babel/types';
import type { Candidate } from '../../candidates.ts';

export interface ProofContext {
  source: string;
  /** Whether a local variable can be read or changed only where its name is written. */
  areNamesPlain(): boolean;
  isUndefined(node: Node): boolean;
}

/** Says why a mutant changes nothing for any input, whatever the declared types promise. */
export type Proof = (candidate: Candidate, code: ProofContext) => string | undefined;

/** A literal that is no object, and whose evaluation therefore does nothing. */
export const isPrimitive = (node: Node): boolean =>
  /^(?:String|Numeric|Boolean|Null|BigInt)Literal$/.test(node.type) ||
  (node.type === 'UnaryExpression' &&
    node.operator === '-' &&
    node.argument.type === 'NumericLiteral');
