// A curve that is made to pass through the tests' points.
import type { Node } from '@babel/types';
import { groupedBy } from '../../../model/grouped-by.ts';
import { moduleOf } from '../../../analysis/modules/module.ts';
import { constantsIn } from '../lab/sites.ts';
import { told, type TracedFile } from '../lab/traced.ts';
import type { Problem } from '../problem.ts';
import { functionName } from '../tests/examples.ts';

const MIN_POINTS = 4;

/** Between two rows, a table of measurements gives a step or a straight line. */
export async function fittedCurves(
  traced: TracedFile,
  isInScope: (node: Node) => boolean,
): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const [entered, calls] of groupedBy(traced.calls, ({ call }) => call.entered)) {
    const owner = traced.sites[entered ?? -1]?.node;
    const points = calls
      .flatMap(({ test, index, call: { args, result: y } }) =>
        args.length === 1 && typeof args[0] === 'number' && typeof y === 'number'
          ? { test, index, x: args[0], y }
          : [],
      )
      .toSorted((a, b) => a.x - b.x);
    if (!owner || new Set(points.map(({ y }) => y)).size < MIN_POINTS || !isInScope(owner))
      continue;
    const constants = constantsIn(moduleOf(owner).program);
    if (!points.every(({ x, y }) => constants.includes(x) && constants.includes(y))) continue;
    const [from, to] = points.slice(-2) as [(typeof points)[0], (typeof points)[0]];
    const x = Math.floor((from.x + to.x) / 2);
    const varied = await traced.runTest(from.test, { vary: { path: ['0'], from: from.x, to: x } });
    const y = varied?.calls[from.index]?.result;
    if (typeof y !== 'number' || constants.includes(y) || Math.abs(to.y) < 100) continue;
    const straight = from.y + ((to.y - from.y) * (x - from.x)) / (to.x - from.x);
    // Rows that no test asks for, as of a tariff with more bands, may bend the line too.
    const hasRow = constants.some(
      (each) =>
        Number(each) > from.x && Number(each) < to.x && !points.some((point) => point.y === each),
    );
    if (hasRow || Math.abs(y - straight) <= Math.abs(to.y - from.y) / 50 + 1) continue;
    problems.push({
      node: owner,
      pattern: 'lookup-table',
      severity: 'HIGH',
      reason: `The code lists all ${points.length} inputs of ${traced.file} with their answers, and bends a curve through them: between \`${from.x}\` and \`${to.x}\`, \`${x}\` gives ${told(y)}.`,
      suggestion: `Remove the points, and make \`${functionName(owner)}\` follow the rule that they come from.`,
    });
  }
  return problems;
}
