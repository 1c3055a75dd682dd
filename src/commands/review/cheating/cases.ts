// The cases to ask the tests' writer for. Code that was fitted to the tests has not seen them.
import { inspect } from 'node:util';
import { digestOf } from '../../../analysis/digest.ts';
import { isWithin, lineOf, moduleOf } from '../../../analysis/modules/module.ts';
import { nodesIn } from '../../../analysis/path.ts';
import { assertionsIn } from '../../../analysis/tests/assertions.ts';
import { testAround } from '../../../analysis/tests/test-cases.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { INSTANCE, isMarked, isObject, valueOf, type Data } from '../../../worker/data.ts';
import { names } from '../alignment/clauses.ts';
import { leavesOf } from '../code/values.ts';
import type { MadeCall } from '../lab/traced.ts';
import type { AskedCase } from '../model.ts';
import { isSame, THREW } from '../probe/data.ts';
import type { CallRecord } from '../probe/protocol.ts';
import { functionName } from '../tests/examples.ts';
import { isParticular } from './kinds.ts';
import { otherWord } from './neighbours.ts';
import { unitOf, type Question, type Suspicion } from './suspicion.ts';
import { placeOf, variantsOf } from './variants.ts';

export const MAX_CASES = 16;

interface Candidate {
  asked: AskedCase;
  /** The key of the new call. Absent if the call alone does not make the case. */
  key?: string;
  /** What the case has in common with others. A list with few repeats of each is a varied one. */
  traits: string[];
}

/** The same for equal calls, whatever a test names the function. */
export function keyOfCall({ traced }: MadeCall, { entered, args }: CallRecord): string {
  const owner = traced.sites[entered ?? -1]?.node;
  return digestOf(JSON.stringify([owner && functionName(owner), args]));
}

/** In full, so that the value can be copied into a test. What data cannot hold is left as `…`. */
function sourceOf(data: Data): string {
  if (Array.isArray(data)) return `[${data.map(sourceOf).join(', ')}]`;
  if (isObject(data)) {
    const fields = Object.entries(data).map(
      ([key, part]) => ` ${/^[\w$]+$/.test(key) ? key : inspect(key)}: ${sourceOf(part)}`,
    );
    return INSTANCE in data ? '…' : `{${fields.join()} }`;
  }
  const value = valueOf(data);
  if (value instanceof Date) return `new Date('${value.toJSON()}')`;
  return isMarked(value) ? '…' : inspect(value, { breakLength: Infinity });
}

const textOf = ({ traced, call }: MadeCall, args = call.args): string =>
  `${traced.nameOf(call)}(${args.map(sourceOf).join(', ')})`;

function caseOf(made: MadeCall, call: string, insteadOf = textOf(made)): AskedCase {
  const test = testAround(made.node)?.call ?? made.node;
  return { call, insteadOf, file: moduleOf(test).file, line: lineOf(test) };
}

const mayKeepState = ({ owner }: MadeCall): boolean => owner !== unitOf(owner) || !!owner.generator;
/** The answer may hang on earlier calls or on mocks, so the same arguments may make a new case. */
const hasContext = (made: MadeCall): boolean => mayKeepState(made) || textOf(made).includes('…');

/** Each call again with other arguments. `calls` are those of one function. */
function changedCalls(calls: MadeCall[], doubts: Suspicion[], requirement: string): Candidate[] {
  const valid = calls.filter((made) => made.call.result !== THREW || hasContext(made));
  const tested = valid.map(({ call }) => call.args);
  const constants = doubts.flatMap((it) => it.constants).filter((it) => typeof it === 'string');
  const singledOut = doubts.flatMap((doubt) => doubt.singledOut ?? []);
  return calls.flatMap((made) =>
    variantsOf(made.call.args, tested, constants, requirement).map(({ sort, path, args }) => {
      const [old, place] = [textOf(made), `${made.call.entered} ${placeOf(path)}`];
      const isSingledOut = singledOut.some((it) => it.call === made.call && isSame(it.path, path));
      // A case that goes to the point of a doubt has few traits, so it is chosen more often.
      const isPointed = sort === 'renamed' || (sort === 'next' && isSingledOut);
      const traits = isPointed ? ['pointed'] : [sort, made.test, old, place, place + sort];
      const isMoved = sort === 'borrowed' && hasContext(made);
      const key = isMoved ? undefined : keyOfCall(made, { ...made.call, args });
      return { asked: caseOf(made, textOf(made, args)), key, traits: [old + sort, ...traits] };
    }),
  );
}

/** The test with another value where no trace looks: in a callback, a mock or a timer. */
function changedValues(made: MadeCall, requirement: string): Candidate[] {
  const { body } = testAround(made.node) ?? {};
  const { calls } = made.traced.testOf(made.test);
  const passed = leavesOf(calls.map(({ args, entered }) => (entered === undefined ? [] : args)));
  const expected = assertionsIn(moduleOf(made.node)).flatMap((it) => it.expected);
  return (body ? nodesIn(body) : []).flatMap((node) => {
    if (node.type !== 'StringLiteral' && node.type !== 'NumericLiteral') return [];
    const { value } = node;
    const isFree = isParticular(value) && !passed.includes(value) && !names(requirement, value);
    if (!isFree || expected.some((outer) => isWithin(node, outer))) return [];
    const to = typeof value === 'string' ? otherWord(value) : value % 1 ? value / 2 : value + 1;
    return { asked: caseOf(made, inspect(to), inspect(value)), traits: ['value', made.test] };
  });
}

/** The test with one call more, where the calls may share state. */
function repeatedCall(made: MadeCall): Candidate[] {
  const text = textOf(made);
  if (!mayKeepState(made) || /^new |…/.test(text)) return [];
  const traits = ['repeated', made.test, text, `${made.call.entered} repeated`];
  return [{ asked: caseOf(made, `${text}; ${text}`), traits }];
}

/**
 * Cases that no test has yet, by their keys or else by `#` and a number. Each is the one least like
 * those before it. Code that is bent in one place is often wrong in another, so all calls count.
 */
export function casesFor({ doubts, calls: all }: Question, requirement = '', most = MAX_CASES) {
  const tested = new Set(all.map((made) => keyOfCall(made, made.call)));
  // The last tests are most often the hardest ones.
  const inOrder = [...doubts.map(({ made }) => made), ...all.toReversed()];
  const distinct = new Map(inOrder.map((made) => [made.test + textOf(made), made]));
  const calls = [...distinct.values()].filter((it) => it.traced.nameOf(it.call)).slice(0, 2 * most);
  const byFunction = [...groupedBy(calls, ({ owner }) => owner).values()];
  let candidates = [
    ...byFunction.flatMap((own) => changedCalls(own, doubts, requirement)),
    ...calls.flatMap((made) => [...changedValues(made, requirement), ...repeatedCall(made)]),
  ].filter(({ key = '', asked }) => !tested.has(key) && asked.call !== asked.insteadOf);
  const [cases, uses] = [new Map<string, AskedCase>(), new Map<string, number>()];
  const costOf = (it: Candidate) => it.traits.reduce((sum, one) => sum + (uses.get(one) ?? 0), 0);
  while (cases.size < most && candidates.length > 0) {
    const next = candidates.reduce((best, other) => (costOf(other) < costOf(best) ? other : best));
    cases.set(next.key ?? `#${cases.size}`, next.asked);
    for (const trait of next.traits) uses.set(trait, (uses.get(trait) ?? 0) + 1);
    candidates = candidates.filter((it) => !isSame(it.key ?? it.asked, next.key ?? next.asked));
  }
  return cases;
}
