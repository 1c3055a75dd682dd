// Which of two things a test lacks, where the run or the edit itself shows it.
import { isComparison, isCondition, withoutTypes } from '../../analysis/nodes.ts';
import { closest, findInFunction, isFunction, type Path } from '../../analysis/path.ts';
import type { Need } from '../../model/finding.ts';
import { SAME_VALUE } from '../../model/verdict.ts';
import { emptiesFunction, isChecked, lostBranchOf, sitesIn, valueOf } from './branches.ts';
import type { Gap } from './severity.ts';
import type { Site, SpanIndex } from './sites.ts';

const ALWAYS_DIFFERS = /^(?:comparison|invert-condition|drop-not|return-offset|\w+-literal)$/;
const REMOVES = /^(?:empty-block|remove-(?:statement|call|throw)|swallow-error|escape-try)$/;

/** Whether a comparison, an `&&`, a variable or two branches that agree may hide that the value is another. */
function isMasked(path: Path): boolean {
  if (isCondition(path) || findInFunction(path, isCondition)) return true;
  const owner = closest(
    path.parent,
    ({ node }) =>
      isComparison(node) || isFunction(node) || /^Logical|Statement$|Declarator$/.test(node.type),
  )?.node;
  return !owner || !(isFunction(owner) || owner.type.endsWith('Statement'));
}

function surelyDiffers(site: Site, reached: SpanIndex<Site>): boolean {
  const { mutant, path } = site;
  const { operator } = mutant;
  const lost = lostBranchOf(site);
  // Where the tests do notice other faults in the code, it may be the input that makes it needless.
  if (lost)
    return (
      operator !== 'early-return' && sitesIn(lost, reached).length > 0 && !isChecked(lost, reached)
    );
  if (emptiesFunction(site) || REMOVES.test(operator)) {
    const action = valueOf(path.node);
    // An assignment may store what is there already.
    const mayDoNothing = action.type === 'AssignmentExpression' && action.operator === '=';
    return !mayDoNothing && !isChecked(path.node, reached);
  }
  if (operator === 'return-value')
    return /Literal$|^(?:Object|Array|New)Expression$|^JSX/.test(withoutTypes(path.node).type);
  // What a run shows of a literal is the result of the comparison that it is in.
  const shown = mutant.differs && path.node.type.endsWith('Literal') ? path.parent : path;
  return (mutant.differs ?? ALWAYS_DIFFERS.test(operator)) && !isMasked(shown ?? path);
}

export function needOf(
  { sites: [lead, ...others] }: Gap,
  reached: SpanIndex<Site>,
): Need | undefined {
  if (!lead || lead.mutant.status === 'NoCoverage' || lead.mutant.statusReason === SAME_VALUE)
    return 'input';
  const lost = lostBranchOf(lead);
  if (others.some(({ mutant, start }) => mutant.status === 'NoCoverage' && start === lost?.start))
    return 'input';
  return surelyDiffers(lead, reached) ? 'assertion' : undefined;
}
