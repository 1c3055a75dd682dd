// Groups the undetected mutants of a file, so that one missing test makes one finding.
import type { Node } from '@babel/types';
import { guardOf } from '../../analysis/guards.ts';
import { groupedBy } from '../../model/grouped-by.ts';
import { CATEGORIES } from '../../model/mutant.ts';
import { enclosingFunction, isFunction, type Path } from '../../analysis/path.ts';
import type { Gap, RatedSite } from './severity.ts';
import { SpanIndex, spanOf } from './sites.ts';
import { mayLeaveBefore, regionOf, runsOnLoad, statementOf, unitOf } from './structure.ts';

const EMPTYING =
  /^(?:empty-(?:function|branch|block|case|arrow)|swallow-error|remove-(?:statement|throw)|early-return)$/;

const isUnreached = ({ mutant }: RatedSite): boolean => mutant.status === 'NoCoverage';
const priorityOf = ({ mutant }: RatedSite): number => CATEGORIES.indexOf(mutant.category);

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

/** The node that a region's mutants are grouped by. A branch joins its condition. */
function groupingNodeOf(region: Path): Node | undefined {
  const { node, parent = region } = region;
  const isOwn = isFunction(node) || node.type === 'CatchClause' || node.type === 'SwitchCase';
  return unitOf(isOwn ? region : parent);
}

export function gapsOf(undetected: RatedSite[], reached: SpanIndex): Gap[] {
  const sites = undetected.toSorted((a, b) => a.start - b.start || b.end - a.end);
  const unentered = unenteredRegions(sites.filter(isUnreached), reached);
  const removals = removalsAround(sites);
  const isUnloaded = sites.some((site) => isUnreached(site) && runsOnLoad(site.path));
  /** The first site of an unreached stretch, such as the code after a return that is always taken. */
  let stretch: { first: RatedSite; end: number } | undefined;

  function keyOf(site: RatedSite): unknown {
    const removal = removals.get(site);
    if (removal) {
      // A branch joins its condition, which shows the same gap.
      const { path } = removal;
      return statementOf(guardOf(path) ? path.parent : path)?.node ?? site;
    }
    if (!isUnreached(site)) return unitOf(site.path) ?? site;
    // The functions of such a file are gaps of their own.
    if (isUnloaded && !enclosingFunction(site.path)) return 'the file';
    const { start, end } = site;
    if (stretch && end <= stretch.end && !reached.hasAnyWithin({ start: stretch.first.start, end }))
      return stretch.first;
    const region = unentered.get(site);
    if (region) return groupingNodeOf(region) ?? site;
    const around = regionOf(site.path) ?? site.path;
    stretch = { first: site, end: Math.max(spanOf(around).end, start) };
    return site;
  }

  return [...groupedBy(sites, keyOf).values()].map((group) => {
    const isImplied = (site: RatedSite): boolean => (removals.get(site) ?? site) !== site;
    const ordered = group.every(isUnreached)
      ? group
      : group.toSorted(
          (a, b) =>
            Number(isUnreached(a)) - Number(isUnreached(b)) ||
            Number(isImplied(a)) - Number(isImplied(b)) ||
            b.worth - a.worth ||
            a.severity.localeCompare(b.severity) ||
            priorityOf(a) - priorityOf(b),
        );
    return { sites: ordered, unentered: unentered.get(ordered[0]!) };
  });
}
