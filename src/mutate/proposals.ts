import type { Node } from '@babel/types';
import { OPERATORS } from './operators/index.ts';
import type { Change } from './operators/operator.ts';
import type { Origin } from './operators/selection.ts';
import { endOf, startOf, type Path } from '../analysis/path.ts';
import { textOf } from '../analysis/text.ts';

export type Proposal = Change & Origin;

/** StrykerJS removes a statement only when it has no other mutant inside that statement. */
function dropCrowdedTwins(proposals: Proposal[]): void {
  const twins = proposals.filter(({ twin }) => twin);
  twins.forEach((proposal, index) => {
    const next = twins[index + 1]?.path.node;
    const { node } = proposal.path;
    const isCrowded = next && startOf(next) >= startOf(node) && startOf(next) < endOf(node);
    if (proposal.twin === 'CallExpression' && isCrowded) proposal.twin = undefined;
  });
}

/** Every distinct edit that the operators make, whichever of them are selected. */
export function proposeEdits(paths: Path[], source: string): Proposal[] {
  // StrykerJS leaves everything in front of an `as` alone.
  const asserted = new Set<Node | undefined>();
  const proposals = paths.flatMap((path) => {
    if (path.node.type === 'TSAsExpression' || asserted.has(path.parent?.node))
      asserted.add(path.node);
    const atPath: Proposal[] = [];
    for (const operator of OPERATORS) {
      for (const change of operator.mutate(path, source)) {
        const { start, end, text } = change.edit;
        if (text.length === end - start && source.startsWith(text, start)) continue;
        if (text.startsWith(';') && text.slice(1) === textOf(source, path.node)) continue;
        const twin = asserted.has(path.node) ? undefined : change.twin;
        const same = atPath.find(({ edit }) => edit.start === start && edit.text === text);
        if (same) {
          same.operators.push(operator);
          same.twin ??= twin;
        } else atPath.push({ ...change, twin, operators: [operator] });
      }
    }
    return atPath;
  });
  dropCrowdedTwins(proposals);
  return proposals;
}
