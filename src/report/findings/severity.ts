// The severity of a mutant, and that of a gap.
import type { Node } from '@babel/types';
import type { Security, Severity } from '../../model/finding.ts';
import type { Category } from '../../model/mutant.ts';
import { calleeName, isCall, propertyName } from '../../analysis/nodes.ts';
import { closest, enclosingFunction, type Path } from '../../analysis/path.ts';
import { statementsOf, valueOf } from './branches.ts';
import { securityOf } from './security/classifier.ts';
import { markedAs, type SecurityOptions } from './security/overrides.ts';
import type { Site } from './sites.ts';
import { linesIn } from './structure.ts';
import { Worth, worthOf, type FileFacts } from './worth.ts';

export interface RatedSite extends Site {
  severity: Severity;
  security: Security | undefined;
  worth: number;
}

const MINOR: readonly Category[] = ['arithmetic', 'deletion', 'value'];

const isRejection = (node: Node): boolean => /^(?:Promise\.)?reject$/.test(calleeName(node));

const raises = (branch: Node | null | undefined): boolean =>
  (branch ? statementsOf(branch) : []).some(
    (node) => node.type === 'ThrowStatement' || isRejection(valueOf(node)),
  );

function handlesErrors({ node, key, parent }: Path): boolean {
  if (node.type === 'CatchClause' || node.type === 'ThrowStatement' || isRejection(node))
    return true;
  const owner = parent?.node;
  if (owner?.type === 'IfStatement')
    return key === 'test' ? raises(owner.consequent) || raises(owner.alternate) : raises(node);
  if (!isCall(owner)) return false;
  const method = propertyName(owner.callee);
  return node === owner.arguments[method === 'catch' ? 0 : method === 'then' ? 1 : -1];
}

export function rate(
  site: Site,
  facts: FileFacts,
  source: string,
  options: SecurityOptions,
): RatedSite {
  const { category } = site.mutant;
  const worth = worthOf(site, facts);
  // Wording is never security code, and a declaration only where it mounts a check.
  const isDeclared = !enclosingFunction(site.path) && site.path.node.type !== 'ExpressionStatement';
  const found = securityOf(site, source);
  const isWording = worth === Worth.incidental && found?.kind !== 'SQL';
  const isExempt = isWording || (worth === Worth.setting && isDeclared);
  const security = (markedAs(site, options) ?? (!isExempt && found)) || undefined;
  const inErrorPath = category === 'exception' || closest(site.path, handlesErrors) !== undefined;
  const isLogic = inErrorPath || (!MINOR.includes(category) && worth !== Worth.setting);
  return { ...site, severity: security ? 'P0' : isLogic ? 'P1' : 'P2', security, worth };
}

/** Undetected mutants that one test could kill. */
export interface Gap {
  /** The mutant that shows the gap best comes first. */
  sites: RatedSite[];
  /** The function or branch that no test enters, if the first site lies in one. */
  unentered: Path | undefined;
}

function worthOfGap({ sites, unentered }: Gap): number {
  // Emptying a function that only picks styles or wires things up is no more than its parts are.
  const parts = sites.filter(({ path }) => enclosingFunction(path)?.node.body !== path.node);
  const bestOf = (some: RatedSite[]): number =>
    some.reduce((most, { worth }) => Math.max(most, worth), 0);
  const isWhole = parts.length > 0 && sites.some(({ path }) => path.node.type === 'BlockStatement');
  if (isWhole && bestOf(parts) <= Worth.setting) return bestOf(parts);
  const best = bestOf(sites);
  if (best !== Worth.constant || sites.some(({ mutant }) => mutant.status === 'Survived'))
    return best;
  // Coverage tools show unreached code too, so it comes after a survivor that hides as much.
  return (unentered && linesIn(unentered.node) > 3 ? Worth.behaviour : Worth.detail) - 0.5;
}

/** A gap's severity, and its place among the gaps of that severity. */
export function rankOf(gap: Gap): { severity: Severity; worth: number; security?: Security } {
  const { sites } = gap;
  const kind = worthOfGap(gap);
  // Less than any step between two kinds of worth, so that size only orders gaps of one kind.
  const worth = kind + Math.min(Math.log2(sites.length) / 20, 0.4);
  const security = sites.find((site) => site.security)?.security;
  if (security) return { severity: 'P0', worth, security };
  const hasLogic = sites.some((site) => site.severity === 'P1' && site.worth > Worth.precaution);
  const isSerious = kind > Worth.behaviour || (kind > Worth.precaution && hasLogic);
  return { severity: isSerious ? 'P1' : 'P2', worth };
}
