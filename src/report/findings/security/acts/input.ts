// Where data may go: guards on paths and hosts, and what is done to text that becomes markup.
import type { Node } from '@babel/types';
import {
  dottedName,
  isCall,
  isWritten,
  propertyName,
  writtenName,
} from '../../../../analysis/nodes.ts';
import type { Security } from '../../../../model/finding.ts';
import { textIn, wordsIn } from '../flow.ts';
import { anyOf } from '../words.ts';
import { bothWays, sidesOf, type Act } from './act.ts';

const RESOLVES = /\b(?:resolve|normalize|realpath(?: sync)?|join)$/;
const PRIVATE_ADDRESS = /169\\?\.254|192\\?\.168|^\^?(?:10|127)\\?\.$|^\^?f[cde][08]0/;
const DANGEROUS_TEXT =
  /<\\?\/?\(?script|javascript\b.*:|\[[^\]]*&[^\]]*<|\[[^\]]*<[^\]]*&|^<\[\^>\]/;
const REQUEST_DATA = /\b(?:req|request|ctx)\.(?:query|params|body)$/;
const LISTED = anyOf(
  'allow(?:ed|list)?|whitelist|trusted|safe|den(?:y|ied|ylist)|block(?:ed|list)|blacklist',
);
const PLACE = anyOf(
  'host(?:name)?s?|origins?|domains?|protocols?|schemes?|ips?|address(?:es)?|redirect|mime|ext(?:ensions?)?',
);

const validation = (evidence: string): Security => ({ kind: 'input validation', evidence });
const patternOf = (node: Node): string =>
  node.type === 'RegExpLiteral' ? node.pattern : (textIn(node) ?? '');
const methodOf = (node: Node): string => (isCall(node) && propertyName(node.callee)) || '';

export const guardsPath: Act = (path, { flow, code }) => {
  const { node } = path;
  const method = methodOf(node);
  const evidence = (): Security => validation(`it keeps a path inside a folder, in ${code(node)}`);
  if (isCall(node) && method.startsWith('replace') && node.arguments[0])
    return /\\\.\\\.|^\.\.[/\\]?$/.test(patternOf(node.arguments[0])) &&
      !/\\\.\\\.\\\./.test(patternOf(node.arguments[0]))
      ? evidence()
      : undefined;
  const sides = sidesOf(node);
  const outcome = sides && flow.outcomeOf(path);
  if (!outcome || outcome === 'branches') return undefined;
  const comesFrom = (side: Node, callee: RegExp): boolean =>
    flow.sourcesOf(side).some((it) => isCall(it) && callee.test(wordsIn(it.callee)));
  const isGuard = bothWays(sides).some(([subject, other]) => {
    const text = patternOf(other);
    if (text === '\0') return method !== '';
    const climbs = /^\.\.(?:[/\\?]|$)/.test(text) || /(?<!\\\.)\\\.\\\.(?!\\\.)/.test(text);
    // A resolver asks whether a path starts with "../"; a guard looks everywhere, or after resolving.
    if (climbs)
      return (
        /^(?:includes|indexOf|test)$/.test(method) ||
        comesFrom(subject, /\b(?:relative|normalize)$/)
      );
    const isPrefix = subject === sides[0] && /^(?:startsWith|indexOf)$/.test(method);
    return isPrefix && !other.type.endsWith('gLiteral') && comesFrom(subject, RESOLVES);
  });
  return isGuard ? evidence() : undefined;
};

export const guardsAddress: Act = (path, { flow, code }) => {
  const sides = sidesOf(path.node);
  if (!sides || !flow.outcomeOf(path)) return undefined;
  const isGuard = bothWays(sides).some(([one, other]) => {
    if (PRIVATE_ADDRESS.test(patternOf(other))) return true;
    if (textIn(other) === '//') return /\b(?:redirect|next|return|target)\b/.test(wordsIn(one));
    return LISTED.test(wordsIn(one)) && PLACE.test(`${wordsIn(one)} ${flow.wordsOf(other)}`);
  });
  return isGuard ? validation(`it limits what is let through, in ${code(path.node)}`) : undefined;
};

export const handlesMarkup: Act = (path, { code }) => {
  const { node, parent } = path;
  const isSink =
    (/^(?:inner|outer)HTML$/.test(propertyName(node) ?? '') &&
      isWritten(path) &&
      parent?.node.type === 'AssignmentExpression' &&
      parent.node.right.type !== 'StringLiteral') ||
    (node.type === 'ObjectProperty' && writtenName(node) === '__html');
  if (isSink) return validation(`it writes raw HTML to ${code(node)}`);
  return isCall(node) &&
    methodOf(node).startsWith('replace') &&
    node.arguments[0] &&
    DANGEROUS_TEXT.test(patternOf(node.arguments[0]))
    ? validation(`it neutralizes ${code(node.arguments[0])}`)
    : undefined;
};

export const screensRequest: Act = (path, { flow, code }) => {
  const sides = methodOf(path.node) === 'test' && sidesOf(path.node);
  return sides && flow.sourcesOf(sides[1]).some((it) => REQUEST_DATA.test(dottedName(it) ?? ''))
    ? validation(`it holds a request's data to a pattern, in ${code(path.node)}`)
    : undefined;
};
