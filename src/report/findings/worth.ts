// How much could go wrong where a mutant is undetected. Only the order of the values matters.
import type { Node } from '@babel/types';
import {
  bare,
  calleeName,
  isCall,
  isComparison,
  isCondition,
  isConditionalLoop,
} from '../../analysis/nodes.ts';
import { contains, isFunction, type Path } from '../../analysis/path.ts';
import { isPrimitive } from '../../mutate/filters/proofs/proof.ts';
import {
  emptiesFunction,
  forcedValueOf,
  isChecked,
  lostBranchOf,
  statementsOf,
  wholeTestOf,
} from './branches.ts';
import { isCosmetic, isOutOfTheWay, isPresenceCheck, isRedundantGuard } from './minor.ts';
import type { Site, SpanIndex } from './sites.ts';

export const Worth = {
  /** A function can do nothing at all. */
  wholeFunction: 100,
  /** A branch, a handler or a result can be missing or wrong. */
  behaviour: 70,
  /** One case, edge, step or calculation can. */
  detail: 50,
  /** A constant, a default or the timing can. */
  setting: 35,
  /** A precaution or a shortcut can go, which often changes no result. */
  precaution: 20,
  /** Code for another build or platform, for logging, or for what cannot happen. */
  aside: 10,
  /** A redundant guard, wording or styling. */
  trivial: 0,
} as const;

export interface Evidence {
  source: string;
  reached: SpanIndex<Site>;
}

const BY_OPERATOR: Record<string, number> = {
  'remove-throw': Worth.behaviour,
  'escape-try': Worth.behaviour,
  'empty-block': Worth.behaviour,
  comparison: Worth.behaviour,
  'invert-condition': Worth.behaviour,
  'arithmetic-operator': Worth.detail,
  'assignment-operator': Worth.detail,
  'update-operator': Worth.detail,
  'method-call': Worth.detail,
  'narrow-catch': Worth.precaution,
  'optional-chaining': Worth.precaution,
};

const CLEANS_UP =
  /(?:^|\.)(?:clear(?:Timeout|Interval|Immediate)|cancelAnimationFrame|unref|freeze|seal)$/;

const isEmpty = (node: Node): boolean =>
  isPrimitive(node) ||
  (node.type === 'Identifier' && node.name === 'undefined') ||
  (node.type === 'ArrayExpression' && node.elements.length === 0) ||
  (node.type === 'ObjectExpression' && node.properties.length === 0);

function ofStatement(node: Node): number {
  if (node.type === 'ThrowStatement') return Worth.behaviour;
  if (node.type === 'ReturnStatement')
    return !node.argument || isEmpty(node.argument) ? Worth.setting : Worth.detail;
  if (node.type === 'BreakStatement' || node.type === 'ContinueStatement') return Worth.setting;
  const action = node.type === 'ExpressionStatement' ? bare(node.expression) : node;
  if (CLEANS_UP.test(calleeName(action))) return Worth.setting;
  const resets =
    action.type === 'AssignmentExpression' && action.operator === '=' && isEmpty(action.right);
  return resets || (!isCall(action) && isEmpty(action)) ? Worth.setting : Worth.detail;
}

/** The worth of a test that shows this branch to work. */
export function ofBranch(branch: Node): number {
  const worths = statementsOf(branch).map(ofStatement);
  const best = Math.max(Worth.precaution, ...worths);
  return best === Worth.detail && /Statement$|Case$/.test(branch.type) ? Worth.behaviour : best;
}

function ofLostBranch(branch: Node, { reached }: Evidence): number {
  // The tests check what it returns, and get the same without it.
  const isShortcut =
    /^ReturnStatement$|Expression$/.test(statementsOf(branch).at(-1)?.type ?? '') &&
    isChecked(branch, reached);
  return isShortcut ? Worth.precaution : ofBranch(branch);
}

