// Which of two things a test lacks, where the run or the edit itself shows it.
import type { Node } from '@babel/types';
import {
  bare,
  isCall,
  isComparison,
  isMember,
  isTypeWrapper,
  withoutTypes,
} from '../../analysis/nodes.ts';
import { isFunction, type Path } from '../../analysis/path.ts';
import type { Need } from '../../model/finding.ts';
import { SAME_VALUE } from '../../model/verdict.ts';
import { emptiesFunction, isChecked, lostBranchOf, sitesIn } from './branches.ts';
import type { Gap } from './gaps.ts';
import type { Site, SpanIndex } from './sites.ts';

const ALWAYS_DIFFERS = /^(?:comparison|invert-condition|drop-not|return-offset)$/;
const REPLACES_LITERAL = /^(?:string|number|boolean|array|object)-literal$/;
const REMOVES = /^(?:empty-block|remove-(?:statement|call|throw)|swallow-error|escape-try)$/;
const HOLDS_VALUES = /^(?:ObjectProperty|(?:Object|Array)Expression|TemplateLiteral|JSX\w+)$/;

/** Whether a value is returned, stored or passed on as it is, so that nothing on the way can hide a change. */
function isHandedOut({ key, parent }: Path): boolean {
  const owner = parent!.node;
  if (isTypeWrapper(owner) || HOLDS_VALUES.test(owner.type)) return isHandedOut(parent!);
  if (owner.type === 'AssignmentExpression') return key === 'right' && isMember(owner.left);
  if (isCall(owner))
    return key === 'arguments' && parent!.parent!.node.type === 'ExpressionStatement';
  return owner.type === 'ReturnStatement' || (isFunction(owner) && key === 'body');
}

/** Whether a comparison or an `&&` around the value may give the same for another one. */
function isMasked({ parent }: Path): boolean {
  const owner = parent!.node;
  if (isComparison(owner) || owner.type === 'LogicalExpression') return true;
  return owner.type.endsWith('Expression') && !isFunction(owner) && isMasked(parent!);
}

/** An assignment may store what is there already. */
function surelyActs(statement: Node): boolean {
  const action = statement.type === 'ExpressionStatement' ? bare(statement.expression) : statement;
  return action.type !== 'AssignmentExpression' || action.operator !== '=';
}

function surelyDiffers(site: Site, reached: SpanIndex<Site>): boolean {
  const { mutant, path } = site;
  const { operator, replacement } = mutant;
  if (!path.parent) return false;
  const lost = lostBranchOf(site);
  // Where the tests do notice other faults in the code, it may be the input that makes it needless.
  if (lost)
    return (
      operator !== 'early-return' && sitesIn(lost, reached).length > 0 && !isChecked(lost, reached)
    );
  if (emptiesFunction(site) || REMOVES.test(operator))
    return surelyActs(path.node) && !isChecked(path.node, reached);
  if (operator === 'return-value')
    return (
      /^\W*!/.test(replacement) ||
      /Literal$|^(?:Object|Array|New|Unary)Expression$|^JSX|Function/.test(
        withoutTypes(path.node).type,
      )
    );
  const isLiteral = path.node.type.endsWith('Literal') || REPLACES_LITERAL.test(operator);
  // What a run shows of a literal is the result of the comparison that it is in.
  if (mutant.differs) return !isMasked(isLiteral ? path.parent : path);
  if (isLiteral) return REPLACES_LITERAL.test(operator) && isHandedOut(path);
  return ALWAYS_DIFFERS.test(operator) && !isMasked(path);
}

export function needOf({ sites }: Gap, reached: SpanIndex<Site>): Need | undefined {
  const lead = sites[0]!;
  const { status, statusReason } = lead.mutant;
  if (status === 'NoCoverage' || statusReason === SAME_VALUE) return 'input';
  const lost = lostBranchOf(lead);
  const isNeverTaken =
    lost &&
    sitesIn(lost, reached).length === 0 &&
    sites.some(({ mutant, start }) => mutant.status === 'NoCoverage' && start === lost.start);
  if (isNeverTaken) return 'input';
  // That the replaced result is not the real one shows in the calculation that gives it.
  const witnesses = lead.mutant.operator === 'return-value' ? sites : [lead];
  return witnesses.some((site) => site.mutant.status === 'Survived' && surelyDiffers(site, reached))
    ? 'assertion'
    : undefined;
}
