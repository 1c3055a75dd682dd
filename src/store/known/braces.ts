// Without braces, removing a branch's one statement is one mutant. With them it is two, of the
// block and of the statement. An entry that was made for either spelling has to fit the other.
import type { Node } from '@babel/types';
import type { Path } from '../../analysis/path.ts';
import type { Candidate } from '../../mutate/candidates.ts';
import { emptyBranch } from '../../mutate/operators/empty-branch.ts';
import { identityOf } from './identity.ts';

const EMPTIED = `${emptyBranch.name} 1`;

export const soleStatementOf = (node: Node): Node | undefined =>
  node.type === 'BlockStatement' && node.body.length === 1 ? node.body[0] : undefined;

const isBranch = ({ parent }: Path): boolean => parent?.node.type === 'IfStatement';

/** The `code` that a removal would have if its branch gained or lost its braces. */
export function codeWithOtherBraces({ path, operators }: Candidate): string | undefined {
  const { node, parent } = path;
  if (node.type === 'BlockStatement') {
    const sole = isBranch(path) && soleStatementOf(node);
    return sole ? identityOf({ node: sole, key: 'body', parent: path }, EMPTIED).code : undefined;
  }
  if (isBranch(path)) {
    const own = operators.find((operator) => operator !== emptyBranch);
    return (own ? identityOf(path, `${own.name} 1`) : identityOf(path, EMPTIED, parent)).code;
  }
  return undefined;
}
