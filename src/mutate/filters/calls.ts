// `--ignore-calls`: the calls that the user does not mean to test.
import type { Node } from '@babel/types';
import { bare, calleeOf, isMember, propertyName, withoutTypes } from '../../analysis/nodes.ts';
import { removesCode, type Candidate } from '../candidates.ts';
import type { Filter } from './filter.ts';

const CALL_OPERATORS = ['remove-call', 'drop-await', 'optional-chaining'];
/** The keys that lead from a part of a call up to its statement. */
const CALL_PARTS = ['callee', 'object', 'argument', 'expression'];

/** `this.log.child.info` for `this.#log.child(a).info`. A part without a name is `?`. */
function chainOf(callee: Node): string {
  const parts: string[] = [];
  for (let node = withoutTypes(callee); ;) {
    const inner = isMember(node) ? node.object : calleeOf(node);
    if (!inner) {
      const root = node.type === 'ThisExpression' ? 'this' : '?';
      return [node.type === 'Identifier' ? node.name : root, ...parts].join('.');
    }
    if (isMember(node)) {
      const { property } = node;
      parts.unshift(
        property.type === 'PrivateName' ? property.id.name : (propertyName(node) ?? '?'),
      );
    }
    node = withoutTypes(inner);
  }
}

function matcherOf(pattern: string): RegExp {
  const plain = pattern.replace(/\(\)|[#?]/g, '');
  return new RegExp(`(?:^|\\.)${plain.replace(/[$.]/g, '\\$&').replace(/\*+/g, '.*')}$`);
}

export function ignoredCalls(patterns: string[]): Filter {
  const matchers = patterns.map((pattern) => ({ pattern, matcher: matcherOf(pattern) }));
  const patternOf = (node: Node): string | undefined => {
    const callee = calleeOf(node);
    const chain = callee && chainOf(callee);
    return chain && matchers.find(({ matcher }) => matcher.test(chain))?.pattern;
  };
  /** For a statement or block that does nothing but make such calls. */
  function patternOfAll(node: Node): string | undefined {
    if (node.type === 'ExpressionStatement') {
      const action = node.expression;
      const isVoid = action.type === 'UnaryExpression' && action.operator === 'void';
      return patternOf(bare(isVoid ? action.argument : action));
    }
    const found = node.type === 'BlockStatement' ? node.body.map(patternOfAll) : [];
    return found.includes(undefined) ? undefined : found[0];
  }
  /** Where the result is used, only the arguments are ignored. */
  function patternOfCallItself(candidate: Candidate): string | undefined {
    let whole = candidate.path;
    if (removesCode(candidate)) return patternOfAll(whole.node);
    if (!CALL_OPERATORS.includes(candidate.operators[0].name)) return undefined;
    while (whole.parent && CALL_PARTS.includes(whole.key)) whole = whole.parent;
    return patternOfAll(whole.node);
  }

  return ({ paths }) => {
    const inArguments = new Map<Node | undefined, string>();
    for (const { node, key, parent } of paths) {
      const own = (key === 'arguments' || key === 'quasi') && parent && patternOf(parent.node);
      const pattern = inArguments.get(parent?.node) ?? own;
      if (pattern) inArguments.set(node, pattern);
    }
    return {
      reasonToIgnore(candidate) {
        const pattern = inArguments.get(candidate.path.node) ?? patternOfCallItself(candidate);
        return pattern && `It only changes a call that ignoreCalls lists as "${pattern}"`;
      },
    };
  };
}
