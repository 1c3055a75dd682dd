import type { Node } from '@babel/types';
import { isMember } from '../../../analysis/nodes.ts';
import { isFunction, nodesIn } from '../../../analysis/path.ts';
import { cached } from '../../../model/memoized.ts';
import { bindingOf } from '../../../analysis/modules/variables.ts';
import { definitionOf } from '../../../analysis/modules/definitions.ts';
import { keyOf } from '../../../analysis/modules/module.ts';
import { isImplementation, type TestCase } from '../../../analysis/tests/test-cases.ts';

/** The nodes of a test, and of the helpers outside the implementation that it calls or passes on. */
export const codeRunBy = cached(({ call, body }: TestCase): Node[] => {
  const parts = new Set<Node>(body ? [body] : call.arguments.slice(1));
  for (const part of parts) {
    for (const node of nodesIn(part)) {
      const isUse = bindingOf(node)
        ? keyOf(node) !== 'id'
        : isMember(node) && keyOf(node) === 'callee';
      const helper = isUse ? definitionOf(node) : undefined;
      if (isFunction(helper) && !isImplementation(helper)) parts.add(helper);
    }
  }
  return [...new Set([...parts].flatMap(nodesIn))];
});
