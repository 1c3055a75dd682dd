// A handler that only throws its error again does the same for the errors that it does not catch.
import { isNamed } from '../../../analysis/nodes.ts';
import type { Proof } from './proof.ts';

export const rethrow: Proof = ({ path, operators }) => {
  const clause = path.parent?.node;
  if (operators[0]!.name !== 'narrow-catch' || clause?.type !== 'CatchClause') return undefined;
  const [first] = clause.body.body;
  const rethrows =
    first?.type === 'ThrowStatement' &&
    clause.param?.type === 'Identifier' &&
    isNamed(first.argument, clause.param.name);
  return rethrows ? 'the handler throws every error again' : undefined;
};
