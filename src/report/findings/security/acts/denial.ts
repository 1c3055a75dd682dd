// What the code denies: a request that it turns away, or an account that it locks.
import type { Node } from '@babel/types';
import { dottedName, isCall, isComparison, isMember } from '../../../../analysis/nodes.ts';
import { enclosingFunction, isFunction, nodesIn, type Path } from '../../../../analysis/path.ts';
import { statementOf } from '../../structure.ts';
import { textIn, wordsIn } from '../flow.ts';
import { anyOf, wordsOf } from '../words.ts';
import type { Act } from './act.ts';

const STATUSES = new Set([401, 403, 423, 429]);
const NOT_KNOWN = anyOf(
  'unauthori[sz]ed|unauthenticated|not (?:authenticated|(?:logged|signed) in)',
);
const DENIED = anyOf(
  'forbidden|(?:access|permission|operation) denied|no (?:access|permission)|not (?:authori[sz]ed|permitted|yours?)',
  'insufficient (?:permissions?|privileges?|rights|scope)|too many (?:requests|(?:\\w+ ){0,2}attempts)',
  '(?:account|user) (?:is |has been )?(?:\\w+ )?(?:locked|banned|suspended|blocked)',
);
const FAILURES = anyOf('attempts?|failures?|fail(?:ed|s)?|tries|strikes');
const LOCK = anyOf(
  'lock(?:ed)? ?out|locked|lock (?:until|time|duration|expires)|block(?:ed)?|ban(?:ned)?',
);
const LOCKED_UNTIL = anyOf(
  'lock(?:ed)? ?out|(?:lock(?:ed)?|blocked|banned|suspended) (?:until|till)',
);
const EXPIRY = anyOf('exp|expir(?:es|y|ation|e at)|valid until');
const PROOF_OF_IDENTITY = anyOf('tokens?|sessions?|otp|claims');

/** Whether a value is sent or thrown, and not compared with what somebody else has sent. */
export function isGivenOut(path: Path): boolean {
  const { key, parent } = path;
  const owner = parent!.node;
  if (owner.type === 'AssignmentExpression') return /status|code/.test(wordsIn(owner.left));
  if (owner.type === 'ObjectProperty')
    return key === 'value' && /^(?:status(?: code)?|code|error)$/.test(wordsIn(owner.key));
  if (key !== 'arguments' || !('callee' in owner)) return false;
  const callee = wordsIn(owner.callee);
  return (
    /\b(?:status|throw|error|exception|head|code|fail|reject|abort|send|json|assert)\b/.test(
      callee,
    ) && !/\b(?:console|log|logger) error$/.test(callee)
  );
}

/** A function that is given only an error and returns another words a failure that has happened. */
function rewordsError(path: Path): boolean {
  const owner = enclosingFunction(path)?.node;
  return (
    isFunction(owner) &&
    owner.params.length === 1 &&
    /\b(?:e|err|error|cause)$/.test(wordsIn(owner.params[0]!)) &&
    statementOf(path)?.node.type === 'ReturnStatement'
  );
}

function denialIn(path: Path): string | undefined {
  const { node, key, parent } = path;
  if (node.type === 'NumericLiteral')
    return STATUSES.has(node.value) && isGivenOut(path)
      ? node.value === 401
        ? 'unauthorized'
        : 'forbidden'
      : undefined;
  const text = textIn(node);
  if (text)
    return isGivenOut(path) && !rewordsError(path) ? wordsOf(text.slice(0, 200)) : undefined;
  if (node.type !== 'Identifier' && !isMember(node)) return undefined;
  const isMade = key === 'callee' && !/\bis\b/.test(wordsIn(node));
  const isRaised = parent?.node.type === 'ThrowStatement' || (isMember(node) && isGivenOut(path));
  return isMade || isRaised ? wordsOf(dottedName(node) ?? '') : undefined;
}

const isStatus = (node: Node): boolean =>
  node.type === 'NumericLiteral'
    ? STATUSES.has(node.value)
    : [NOT_KNOWN, DENIED].some((words) => words.test(wordsOf(textIn(node)?.slice(0, 200) ?? '')));

export const denies: Act = (path, { code }) => {
  const words = enclosingFunction(path) && denialIn(path);
  if (!words || !(NOT_KNOWN.test(words) || DENIED.test(words))) return undefined;
  // Turning a status into an error, as a client does, decides nothing.
  const around = statementOf(statementOf(path)?.parent)?.node;
  const test =
    around?.type === 'IfStatement' || around?.type === 'SwitchCase' ? around.test : undefined;
  if (test && nodesIn(test).some(isStatus)) return undefined;
  const kind = NOT_KNOWN.test(words) ? 'authentication' : 'access control';
  return { kind, evidence: `it denies access with ${code(path.node)}` };
};

const mentions = (root: Node, words: RegExp): boolean =>
  nodesIn(root).some((it) => it.type === 'Identifier' && words.test(wordsOf(it.name)));

/** A retry counts failures and a mutex locks, but only a lockout does both. */
export const locksOut: Act = ({ node }, { unit, code }) => {
  const changes = node.type === 'UpdateExpression' || node.type === 'AssignmentExpression';
  if (!changes && !isComparison(node)) return undefined;
  const subject = node.type === 'AssignmentExpression' ? node.left : node;
  if (isCall(subject)) return undefined;
  const words = wordsIn(subject);
  const isLockout =
    LOCKED_UNTIL.test(words) ||
    (FAILURES.test(words) &&
      (/\b(?:logins?|sign ?in|password|pin|otp)\b/.test(words) || mentions(unit, LOCK)));
  return isLockout
    ? { kind: 'authentication', evidence: `it locks out after failures, in ${code(subject)}` }
    : undefined;
};

export const expires: Act = ({ node }, { flow, unit, code }) =>
  isComparison(node) &&
  /^[<>]/.test(node.operator) &&
  EXPIRY.test(`${flow.wordsOf(node.left)} ${flow.wordsOf(node.right)}`) &&
  mentions(unit, PROOF_OF_IDENTITY)
    ? { kind: 'authentication', evidence: `it ends a token's or session's life, in ${code(node)}` }
    : undefined;
