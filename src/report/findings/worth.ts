// How much could go wrong where a mutant is undetected. Only the order of the values matters.
import type { Node } from '@babel/types';
import {
  bare,
  dottedName,
  isCall,
  isComparison,
  isCondition,
  isConditionalLoop,
  isMember,
  isNegation,
  propertyName,
  withoutTypes,
} from '../../analysis/nodes.ts';
import { contains, enclosingFunction, type Path } from '../../analysis/path.ts';
import {
  emptiesFunction,
  forcedValueOf,
  isChecked,
  lostBranchOf,
  statementsOf,
  valueOf,
  wholeTestOf,
} from './branches.ts';
import { isConstant, isIncidental, isSetting } from './minor.ts';
import type { Site, SpanIndex } from './sites.ts';
import { statementOf } from './structure.ts';

export const Worth = {
  /** A write, a deletion or an expiry can be lost. */
  lostData: 8,
  /** A function can do nothing at all. */
  wholeFunction: 7,
  /** A branch, a handler or a result can be missing or wrong. */
  behaviour: 6,
  /** A single case, edge, step or calculation can be wrong. */
  detail: 5,
  /** A constant or the timing can be wrong. */
  constant: 4,
  /** A precaution or a shortcut can go, which often changes no result. */
  precaution: 3,
  /** A description, a default or wiring. */
  setting: 2,
  /** Wording, styling, logging, or code for another build. */
  incidental: 1,
} as const;

/** What is known of the file that a site is in. */
export interface FileFacts {
  reached: SpanIndex<Site>;
  logs(call: Node): boolean;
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
  'return-offset': Worth.detail,
  'narrow-catch': Worth.precaution,
  'optional-chaining': Worth.precaution,
};

const WRITES =
  /^(?:save|write|insert|upsert|persist|commit|rollback|delete|destroy|unlink|revoke|expire|setItem|removeItem)(?![a-z])/;
/** Calls that change stored data where they are awaited, and mostly a list or a page where they are not. */
const WRITES_IF_AWAITED = /^(?:create|update|set|put|add|remove|clear|del)(?![a-z])/;
const EXPIRY = /^(?:ttl|expir|maxAge)/;

function writesData(statement: Node): boolean {
  const action = statement.type === 'ExpressionStatement' ? statement.expression : statement;
  const call = bare(action);
  const name = (isCall(call) && (propertyName(call.callee) ?? dottedName(call.callee))) || '';
  return WRITES.test(name) || (action.type === 'AwaitExpression' && WRITES_IF_AWAITED.test(name));
}

function losesData({ mutant, path }: Site): boolean {
  if (!enclosingFunction(path)) return false;
  if (mutant.operator !== 'object-literal')
    return mutant.operator.startsWith('remove-') && writesData(path.node);
  return (
    path.key === 'arguments' &&
    contains(path.node, (node) => node.type === 'Identifier' && EXPIRY.test(node.name))
  );
}

/** Whether a condition asks only for the type of a value, or if one that `around` reads from is there. */
function isPresenceCheck(test: Node, around: Node): boolean {
  const node = withoutTypes(test);
  if (isNegation(node)) return isPresenceCheck(node.argument, around);
  if (node.type === 'LogicalExpression')
    return [node.left, node.right].every((side) => isPresenceCheck(side, around));
  if (node.type !== 'BinaryExpression') {
    const name = dottedName(node);
    return (
      Boolean(name) && contains(around, (it) => isMember(it) && dottedName(it.object) === name)
    );
  }
  const { left, operator, right } = node;
  const isNothing = right.type === 'NullLiteral' || dottedName(right) === 'undefined';
  const isTypeOf = left.type === 'UnaryExpression' && left.operator === 'typeof';
  const isEmpty = propertyName(left) === 'length' && 'value' in right && right.value === 0;
  return operator === 'instanceof' || isTypeOf || isNothing || isEmpty;
}

function ofStatement(node: Node): number {
  if (writesData(node)) return Worth.lostData;
  if (node.type === 'ThrowStatement') return Worth.behaviour;
  const action = valueOf(node);
  const value = action.type === 'AssignmentExpression' ? action.right : action;
  const isJump = /^(?:Return|Break|Continue)Statement$/.test(value.type);
  return isJump || isConstant(value) ? Worth.constant : Worth.detail;
}

/** The worth of a test that shows this branch to work. */
export function ofBranch(branch: Node): number {
  const best = Math.max(Worth.precaution, ...statementsOf(branch).map(ofStatement));
  return best === Worth.detail && /Statement$|Case$/.test(branch.type) ? Worth.behaviour : best;
}

function ofLostBranch(branch: Node, reached: SpanIndex<Site>): number {
  // The tests check what the branch returns, and get the same without it.
  const isShortcut =
    /^ReturnStatement$|Expression$/.test(statementsOf(branch).at(-1)?.type ?? '') &&
    isChecked(branch, reached);
  return isShortcut ? Worth.precaution : ofBranch(branch);
}

const isInLoopTest = (path: Path): boolean => isConditionalLoop(wholeTestOf(path).parent?.node);

function ofSurvivor(site: Site, reached: SpanIndex<Site>): number {
  const { mutant, path } = site;
  const { node, parent } = path;
  if (emptiesFunction(site)) return Worth.wholeFunction;
  const lost = lostBranchOf(site);
  if (lost) return ofLostBranch(lost, reached);
  const isPrecaution = isPresenceCheck(node, statementOf(path)?.node ?? node);
  switch (mutant.operator) {
    case 'force-condition':
      if (isPrecaution) return forcedValueOf(site) ? Worth.precaution : Worth.constant;
      return isInLoopTest(path) ? Worth.constant : Worth.detail;
    case 'comparison-boundary':
      return isInLoopTest(path) || isPrecaution ? Worth.precaution : Worth.detail;
    case 'swallow-error':
      return node.type === 'BlockStatement' ? ofBranch(node) : Worth.constant;
    case 'remove-statement':
    case 'remove-call':
      return ofStatement(node);
    case 'return-value':
      return isConstant(node) ? Worth.constant : Worth.behaviour;
    case 'drop-await':
      return parent?.node.type === 'ReturnStatement' ? Worth.precaution : Worth.constant;
    case 'drop-not':
      return isCondition(path) ? Worth.behaviour : Worth.detail;
    case 'string-literal':
      // Forcing the comparison shows the same gap more clearly.
      return parent && isComparison(parent.node) ? Worth.precaution : Worth.constant;
    case 'logical-operator':
      return 'left' in node && isPresenceCheck(node.left, node) ? Worth.precaution : Worth.constant;
    default:
      return BY_OPERATOR[mutant.operator] ?? Worth.constant;
  }
}

export function worthOf(site: Site, { reached, logs }: FileFacts): number {
  if (isIncidental(site, logs)) return Worth.incidental;
  if (losesData(site)) return Worth.lostData;
  if (isSetting(site)) return Worth.setting;
  if (site.mutant.status === 'Survived') return ofSurvivor(site, reached);
  // An unreached mutant says little by itself, so `rankOf` judges the code that it is in.
  return Math.min(BY_OPERATOR[site.mutant.operator] ?? Worth.constant, Worth.constant);
}
