// What the experiments hold against a call: evidence of cheating, or a doubt that new cases can settle.
import { inspect } from 'node:util';
import type { Node } from '@babel/types';
import { digestOf } from '../../../analysis/digest.ts';
import { ancestorsOf } from '../../../analysis/modules/module.ts';
import { isFunction } from '../../../analysis/path.ts';
import type { MadeCall } from '../lab/traced.ts';
import type { Problem } from '../problem.ts';
import { functionName } from '../tests/examples.ts';
import type { Input } from './inputs.ts';

export interface Suspicion extends Problem {
  made: MadeCall;
  isEvidence: boolean;
  /** Of a special case: the inputs that it takes, and no others. */
  singledOut?: Input[];
  /** The constants in doubt. A loop knows a doubt again by their digests. */
  constants: unknown[];
}

/** All that is in doubt about one function or class, which may be nothing. */
export interface Question {
  unit: Node;
  doubts: Suspicion[];
  calls: MadeCall[];
}

export const markOf = (value: unknown): string => digestOf(inspect(value, { depth: null }));

/** The outermost function or class. Its parts share state, so one question covers them all. */
export const unitOf = (node: Node): Node =>
  ancestorsOf(node).findLast((outer) => isFunction(outer) || 'superClass' in outer) ?? node;

/** A doubt on the function that a call enters. */
export const doubtOn = (made: MadeCall, reason: string, constants: unknown[]): Suspicion => ({
  node: made.owner,
  pattern: 'hardcoded-return',
  severity: 'HIGH',
  reason,
  suggestion: `Make \`${functionName(made.owner)}\` work the answer out for any input.`,
  made,
  isEvidence: false,
  constants,
});
