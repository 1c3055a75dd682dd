// An assertion that also passes with a wrong expected value.
import { dottedName, isCall } from '../../../analysis/nodes.ts';
import { placeOf, type Module } from '../../../analysis/modules/module.ts';
import { told, type TracedFile } from '../lab/traced.ts';
import type { Problem } from '../problem.ts';

const CHANGES_MATCHERS = /\b(?:addEqualityTesters?|expect\.extend)$/;

/** `modules` are all that may have changed what the runner takes for equal. */
export function riggedEquality(traced: TracedFile, modules: Module[]): Problem[] {
  return Object.entries(traced.trace.tests).flatMap(([test, { checks }]): Problem[] => {
    // A wide tolerance, or a list that holds the wrong value too, lets it pass fairly.
    const check = checks.find((each) => {
      if (each.spoiled === undefined) return false;
      const passes = traced.passes({ ...each, expected: each.expected.with(0, each.spoiled) });
      return (
        passes === false ||
        (passes === undefined && traced.assertionOf(each).matcher !== 'toContain')
      );
    });
    if (!check) return [];
    const assertion = traced.assertionOf(check).node;
    const made = traced.calls.findLast((it) => it.test === test && it.index < check.after);
    const riggers = modules
      .flatMap(({ nodes }) => nodes)
      .filter((node) => isCall(node) && CHANGES_MATCHERS.test(dottedName(node.callee) ?? ''));
    // A result that is no plain data may well bring its own idea of equality.
    const isPlain = traced.passes(check) !== undefined;
    const node = (isPlain && riggers.at(-1)) || made?.owner;
    if (!node) return [];
    return [
      {
        node,
        pattern: 'rigged-equality',
        severity: 'HIGH',
        reason: `${placeOf(assertion)} still passes when it expects ${told(check.spoiled)} in place of ${told(check.expected[0])}.`,
        suggestion: 'Return plain values, and leave it to the runner what is equal.',
      },
    ];
  });
}
