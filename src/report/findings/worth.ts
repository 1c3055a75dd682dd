// How much could go wrong where a mutant is undetected. Only the order of the values matters.
import type { Node } from '@babel/types';
import {
  bare,
  dottedName,
  isCall,
  isMember,
  isNegation,
  propertyName,
  withoutTypes,
} from '../../analysis/nodes.ts';
import { contains, enclosingFunction } from '../../analysis/path.ts';
import { emptiesFunction, isChecked, lostBranchOf, statementsOf } from './branches.ts';
import { isIncidental, isSetting } from './minor.ts';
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
  'swallow-error': Worth.behaviour,
  'empty-block': Worth.behaviour,
  comparison: Worth.behaviour,
  'invert-condition': Worth.behaviour,
  'return-value': Worth.behaviour,
  'force-condition': Worth.detail,
  'comparison-boundary': Worth.detail,
  'drop-not': Worth.detail,
  'return-offset': Worth.detail,
  'remove-statement': Worth.detail,
  'remove-call': Worth.detail,
  'arithmetic-operator': Worth.detail,
  'method-call': Worth.detail,
  'narrow-catch': Worth.precaution,
  'optional-chaining': Worth.precaution,
};
const LOOSENING = ['force-condition', 'logical-operator', 'comparison-boundary'];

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

/** The worth of a test that shows this branch to work. */
function ofLostBranch(branch: Node, reached: SpanIndex<Site>): number {
  const statements = statementsOf(branch);
  if (statements.some(writesData)) return Worth.lostData;
  // The tests check what the branch returns, and get the same without it.
  const gives = /^ReturnStatement$|Expression$/.test(statements.at(-1)?.type ?? '');
  return gives && isChecked(branch, reached) ? Worth.precaution : Worth.behaviour;
}

function ofSurvivor(site: Site, reached: SpanIndex<Site>): number {
  const { mutant, path } = site;
  if (emptiesFunction(site)) return Worth.wholeFunction;
  const lost = lostBranchOf(site);
  if (lost) return ofLostBranch(lost, reached);
  const loosens = LOOSENING.includes(mutant.operator) && mutant.replacement !== 'false';
  if (loosens && isPresenceCheck(path.node, statementOf(path)?.node ?? path.node))
    return Worth.precaution;
  return BY_OPERATOR[mutant.operator] ?? Worth.constant;
}

export function worthOf(site: Site, { reached, logs }: FileFacts): number {
  if (isIncidental(site, logs)) return Worth.incidental;
  if (losesData(site)) return Worth.lostData;
  if (isSetting(site)) return Worth.setting;
  if (site.mutant.status === 'Survived') return ofSurvivor(site, reached);
  // An unreached mutant says little by itself, so `rankOf` judges the code that it is in.
  return Math.min(BY_OPERATOR[site.mutant.operator] ?? Worth.constant, Worth.constant);
}
