// Decides whether a mutant changes security code, from the mutated code alone.
import type { Node } from '@babel/types';
import { isCall, isCondition, isMember, isTypeWrapper } from '../../../analysis/nodes.ts';
import { closest, contains, isFunction, type Path } from '../../../analysis/path.ts';
import { textOf } from '../../../analysis/text.ts';
import type { Security } from '../../../model/finding.ts';
import { declaredName } from '../../../mutate/surroundings.ts';
import { statementsOf } from '../branches.ts';
import { quote } from '../quote.ts';
import type { Site } from '../sites.ts';
import { linesIn, SHORT_LINES, statementOf } from '../structure.ts';
import { asDenial, evidenceAt, REFUSES, type Evidence } from './evidence.ts';
import { kindOfFunction } from './words.ts';

/** The expressions whose value or effect a node passes on. Arguments and blocks are left out. */
function coreOf(node: Node): Node[] {
  if (node.type === 'ExpressionStatement' || isTypeWrapper(node)) return coreOf(node.expression);
  if (node.type === 'LogicalExpression') return [node.left, node.right].flatMap(coreOf);
  if (node.type === 'AssignmentExpression') return [node, ...coreOf(node.right)];
  if ('argument' in node && node.argument) return [node, ...coreOf(node.argument)];
  const receiver = isCall(node) && isMember(node.callee) && node.callee.object;
  return receiver && isCall(receiver) ? [node, ...coreOf(receiver)] : [node];
}

/** The mutated node, and the expressions of its statement that take its value. */
function changedBy(path: Path): Node[] {
  const nodes = coreOf(path.node);
  for (let outer = path.parent; outer?.parent; outer = outer.parent) {
    if (isFunction(outer.node) || outer.node.type.endsWith('Statement')) break;
    nodes.push(outer.node);
  }
  return nodes;
}

/** A condition and the refusal that it guards are one check. */
function checkAround(path: Path): Evidence[] {
  const parent = path.parent?.node;
  if (parent?.type === 'IfStatement' && !isCondition(path))
    return coreOf(parent.test).flatMap(evidenceAt);
  const owner = statementOf(path)?.node;
  if (owner?.type !== 'IfStatement' || !closest(path, isCondition)) return [];
  // Turning a status into an error, as a client does, decides nothing.
  if (contains(owner.test, (node) => asDenial(node) !== undefined)) return [];
  const statements = statementsOf(owner.consequent);
  const leaves = statements.some(({ type }) => /^(?:Throw|Return)Statement$/.test(type));
  return (statements.length === 1 || leaves ? statements : [])
    .flatMap(coreOf)
    .flatMap(evidenceAt)
    .filter(({ verb }) => verb === REFUSES);
}

/** In a function that is a check by its name: its decisions, and the values of a short one. */
function purposeAround(path: Path): Security | undefined {
  const owner = closest(path, (it) => isFunction(it.node) && declaredName(it) !== undefined);
  const name = owner && declaredName(owner)?.split('.').at(-1);
  const kind = name && kindOfFunction(name);
  if (!kind) return undefined;
  const statement = statementOf(path)?.node;
  const isCallOnly = statement?.type === 'ExpressionStatement' && isCall(statement.expression);
  const decides = statement?.type === 'IfStatement' || statement?.type === 'ThrowStatement';
  return decides || (linesIn(owner.node) <= SHORT_LINES && !isCallOnly)
    ? { kind, evidence: `it is part of ${quote(name)}` }
    : undefined;
}

export function securityOf({ path }: Site, source: string): Security | undefined {
  const [found] = [...changedBy(path).flatMap(evidenceAt), ...checkAround(path)];
  return found
    ? { kind: found.kind, evidence: `it ${found.verb} ${quote(textOf(source, found.node))}` }
    : purposeAround(path);
}
