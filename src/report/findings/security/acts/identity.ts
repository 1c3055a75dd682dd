// Whose identity is compared, and whose rows a query is held to.
import type { Node } from '@babel/types';
import { calleeName, isCall, isMember, isNamed, isWritten } from '../../../../analysis/nodes.ts';
import { findInFunction } from '../../../../analysis/path.ts';
import type { Security } from '../../../../model/finding.ts';
import { textIn, wordsIn } from '../flow.ts';
import { anyOf, wordsOf } from '../words.ts';
import { bothWays, sidesOf, type Act } from './act.ts';

/** The one on whose behalf the code runs. */
const CALLER = anyOf(
  '(?:current|active|acting|requesting|logged in|authenticated) (?:user|account|member)',
  '(?:req|request|ctx|context|locals|state|socket|client|params|meta) user',
  'actor|viewer|caller|request[eo]r|principal|claims|me|auth|session (?:user|account|uid)',
);
const PERSON = anyOf('user(?:name|id)?|uid|member|account|customer|employee|profile');
const OWNER = anyOf(
  'owners?|author|creator|(?:owned|created|uploaded|posted) by|shared with',
  'members|member ids|collaborators|participants|(?:user|customer|account) ids?|uid|user$',
);
const TENANT = anyOf('tenants?|(?:org|organi[sz]ation|workspace|company|team|account)(?: id)?$');
const PRIVILEGE = anyOf(
  'admins?|administrators?|super ?(?:user|admin)|owner|moderator|staff|manager|maintainer|guest',
);
const RIGHTS = anyOf('roles?|scopes?|groups|rights|grants|access level');
const QUERY = /(?:^|\.)(?:find|get|count|list|query|select|where|update|delete|destroy|remove)\w*$/;

const accessControl = (evidence: string): Security => ({ kind: 'access control', evidence });
const isLiteral = (node: Node): boolean =>
  node.type.endsWith('Literal') || node.type === 'UnaryExpression' || isNamed(node, 'undefined');

export const comparesOwner: Act = (path, { flow, code }) => {
  const sides = sidesOf(path.node);
  const outcome = sides && !sides.some(isLiteral) && flow.outcomeOf(path);
  if (!outcome) return undefined;
  const isFinal = outcome === 'refuses' || outcome === 'returns';
  const isCheck = bothWays([flow.wordsOf(sides[0]), flow.wordsOf(sides[1])]).some(
    ([one, other]) => {
      const isCaller = CALLER.test(one);
      if (TENANT.test(one) && TENANT.test(other))
        return outcome === 'refuses' || isCaller || PERSON.test(one) || one.includes('tenant');
      if (isCaller && outcome === 'refuses' && /(?:^| )(?:id|name|email)$/.test(other)) return true;
      // A bare `userId` on both sides is a lookup; a check reads the owner from the thing itself.
      if (!OWNER.test(other) || !other.includes(' ')) return false;
      return isCaller || (PERSON.test(one) && (isFinal || other.includes('owner')));
    },
  );
  return isCheck ? accessControl(`it checks whose data it is, in ${code(path.node)}`) : undefined;
};

/** A chat message and an HTML element have a `role` too, but are no person and never an admin. */
export const comparesRole: Act = (path, { flow, code }) => {
  const sides = sidesOf(path.node);
  const isCheck =
    sides &&
    bothWays(sides).some(([subject, value]) => {
      const words = flow.wordsOf(subject);
      const holder = words.split(' ').at(-2) ?? '';
      const isPerson = CALLER.test(words) || PERSON.test(holder);
      const named = flow.sourcesOf(value).map((it) => textIn(it) ?? '');
      const isConstant = /[A-Z]/.test(code(value)) && !isCall(value);
      const isPrivileged = PRIVILEGE.test(
        [...named.map(wordsOf), isConstant ? wordsIn(value) : ''].join(' '),
      );
      if (RIGHTS.test(wordsIn(subject))) return isPrivileged || (isPerson && isMember(subject));
      return isPerson && isPrivileged && isLiteral(value);
    });
  return isCheck && flow.outcomeOf(path)
    ? accessControl(`it checks a user's role, in ${code(path.node)}`)
    : undefined;
};

/** `if (!req.user) return`. */
export const requiresCaller: Act = (path, { flow, code }) => {
  const { node } = path;
  if (node.type !== 'UnaryExpression' || node.operator !== '!' || isCall(node.argument))
    return undefined;
  const words = flow.wordsOf(node.argument);
  const isCaller = CALLER.test(words) && /(?:^| )(?:user(?: id)?|auth|principal)$/.test(words);
  return isCaller && flow.outcomeOf(path) === 'refuses'
    ? { kind: 'authentication', evidence: `it stops when ${code(node)}` }
    : undefined;
};

/** `where: { tenantId }`, `{ ownerId: req.user.id }` in a query, or `filter[tenantKey] = …`. */
export const scopesData: Act = (path, { flow, code }) => {
  const { node } = path;
  const evidence = (): Security => accessControl(`it limits data to its owner with ${code(node)}`);
  if (isMember(node) && isWritten(path))
    return node.object.type !== 'ThisExpression' && /\btenant\b/.test(wordsIn(node.property))
      ? evidence()
      : undefined;
  if (node.type !== 'ObjectProperty' || path.parent?.node.type !== 'ObjectExpression')
    return undefined;
  const key = wordsIn(node.key);
  const isCallers = CALLER.test(flow.wordsOf(node.value));
  if (
    !/\btenant\b/.test(key) &&
    !(isCallers && key.endsWith('id') && (OWNER.test(key) || TENANT.test(key)))
  )
    return undefined;
  const query = findInFunction(
    path,
    ({ node: outer }) =>
      QUERY.test(calleeName(outer)) ||
      (outer.type === 'ObjectProperty' && /^(?:where|filter|match)$/.test(wordsIn(outer.key))),
  );
  return query && evidence();
};
