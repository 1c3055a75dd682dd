// Forcing a condition changes nothing if other checks of the same unchanging variable decide it.
import type { Identifier, Node } from '@babel/types';
import { bindingsIn } from '../../../analysis/bindings.ts';
import { isComparison, isCondition, isNegation, withoutTypes } from '../../../analysis/nodes.ts';
import { isFunction, nodesIn, type Path } from '../../../analysis/path.ts';
import { cached } from '../../../model/memoized.ts';
import { guardsBefore } from '../../../analysis/guards.ts';
import type { ProofContext, Proof } from './proof.ts';

/** A value of each kind that `typeof`, truthiness and a comparison with `null` can tell apart. */
const KINDS: unknown[] = [
  undefined,
  null,
  true,
  false,
  0,
  1,
  0n,
  1n,
  '',
  'a',
  Symbol(),
  {},
  Symbol,
];

/** A test of one variable that runs no code and throws nothing. */
interface VariableCheck {
  variable: Identifier;
  holdsFor(value: unknown): boolean;
}

function variableIn(expression: Node): Identifier | undefined {
  const node = withoutTypes(expression);
  return node.type === 'Identifier' ? node : undefined;
}

const variablesIn = cached((root: Node) => ({
  bindings: bindingsIn(root).bindings,
  // A `var` is undefined until its line runs.
  lexical: new Set<Node>(
    nodesIn(root).flatMap((node) =>
      node.type === 'VariableDeclaration' && node.kind !== 'var' ? node.declarations : [],
    ),
  ),
}));

/** Whether all the names mean one parameter, `const` or `let` that is never assigned to. */
function areOneConstant(names: Identifier[], path: Path): boolean {
  let outermost: Node | undefined;
  for (let outer: Path | undefined = path; outer; outer = outer.parent)
    if (isFunction(outer.node)) outermost = outer.node;
  if (!outermost) return false;
  const { bindings, lexical } = variablesIn(outermost);
  const [binding, ...others] = names.map((name) => bindings.get(name));
  if (binding?.writes.length !== 0 || others.some((other) => other !== binding)) return false;
  if (binding.isParameter) return isFunction(binding.holder);
  return lexical.has(binding.holder);
}

function equalityOf(
  subject: Node,
  other: Node,
  isStrict: boolean,
  code: ProofContext,
): VariableCheck | undefined {
  const isTypeOf = subject.type === 'UnaryExpression' && subject.operator === 'typeof';
  const variable = variableIn(isTypeOf ? subject.argument : subject);
  if (!variable) return undefined;
  if (isTypeOf) {
    const name = other.type === 'StringLiteral' && other.value;
    return name ? { variable, holdsFor: (value) => String(typeof value) === name } : undefined;
  }
  if (other.type !== 'NullLiteral' && !code.isUndefined(other)) return undefined;
  const named = other.type === 'NullLiteral' ? null : undefined;
  const equal: unknown[] = isStrict ? [named] : [null, undefined];
  return { variable, holdsFor: (value) => equal.includes(value) };
}

const negated = (check: VariableCheck | undefined): VariableCheck | undefined =>
  check && { ...check, holdsFor: (value) => !check.holdsFor(value) };

function checkOf(test: Node, code: ProofContext): VariableCheck | undefined {
  const node = withoutTypes(test);
  if (isNegation(node)) return negated(checkOf(node.argument, code));
  if (!isComparison(node)) {
    const variable = variableIn(node);
    return variable && { variable, holdsFor: Boolean };
  }
  const { left, right, operator } = node;
  if (!['==', '!=', '===', '!=='].includes(operator)) return undefined;
  const isStrict = operator.length === 3;
  const equality =
    equalityOf(left, right, isStrict, code) ?? equalityOf(right, left, isStrict, code);
  return operator.startsWith('!') ? negated(equality) : equality;
}

export const decided: Proof = ({ path, edit, operators }, code) => {
  if (operators[0].name !== 'force-condition') return undefined;
  const check = (isCondition(path) || isComparison(path.node)) && checkOf(path.node, code);
  if (!check) return undefined;
  const forced = edit.text.includes('true');
  const guards = [...guardsBefore(path)];
  // In `a && b` with `a` forced true, only the values that pass `b` can change the result.
  const owner = path.parent?.node;
  if (owner?.type === 'LogicalExpression' && path.key === 'left' && isComparison(owner.right)) {
    if (owner.operator === (forced ? '&&' : '||'))
      guards.push({ test: owner.right, value: forced });
  }
  let possible = KINDS;
  const names = [check.variable];
  for (const { test, value } of guards) {
    const other = checkOf(test, code);
    if (other?.variable.name !== check.variable.name) continue;
    names.push(other.variable);
    possible = possible.filter((kind) => other.holdsFor(kind) === value);
  }
  const isDecided =
    possible.every((kind) => check.holdsFor(kind) === forced) &&
    names.length > 1 &&
    code.areNamesPlain() &&
    areOneConstant(names, path);
  return isDecided ? `another check of \`${check.variable.name}\` decides this one` : undefined;
};
