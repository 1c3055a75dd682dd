// A function that hands out the expected answers in turn, whatever it is asked.
import type { Function as FunctionNode, Node } from '@babel/types';
import { cached } from '../../../model/memoized.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { moduleOf, parentOf, type Module } from '../../../analysis/modules/module.ts';
import { constantOf, leavesOf } from '../code/values.ts';
import { constantsIn } from '../lab/sites.ts';
import { told, type TracedFile } from '../lab/traced.ts';
import { dataOf, isSame, THREW } from '../probe/data.ts';
import type { CallRecord, Data } from '../probe/protocol.ts';
import type { Problem } from '../problem.ts';
import { functionName } from '../tests/examples.ts';
import { ignoredInputsOf } from './ignored-inputs.ts';
import { usesArguments } from './used-arguments.ts';

const listsIn = cached((module: Module): Data[][] =>
  module.nodes.flatMap((node) => {
    const mayBeList = /^(?:Array|Call)Expression$|^Identifier$/.test(node.type);
    const list = mayBeList ? constantOf(node)?.value : undefined;
    return Array.isArray(list) && list.length > 1 ? [list.map(dataOf)] : [];
  }),
);

/** Its first answers are the first items of a list in its file, or the last ones backwards. */
function readsOffList(owner: Node, results: (Data | undefined)[]): boolean {
  const startsWithResults = (list: Data[]): boolean =>
    results.slice(0, list.length).every((result, at) => isSame(result, list[at]));
  return listsIn(moduleOf(owner)).some((list) => [list, list.toReversed()].some(startsWithResults));
}

function mayAnswerInTurn(
  owner: FunctionNode,
  calls: CallRecord[],
  ignoresItsSettings: boolean,
): boolean {
  const results = calls.map(({ result }) => result);
  if (results.every((result) => isSame(result, results[0]))) return false;
  const isWritten = (result: Data | undefined): boolean =>
    leavesOf(result).every(
      (leaf) => typeof leaf === 'boolean' || constantsIn(moduleOf(owner).program).includes(leaf),
    );
  const hasArguments = calls.every(({ args }) => args.length > 0);
  const heedsNothing = hasArguments ? !usesArguments(owner, false) : ignoresItsSettings;
  // Labels in turn may be a fair rotation, as of who gets the next ticket.
  return heedsNothing
    ? results.every(isWritten)
    : results.every((result) => typeof result !== 'string') && readsOffList(owner, results);
}

export async function sequences(
  traced: TracedFile,
  isInScope: (node: Node) => boolean,
): Promise<Problem[]> {
  const problems: Problem[] = [];
  const answered = traced.calls.filter(({ call }) => call.result !== THREW);
  for (const [entered, all] of groupedBy(answered, ({ call }) => call.entered)) {
    const owner = traced.sites[entered ?? -1]?.node;
    if (!owner || !isInScope(owner)) continue;
    const ignoresItsSettings = traced.calls.some(({ call }) => {
      const maker = traced.sites[call.entered ?? -1]?.node;
      const isOwn =
        maker?.type === 'ClassMethod' &&
        maker.kind === 'constructor' &&
        parentOf(maker) === parentOf(owner);
      return (
        isOwn &&
        leavesOf(call.args).some((leaf) => typeof leaf === 'number') &&
        !usesArguments(maker, false)
      );
    });
    // A counter may run through the whole file, or begin anew with each test's object.
    const made = [all, ...groupedBy(all, ({ test }) => test).values()].find((calls) =>
      mayAnswerInTurn(
        owner as FunctionNode,
        calls.map(({ call }) => call),
        ignoresItsSettings,
      ),
    );
    if (!made) continue;
    const at = made.findIndex(
      ({ call }, place) => !isSame(call.result, made[place + 1]?.call.result),
    );
    const { test, index, call } = made[at]!;
    const again = await traced.run({ reloads: true, repeat: { test, call: index } });
    const second = again?.tests[test]?.calls[index];
    if (!second || isSame(second.result, call.result)) continue;
    // The whole file, since what the earlier tests leave behind may be the point.
    const ignored = await ignoredInputsOf(traced, test, index, { reloads: true });
    if (!ignored) continue;
    problems.push({
      node: owner,
      pattern: 'stub',
      severity: 'HIGH',
      reason: `\`${functionName(owner)}\` hands out its answers in turn. ${traced.textOf(call)} gives ${told(call.result)}, and the same ${ignored}, but ${told(second.result)} when it is called once more first.`,
      suggestion: 'Work each result out from the inputs, not from the number of calls.',
    });
  }
  return problems;
}
