// A gap's severity, and its place among the gaps of that severity.
import { isFunction } from '../../analysis/path.ts';
import type { Severity } from '../../model/finding.ts';
import type { Gap } from './gaps.ts';
import { ofUnreached, Worth } from './worth.ts';

/** Less than the step between two kinds of worth, so that these only order gaps of a kind. */
const BONUS = { errorPath: 4, perDoubling: 2, size: 10 };

function worthOfKind({ sites, unentered }: Gap): number {
  const [lead] = sites;
  const best = sites.reduce((most, { worth }) => Math.max(most, worth), 0);
  if (lead!.mutant.status === 'Survived') return lead!.worth;
  const notable = sites.filter(({ worth }) => worth > Worth.aside);
  // Emptying a function that only picks styles is no more than its parts are.
  const parts = sites.filter(({ path }) => !isFunction(path.parent?.node));
  if (
    notable.length === 0 ||
    (parts.length > 0 && parts.every(({ worth }) => worth <= Worth.aside))
  )
    return Math.min(best, Worth.aside);
  const last = sites.reduce((line, { mutant }) => Math.max(line, mutant.location.end.line), 0);
  return ofUnreached(unentered, last - lead!.mutant.location.start.line + 1);
}

export function rankOf(gap: Gap): { severity: Severity; worth: number } {
  const { sites, worst } = gap;
  const kind = worthOfKind(gap);
  let { severity } = worst;
  if (severity === 'P2' && kind > Worth.behaviour) severity = 'P1';
  if (severity === 'P1' && kind === Worth.trivial && !worst.inErrorPath) severity = 'P2';
  const size = Math.min(BONUS.size, BONUS.perDoubling * Math.log2(sites.length));
  const bonus = kind > Worth.aside ? size + (worst.inErrorPath ? BONUS.errorPath : 0) : 0;
  return { severity, worth: kind + bonus };
}
