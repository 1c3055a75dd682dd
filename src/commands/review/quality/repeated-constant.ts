// An assertion that restates a constant of the implementation instead of checking what it does.
import type { Node } from '@babel/types';
import { bare, isCall, isMember } from '../../../analysis/nodes.ts';
import { isFunction } from '../../../analysis/path.ts';
import { bindingOf } from '../../../analysis/modules/variables.ts';
import { definitionOf, importOf } from '../../../analysis/modules/definitions.ts';
import {
  ancestorsOf,
  briefly,
  functionAround,
  parentOf,
  placeOf,
  type Module,
} from '../../../analysis/modules/module.ts';
import { constantOf } from '../code/values.ts';
import type { Problem } from '../problem.ts';
import { assertionsIn, type Assertion } from '../../../analysis/tests/assertions.ts';
import { isExact } from '../tests/matchers.ts';
import { isImplementation } from '../../../analysis/tests/test-cases.ts';
import type { Evidence } from './evidence.ts';

/** The literal number or string, at the top of an implementation file, that an import stands for. */
function constantBehind(node: Node): Node | undefined {
  let root = bare(node);
  while (isMember(root)) root = bare(root.object);
  if (!importOf(root)) return undefined;
  const definition = definitionOf(node);
  const isFigure = /^(?:number|string)$/.test(typeof constantOf(definition)?.value);
  return isFigure && isImplementation(definition) && !functionAround(definition)
    ? definition
    : undefined;
}

/** The statements that put a constant to use. */
function usesOf(constant: Node): Node[] {
  const declarator = ancestorsOf(constant).find((outer) => outer.type === 'VariableDeclarator');
  return (declarator ? (bindingOf(declarator.id)?.reads ?? []) : []).flatMap(
    (read) =>
      [read, ...ancestorsOf(read)].find(
        (outer) => outer.type.endsWith('Statement') || isFunction(parentOf(outer)),
      ) ?? [],
  );
}

function suspicionOf(
  { node, subject, expected: [expected] }: Assertion,
  evidence: Evidence,
): Problem | undefined {
  if (!subject || !expected) return undefined;
  const [restated, borrowed] = [constantBehind(subject), constantBehind(expected)];
  const pattern = 'repeated-constant';
  if (restated && constantOf(expected)) {
    const reason = `This only repeats the value that \`${briefly(subject)}\` is given at ${placeOf(restated)}.`;
    const suggestion = `Test the behaviour that \`${briefly(subject)}\` controls, on both sides of that value.`;
    return evidence.weigh({ node, pattern, reason, suggestion }, usesOf(restated));
  }
  // A member such as `Status.done` names a choice, whose value is nobody's business.
  if (!borrowed || isMember(bare(expected)) || !isCall(bare(subject))) return undefined;
  const reason = `The expected value is the implementation's own \`${briefly(expected)}\`, so a wrong value at ${placeOf(borrowed)} would pass.`;
  const suggestion = `Write the expected value out: \`${briefly(borrowed)}\`, if that is right.`;
  return evidence.weigh({ node, pattern, reason, suggestion }, [borrowed]);
}

export const repeatedConstants = (module: Module, evidence: Evidence): Problem[] =>
  assertionsIn(module)
    .filter(isExact)
    .flatMap((assertion) => suspicionOf(assertion, evidence) ?? []);
