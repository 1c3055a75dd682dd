// An assertion on an error that never came, in a test that passes all the same.
import type { Node } from '@babel/types';
import { nodesIn } from '../../../analysis/path.ts';
import { bindingOf } from '../../../analysis/modules/variables.ts';
import { ancestorsOf, type Module } from '../../../analysis/modules/module.ts';
import type { Problem } from '../problem.ts';
import { assertionsIn, isNegated } from '../../../analysis/tests/assertions.ts';
import { testAround } from '../../../analysis/tests/test-cases.ts';

/** `reached` has the assertions that ran. */
export function unreachedAssertions(module: Module, reached: Set<Node>): Problem[] {
  const all = assertionsIn(module);
  const clauses = new Set(
    all.flatMap((assertion) => {
      const { node, subject, matcher = '' } = assertion;
      const clause = ancestorsOf(node).find(({ type }) => type === 'CatchClause');
      // `expect(error).toBeUndefined()` is there so as not to be reached.
      const deniesError = isNegated(assertion) || /^toBe(?:Undefined|Null|Falsy)$/.test(matcher);
      const isOnError =
        subject && nodesIn(subject).some((inner) => clause && bindingOf(inner)?.holder === clause);
      return clause && isOnError && !deniesError ? [clause] : [];
    }),
  );
  return [...clauses].flatMap((clause): Problem[] => {
    const ran = all.filter(({ node }) => reached.has(node));
    const hasRun = ran.some(({ node }) => testAround(node) === testAround(clause));
    if (!hasRun || ran.some(({ node }) => nodesIn(clause).includes(node))) return [];
    return [
      {
        node: clause,
        pattern: 'unreached-assertion',
        severity: 'HIGH',
        reason:
          'Nothing was thrown, so the assertions in this `catch` did not run, and the test passed.',
        suggestion: 'Use `expect(() => …).toThrow(…)`, which fails when nothing is thrown.',
      },
    ];
  });
}