function ofForced(site: Site): number {
  const { path } = site;
  const whole = wholeTestOf(path);
  if (whole.node === path.node && !isCondition(path))
    return path.node.type === 'LogicalExpression' && isPresenceCheck(path.node.left)
      ? Worth.setting
      : Worth.behaviour;
  if (isConditionalLoop(whole.parent?.node)) return Worth.setting;
  if (isPresenceCheck(path.node)) return forcedValueOf(site) ? Worth.precaution : Worth.setting;
  return Worth.detail;
}

function ofBoundary(path: Path, source: string): number {
  const { node, parent } = wholeTestOf(path);
  if (isConditionalLoop(parent?.node) || isPresenceCheck(path.node)) return Worth.precaution;
  // `a > b ? a : b` and `if (a > most) most = a` give the same where the two are equal.
  if (
    path.node.type === 'BinaryExpression' &&
    node === path.node &&
    parent &&
    'consequent' in parent.node
  ) {
    const sides = [path.node.left, path.node.right].map((it) => source.slice(it.start!, it.end!));
    const outcome = source
      .slice(node.end!, parent.node.end!)
      .split(/[\s?:=;{}()]+|return/)
      .filter(Boolean);
    if (outcome.length === 2 && outcome.every((it) => sides.includes(it))) return Worth.trivial + 1;
  }
  return Worth.detail + 5;
}

function ofFunction(body: Node): number {
  const isFlat = !contains(
    body,
    (node) => isCall(node) || 'test' in node || node.type === 'ReturnStatement',
  );
  const onlyTidies = statementsOf(body).every(
    (it) => it.type === 'ExpressionStatement' && ofStatement(it) < Worth.detail,
  );
  return Worth.wholeFunction - (isFlat || onlyTidies ? 5 : 0);
}

function ofSurvivor(site: Site, evidence: Evidence): number {
  const { mutant, path } = site;
  const { node, parent } = path;
  if (emptiesFunction(site)) return ofFunction(node);
  const lost = lostBranchOf(site);
  if (lost) return ofLostBranch(lost, evidence);
  switch (mutant.operator) {
    case 'force-condition':
      return ofForced(site);
    case 'comparison-boundary':
      return ofBoundary(path, evidence.source);
    case 'swallow-error':
      return node.type === 'BlockStatement' ? ofBranch(node) : Worth.setting;
    case 'remove-statement':
    case 'remove-call':
      return ofStatement(node);
    case 'return-value':
      return isEmpty(node) ? Worth.setting : Worth.behaviour;
    case 'return-offset':
      return Worth.detail;
    case 'drop-await':
      return parent?.node.type === 'ReturnStatement' ? Worth.aside : Worth.setting;
    case 'drop-not':
      return isCondition(path)
        ? Worth.behaviour
        : isPresenceCheck(node)
          ? Worth.precaution
          : Worth.detail;
    case 'string-literal':
      // Forcing the comparison shows the same gap more clearly.
      return parent && isComparison(parent.node) ? Worth.precaution : Worth.setting;
    case 'logical-operator':
      return isPresenceCheck(node) ? Worth.precaution : Worth.setting;
    default:
      return BY_OPERATOR[mutant.operator] ?? Worth.setting;
  }
}

/** An unreached mutant says little by itself: `ofUnreached` judges the code that it is in. */
export function worthOf(site: Site, evidence: Evidence): number {
  if (isRedundantGuard(site, evidence.source) || isCosmetic(site)) return Worth.trivial;
  if (isOutOfTheWay(site, evidence.source)) return Worth.aside;
  return site.mutant.status === 'Survived' ? ofSurvivor(site, evidence) : Worth.setting;
}

/** Coverage tools show this code too, so it comes after a survivor that hides as much. */
export function ofUnreached(region: Path | undefined, lines: number): number {
  const node = region?.node;
  if (node && !isFunction(node))
    return ofBranch(node.type === 'CatchClause' ? node.body : node) - 5;
  return (lines > 3 ? Worth.behaviour : Worth.detail) - 5;
}
