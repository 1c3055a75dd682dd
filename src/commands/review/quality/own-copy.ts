// A test of a function that the test file has written or mocked itself, and not of the real one.
import type { Node } from '@babel/types';
import { calleeName, isCall, isMember } from '../../../analysis/nodes.ts';
import { isFunction, nodesIn } from '../../../analysis/path.ts';
import { bindingOf } from '../../../analysis/modules/variables.ts';
import { definitionOf, importOf } from '../../../analysis/modules/definitions.ts';
import { moduleOf, pathOf, type Module } from '../../../analysis/modules/module.ts';
import { declaredName } from '../../../mutate/surroundings.ts';
import { NO_LOCALS } from '../code/values.ts';
import type { Problem } from '../problem.ts';
import type { Subject } from '../subject.ts';
import { assertionsIn } from '../../../analysis/tests/assertions.ts';
import { exampleOf, functionName } from '../tests/examples.ts';
import { codeRunBy } from '../code/constants.ts';
import { isImplementation, testAround } from '../../../analysis/tests/test-cases.ts';

/** The name comes from a module that is not the runner's or Node's, so it may be the real code. */
function mayBeProduct(node: Node): boolean {
  const specifier = importOf(node)?.specifier;
  if (specifier !== undefined) return !/^(?:node:|vitest$|@jest\/|chai$|assert)/.test(specifier);
  const holder = bindingOf(node)?.holder;
  return (holder !== undefined && isImplementation(holder)) || node.type === 'Import';
}

/** The specifiers that a factory stands in for, without asking for the real module. */
const replacedIn = ({ nodes }: Module): string[] =>
  nodes.flatMap((node) => {
    if (!isCall(node) || !/^(?:vi|jest)\.mock$/.test(calleeName(node))) return [];
    const [specifier, factory] = node.arguments;
    const keepsReal =
      !isFunction(factory) ||
      factory.params.length > 0 ||
      nodesIn(factory).some((inner) => /Actual$|^require$/.test(calleeName(inner)));
    return specifier?.type === 'StringLiteral' && !keepsReal ? [specifier.value] : [];
  });

export function ownCopies(module: Module, { sources }: Pick<Subject, 'sources'>): Problem[] {
  const replaced = replacedIn(module);
  const problems = new Map<Node, Problem>();
  for (const assertion of assertionsIn(module)) {
    const [test, example] = [testAround(assertion.node), exampleOf(assertion, NO_LOCALS)];
    if (!test || !example || /^toHave(?:Been|Returned)/.test(assertion.matcher ?? '')) continue;
    const { callee } = example.call;
    const isMocked = (node: Node): boolean => replaced.includes(importOf(node)?.specifier ?? '');
    if (codeRunBy(test).some((node) => mayBeProduct(node) && !isMocked(node))) continue;
    const own = definitionOf(callee);
    const wasMocked = isMocked(isMember(callee) ? callee.object : callee);
    if (!isFunction(own) || (isImplementation(own) && !wasMocked)) continue;
    // A function without a name, such as one that is called at once, is a copy of nothing.
    if (!declaredName(pathOf(own)) && !wasMocked) continue;
    const name = functionName(own);
    const real = wasMocked
      ? moduleOf(own)
      : sources.find(({ nodes }) =>
          nodes.some(
            (node) => isFunction(node) && isImplementation(node) && functionName(node) === name,
          ),
        );
    // Under another name it is a copy only if the file has nothing else to test.
    if (!real && (moduleOf(own) !== module || module.nodes.some(mayBeProduct))) continue;
    problems.set(own, {
      node: wasMocked ? assertion.node : own,
      pattern: 'own-copy',
      severity: 'HIGH',
      reason: `The tests check their own ${wasMocked ? 'mock of ' : ''}\`${name}\`, ${real ? `not the one in ${real.file}` : 'and import no code to test'}.`,
      suggestion: `Remove the ${wasMocked ? 'mock' : 'copy'}, and import the real function.`,
    });
  }
  return [...problems.values()];
}
