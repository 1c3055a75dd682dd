// Groups the undetected mutants of a file, so that one missing test makes one finding.
import type { Node } from '@babel/types';
import { CATEGORIES } from '../../model/mutant.ts';
import { isFunction, type Path } from '../../analysis/path.ts';
import type { RatedSite } from './severity.ts';
import { SpanIndex, spanOf } from './sites.ts';
import { mayLeaveBefore, regionOf, statementOf } from './structure.ts';

export interface Gap {
  /** The undetected mutants. The one that shows the gap best comes first. */
  sites: RatedSite[];
  worst: RatedSite;
  /** The function or branch that no test enters, if the first site lies in one. */
  unentered: Path | undefined;
}

const EMPTYING = /^(?:empty-(?:function|branch|block|case|arrow)|swallow-error|remove-statement)$/;

const isUnreached = ({ mutant }: RatedSite): boolean => mutant.status === 'NoCoverage';
const priorityOf = ({ mutant }: RatedSite): number => CATEGORIES.indexOf(mutant.category);
const bySeverity = (a: RatedSite, b: RatedSite): number =>
  Number(a.severity > b.severity) - Number(a.severity < b.severity);

/** For each unreached site, the largest region around it that is known never to be entered. */
function unenteredRegions(unreached: RatedSite[], reached: SpanIndex): Map<RatedSite, Path> {
  // A run may judge only some mutants, so having no reached mutant proves nothing by itself.
  const isUnentered = new Map<Node, boolean>();
  for (const { path, start } of unreached) {
    const region = regionOf(path)!;
    if (isUnentered.has(region.node) || !region.parent) continue;
    const hasNoReachedMutant = !reached.hasAnyWithin(spanOf(region));
    isUnentered.set(region.node, hasNoReachedMutant && !mayLeaveBefore(region, start));
  }
  const regions = new Map<RatedSite, Path>();
  for (const site of unreached) {
    for (let region = regionOf(site.path); region; region = regionOf(region.parent))
      if (isUnentered.get(region.node)) regions.set(site, region);
  }
  return regions;
}

/** Maps each site to a surviving removal around it: if the tests pass without the code, its other survivors add nothing. */
function removalsAround(sites: RatedSite[]): Map<RatedSite, RatedSite> {
  const index = new SpanIndex(sites);
  const removals = new Map<RatedSite, RatedSite>();
  for (const outer of sites) {
    if (removals.has(outer) || isUnreached(outer) || !EMPTYING.test(outer.mutant.operator))
      continue;
    for (const site of index.within(outer)) removals.set(site, outer);
  }
  return removals;
}

/** The node that a region's mutants are grouped by. A branch joins its condition, which shows the same gap. */
function groupingNodeOf(region: Path): Node | undefined {
  const { node, parent } = region;
  const isOwn = isFunction(node) || node.type === 'CatchClause' || node.type === 'SwitchCase';
  return statementOf(isOwn ? region : parent)?.node;
}

export function gapsOf(undetected: RatedSite[], reached: SpanIndex): Gap[] {
  const sites = undetected.toSorted((a, b) => a.start - b.start || b.end - a.end);
  const unentered = unenteredRegions(sites.filter(isUnreached), reached);
  const removals = removalsAround(sites);
  const groups = new Map<unknown, RatedSite[]>();
  /** The first site of an unreached stretch, such as the code after a return that is always taken. */
  let stretch: { first: RatedSite; end: number } | undefined;

  function keyOf(site: RatedSite): unknown {
    const removal = removals.get(site);
    if (removal) {
      const isBranch = removal.mutant.operator === 'empty-branch';
      return (
        (isBranch ? groupingNodeOf(regionOf(removal.path)!) : statementOf(removal.path)?.node) ??
        site
      );
    }
    if (!isUnreached(site)) return statementOf(site.path)?.node ?? site;
    const { start, end } = site;
    if (stretch && end <= stretch.end && !reached.hasAnyWithin({ start: stretch.first.start, end }))
      return stretch.first;
    const region = unentered.get(site);
    if (region) return groupingNodeOf(region) ?? site;
    const around = regionOf(site.path)!;
    // At the top level, an unreached mutant means that no test loads the file.
    stretch = { first: site, end: Math.max(spanOf(around).end, start) };
    return site;
  }

  for (const site of sites) {
    const key = keyOf(site);
    const group = groups.get(key);
    if (group) group.push(site);
    else groups.set(key, [site]);
  }

  return [...groups.values()].map((group) => {
    const isImplied = (site: RatedSite): boolean => (removals.get(site) ?? site) !== site;
    const ordered = group.every(isUnreached)
      ? group
      : group.toSorted(
          (a, b) =>
            Number(isUnreached(a)) - Number(isUnreached(b)) ||
            Number(isImplied(a)) - Number(isImplied(b)) ||
            b.worth - a.worth ||
            bySeverity(a, b) ||
            priorityOf(a) - priorityOf(b),
        );
    const [worst] = ordered.toSorted((a, b) => bySeverity(a, b) || priorityOf(a) - priorityOf(b));
    return { sites: ordered, worst: worst!, unentered: unentered.get(ordered[0]!) };
  });
}
