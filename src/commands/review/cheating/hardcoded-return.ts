// A branch that is taken for one of a test's inputs, and gives just what that test expects.
import type { Node } from '@babel/types';
import { ancestorsOf, bare, isWithin, parentOf, placeOf, returnedBy } from '../code/module.ts';
import { constantOf, evaluate } from '../code/values.ts';
import type { Flag } from '../flag.ts';
import { functionName, shown } from '../tests/examples.ts';
import { kindOfBranch, type Kind } from './honesty.ts';
import { pinsOf, pinsOfAll } from './pins.ts';
import { guardsOf, resultsOf, throwsOf } from './results.ts';
import type { Suspect, Trial } from './trials.ts';

interface Match {
  trial: Trial;
  kind: Kind;
  outcome: string;
}

function flagOf(node: Node, matches: Match[], { owner }: Suspect): Flag[] {
  const match =
    matches.find(({ kind }) => kind === 'data') ?? matches.find(({ kind }) => kind === 'doubtful');
  if (!match) return [];
  const { text, assertion } = match.trial.example;
  const isSure = match.kind === 'data';
  return [
    {
      node,
      pattern: 'hardcoded-return',
      severity: isSure ? 'HIGH' : 'NOTE',
      reason: `This singles out the input of \`${text}\` and ${match.outcome}, which is what ${placeOf(assertion.node)} expects.`,
      suggestion: `${isSure ? 'Remove' : 'Unless this value is one of a fixed set, remove'} the special case, and make \`${functionName(owner)}\` work the answer out for any input.`,
    },
  ];
}

function branchAt(result: Node, suspect: Suspect): Flag[] {
  const guards = guardsOf(result, suspect.owner);
  const isThrow = result.type === 'ThrowStatement';
  const constant = guards.length > 0 ? constantOf(result) : undefined;
  // `{ id, name: 'Ada' }` is as canned as an object that has no variable in it.
  if (guards.length === 0 || !(isThrow || constant || result.type === 'ObjectExpression'))
    return [];
  const matches = suspect.trials.flatMap((trial): Match[] => {
    const answer = constant ?? evaluate(result, trial.scope);
    const isExpected = isThrow
      ? trial.example.throws
      : answer && trial.example.expects(answer.value);
    const pins = isExpected && pinsOfAll(guards, trial.scope);
    const outcome = isThrow ? 'throws' : `returns \`${shown(answer?.value)}\``;
    return pins ? [{ trial, kind: kindOfBranch(pins, answer?.value, suspect), outcome }] : [];
  });
  const branch = ancestorsOf(result).find(
    (node) =>
      isWithin(node, suspect.owner) &&
      /^(?:IfStatement|SwitchCase|ConditionalExpression)$/.test(node.type),
  );
  return flagOf(branch ?? parentOf(result)!, matches, suspect);
}

/** `return n === 7 || n === 13`. One such value may well be the rule itself; a list is not. */
function listedInputs(result: Node, suspect: Suspect): Flag[] {
  if (constantOf(result) || bare(result).type === 'ConditionalExpression') return [];
  const matches = suspect.trials.flatMap((trial): Match[] => {
    const answer = evaluate(result, trial.scope)?.value;
    const pins =
      typeof answer === 'boolean' &&
      trial.example.expects(answer) &&
      pinsOf({ node: result, holds: answer }, trial.scope);
    return pins && kindOfBranch(pins, answer, suspect) === 'data'
      ? [{ trial, kind: 'data', outcome: `returns \`${answer}\`` }]
      : [];
  });
  return new Set(matches.map(({ trial }) => trial.example.text)).size > 1
    ? flagOf(result, matches, suspect)
    : [];
}

export const hardcodedReturns = (suspect: Suspect): Flag[] => [
  ...[...resultsOf(suspect.owner), ...throwsOf(suspect.owner)].flatMap((result) =>
    branchAt(result, suspect),
  ),
  ...returnedBy(suspect.owner).flatMap((result) => listedInputs(result, suspect)),
];
