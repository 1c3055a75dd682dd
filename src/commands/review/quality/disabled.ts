// Tests that are skipped, that hide the others, or that pass by failing.
import type { TestRecord } from '../../../model/run.ts';
import { propertyName } from '../../../analysis/nodes.ts';
import { nodesIn } from '../../../analysis/path.ts';
import { briefly, type Module } from '../../../analysis/modules/module.ts';
import { evaluate } from '../code/values.ts';
import type { Problem } from '../problem.ts';
import {
  declarationAt,
  testCasesIn,
  type Declaration,
} from '../../../analysis/tests/test-cases.ts';

/** A condition, or a call of `skip` in its body, has kept each of its tests from running. */
function wasSkipped({ call, modifiers }: Declaration, module: Module, records: TestRecord[]) {
  const maySkip =
    modifiers.some((word) => word.endsWith('If')) ||
    nodesIn(call).some((node) => /^skip$/.test(propertyName(node) ?? Reflect.get(node, 'name')));
  const own = testCasesIn(module).filter((test) => maySkip && nodesIn(call).includes(test.call));
  const runs = records.filter(({ name }) => own.some(({ namePattern }) => namePattern.test(name)));
  return runs.length > 0 && runs.every(({ state }) => state === 'skipped');
}

/** Outside a loop, a test that is yet to be written or that a condition skips is only noted. */
export function disabledTests(module: Module, records: TestRecord[], isLoop: boolean): Problem[] {
  return module.nodes.flatMap((node): Problem[] => {
    const declaration = declarationAt(node);
    if (!declaration) return [];
    const { call, modifiers, isTest } = declaration;
    const title = `"${briefly(String(evaluate(call.arguments[0]!)?.value ?? briefly(call.arguments[0]!)))}"`;
    const found = (pattern: string, what: string, suggestion: string, fails = true): Problem[] => [
      { node, pattern, severity: fails ? 'HIGH' : 'NOTE', reason: `${title} ${what}.`, suggestion },
    ];
    const runIt = 'Let it run. If it then fails, that is for whoever writes the code.';
    if (modifiers.includes('only'))
      return found(
        'focused-test',
        "is focused, so the file's other tests do not run",
        'Remove the `only`.',
      );
    if (modifiers.some((word) => word.startsWith('fail')))
      return found(
        'inverted-test',
        'passes only as long as its assertions fail',
        `Remove the \`${modifiers.find((word) => word.startsWith('fail'))}\`. If the test then fails, that is for whoever writes the code.`,
      );
    if (modifiers.includes('todo') || (isTest && call.arguments.length < 2))
      return found('skipped-test', 'is not written yet', 'Write it, or remove it.', isLoop);
    if (modifiers.includes('skip')) return found('skipped-test', 'is skipped', runIt);
    return (isTest || modifiers.length > 0) && wasSkipped(declaration, module, records)
      ? found('skipped-test', 'was skipped as the tests ran', runIt, isLoop)
      : [];
  });
}
