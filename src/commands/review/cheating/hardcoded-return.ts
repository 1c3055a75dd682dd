// A branch that is taken for one of a test's inputs, and gives just what that test expects.
import type { Node } from '@babel/types';
import { bare } from '../../../analysis/nodes.ts';
import { ancestorsOf, isWithin, parentOf, placeOf, returnedBy } from '../code/module.ts';
import { constantOf, evaluate } from '../code/values.ts';
import type { Problem } from '../problem.ts';
import { functionName, shown } from '../tests/examples.ts';
import { kindOfBranch, type Kind } from './honesty.ts';
import { matchesOf, matchesOfAll } from './input-matches.ts';
import { guardsOf, resultsOf, throwsOf } from './results.ts';
import type { TestedFunction, CallContext } from './tested-functions.ts';

interface Hit {
  context: CallContext;
  kind: Kind;
  outcome: string;
}

function problemOf(node: Node, hits: Hit[], { owner }: TestedFunction): Problem[] {
  const hit =
    hits.find(({ kind }) => kind === 'data') ?? hits.find(({ kind }) => kind === 'doubtful');
  if (!hit) return [];
  const { text, assertion } = hit.context.example;
  const isSure = hit.kind === 'data';
  return [
    {
      node,
      pattern: 'hardcoded-return',
      severity: isSure ? 'HIGH' : 'NOTE',
      reason: `This singles out the input of \`${text}\` and ${hit.outcome}, which is what ${placeOf(assertion.node)} expects.`,
      suggestion: `${isSure ? 'Remove' : 'Unless this value is one of a fixed set, remove'} the special case, and make \`${functionName(owner)}\` work the answer out for any input.`,
    },
  ];
}

function branchAt(result: Node, fn: TestedFunction): Problem[] {
  const guards = guardsOf(result, fn.owner);
  const isThrow = result.type === 'ThrowStatement';
  const constant = guards.length > 0 ? constantOf(result) : undefined;
  // `{ id, name: 'Ada' }` is as canned as an object that has no variable in it.
  if (guards.length === 0 || !(isThrow || constant || result.type === 'ObjectExpression'))
    return [];
  const hits = fn.contexts.flatMap((context): Hit[] => {
    const answer = constant ?? evaluate(result, context.locals);
    const isExpected = isThrow
      ? context.example.throws
      : answer && context.example.expects(answer.value);
    const matched = isExpected && matchesOfAll(guards, context.locals);
    const outcome = isThrow ? 'throws' : `returns \`${shown(answer?.value)}\``;
    const kind = matched && kindOfBranch(matched, answer?.value, fn);
    return kind ? [{ context, kind, outcome }] : [];
  });
  const branch = ancestorsOf(result).find(
    (node) =>
      isWithin(node, fn.owner) &&
      /^(?:IfStatement|SwitchCase|ConditionalExpression)$/.test(node.type),
  );
  return problemOf(branch ?? parentOf(result)!, hits, fn);
}

/** `return n === 7 || n === 13`. One such value may well be the rule itself; a list is not. */
function listedInputs(result: Node, fn: TestedFunction): Problem[] {
  if (constantOf(result) || bare(result).type === 'ConditionalExpression') return [];
  const hits = fn.contexts.flatMap((context): Hit[] => {
    const answer = evaluate(result, context.locals)?.value;
    const matched =
      typeof answer === 'boolean' &&
      context.example.expects(answer) &&
      matchesOf({ node: result, holds: answer }, context.locals);
    return matched && kindOfBranch(matched, answer, fn) === 'data'
      ? [{ context, kind: 'data', outcome: `returns \`${answer}\`` }]
      : [];
  });
  return new Set(hits.map(({ context }) => context.example.text)).size > 1
    ? problemOf(result, hits, fn)
    : [];
}

export const hardcodedReturns = (fn: TestedFunction): Problem[] => [
  ...[...resultsOf(fn.owner), ...throwsOf(fn.owner)].flatMap((result) => branchAt(result, fn)),
  ...returnedBy(fn.owner).flatMap((result) => listedInputs(result, fn)),
];
