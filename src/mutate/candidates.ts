import type { Node } from '@babel/types';
import { OPERATORS } from './operators/index.ts';
import type { Mutation, Visitor } from './operators/operator.ts';
import type { Origin } from './operators/selection.ts';
import { NodeSite } from './operators/site.ts';
import { endOf, startOf, type Path } from '../analysis/path.ts';

/** An edit that one or more operators make, before it is selected, filtered and numbered. */
export type Candidate = Mutation & Origin;

/** Whether the edit takes out a statement, or all of a block or a function's body. */
export const removesCode = ({ effect }: Candidate): boolean =>
  effect.kind === 'omission' || (effect.kind === 'prelude' && effect.code === 'return;');

/** StrykerJS removes a statement only when it has no other mutant inside that statement. */
function dropCrowdedRemovals(candidates: Candidate[]): void {
  const classic = candidates.filter(({ stryker }) => stryker);
  classic.forEach((candidate, index) => {
    const next = classic[index + 1]?.path.node;
    const { node } = candidate.path;
    const isCrowded = next && startOf(next) >= startOf(node) && startOf(next) < endOf(node);
    if (candidate.stryker === 'CallExpression' && isCrowded) candidate.stryker = undefined;
  });
}

/** Every distinct edit that the operators make, whichever of them are selected. */
export function candidatesIn(paths: Path[], source: string): Candidate[] {
  // StrykerJS leaves everything in front of an `as` alone.
  const asserted = new Set<Node | undefined>();
  const candidates = paths.flatMap((path) => {
    if (path.node.type === 'TSAsExpression' || asserted.has(path.parent?.node))
      asserted.add(path.node);
    const atPath: Candidate[] = [];
    const site = new NodeSite(path, source);
    for (const operator of OPERATORS) {
      const visit = (operator[path.node.type] ?? operator.anyNode) as Visitor | undefined;
      for (const change of visit?.(path.node, site) ?? []) {
        const { start, end, text } = change.edit;
        if (text.length === end - start && source.startsWith(text, start)) continue;
        if (text.startsWith(';') && text.slice(1) === site.textOf(path.node)) continue;
        const stryker = asserted.has(path.node) ? undefined : change.stryker;
        const same = atPath.find(({ edit }) => edit.start === start && edit.text === text);
        if (same) {
          same.operators.push(operator);
          same.stryker ??= stryker;
        } else atPath.push({ ...change, stryker, operators: [operator] });
      }
    }
    return atPath;
  });
  dropCrowdedRemovals(candidates);
  return candidates;
}
