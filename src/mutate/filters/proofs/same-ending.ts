// Removing a `return`, `break` or `continue` changes nothing if what follows does the same.
import type { Node, SwitchCase, SwitchStatement } from '@babel/types';
import { withoutTypes } from '../../../analysis/nodes.ts';
import { contains, isFunction, type Path } from '../../../analysis/path.ts';
import { textOf } from '../../../analysis/text.ts';
import { alwaysLeaves } from '../../../analysis/guards.ts';
import { removesCode } from '../../candidates.ts';
import { isPrimitive, type ProofContext, type Proof } from './proof.ts';

const LOOP = /^(?:For|ForIn|ForOf|While|DoWhile)Statement$/;

/** Names what the statement does, if it does nothing but leave. */
function jumpOf(node: Node | undefined, code: ProofContext): string | undefined {
  switch (node?.type) {
    case 'BlockStatement':
      return jumpOf(node.body[0], code);
    case 'BreakStatement':
    case 'ContinueStatement':
      return node.label ? undefined : node.type;
    case 'ReturnStatement': {
      const value = node.argument && withoutTypes(node.argument);
      if (!value || code.isUndefined(value)) return 'return';
      return isPrimitive(value) ? `return ${textOf(code.source, value)}` : undefined;
    }
    default:
      return undefined;
  }
}

/** Whether the jump is also what happens when the statement just ends. */
function isFollowedBy({ node, parent, key }: Path, jump: string, code: ProofContext): boolean {
  if (!parent) return false;
  const owner = parent.node;
  const startsWithJump = ([next]: Node[]): boolean | undefined =>
    next && jumpOf(next, code) === jump;
  const after = <Item>(items: Item[]): Item[] => items.slice(items.indexOf(node as Item) + 1);
  switch (owner.type) {
    case 'BlockStatement':
      return startsWithJump(after(owner.body)) ?? isFollowedBy(parent, jump, code);
    case 'SwitchCase':
      return startsWithJump(after(owner.consequent)) ?? isFollowedBy(parent, jump, code);
    case 'SwitchStatement':
      return (
        startsWithJump(after(owner.cases).flatMap(({ consequent }) => consequent)) ??
        (jump === 'BreakStatement' || isFollowedBy(parent, jump, code))
      );
    case 'IfStatement':
    case 'CatchClause':
      return isFollowedBy(parent, jump, code);
    case 'TryStatement':
      // A jump in `finally` discards the error or result that was on its way.
      return key !== 'finalizer' && isFollowedBy(parent, jump, code);
    default:
      if (isFunction(owner)) return jump === 'return';
      return LOOP.test(owner.type) && jump === 'ContinueStatement';
  }
}

function fallsIntoSameCode(own: SwitchCase, { cases }: SwitchStatement, source: string): boolean {
  const next = cases.slice(cases.indexOf(own) + 1).find(({ consequent }) => consequent.length > 0);
  const bodyOf = ({ consequent }: SwitchCase): string =>
    consequent.map((statement) => textOf(source, statement)).join('\n');
  return (
    next !== undefined &&
    bodyOf(own) === bodyOf(next) &&
    alwaysLeaves(own.consequent.at(-1)) &&
    // Each place of a tagged template has an identity of its own.
    !contains(own, ({ type }) => type === 'TaggedTemplateExpression')
  );
}

export const sameEnding: Proof = (candidate, code) => {
  if (!removesCode(candidate)) return undefined;
  const { path } = candidate;
  const [node, owner] = [path.node, path.parent?.node];
  const isCase = node.type === 'SwitchCase';
  if (isCase && owner?.type === 'SwitchStatement' && fallsIntoSameCode(node, owner, code.source))
    return 'the next case does the same';
  const body = isCase ? node.consequent : node.type === 'BlockStatement' ? node.body : [node];
  // Dead code behind the jump may still declare something.
  const jump = body.length === 1 && jumpOf(body[0], code);
  return jump && isFollowedBy(path, jump, code) ? 'the code after it does the same' : undefined;
};
