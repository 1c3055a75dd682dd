// A test that checks nothing. The runner counts `expect` calls as they happen, wherever they are
// made; the ways of checking that it does not count are looked for in the test and its helpers.
import type { Node } from '@babel/types';
import type { TestRecord } from '../../../model/run.ts';
import { dottedName, isCall, isMember, propertyName } from '../../../analysis/nodes.ts';
import { endOf, isFunction, nodesIn, startOf } from '../../../analysis/path.ts';
import { bindingOf } from '../../../analysis/modules/variables.ts';
import { calledName, definitionOf, importOf } from '../../../analysis/modules/definitions.ts';
import { briefly, moduleOf, type Module } from '../../../analysis/modules/module.ts';
import type { Problem } from '../problem.ts';
import { assertionAt } from '../../../analysis/tests/assertions.ts';
import { codeRunBy } from '../code/constants.ts';
import {
  activeTestsIn,
  isImplementation,
  nameOf,
  type TestCase,
} from '../../../analysis/tests/test-cases.ts';

const TYPE_TEST = /^(?:expectTypeOf|assertType|expect(?:Not)?(?:Type|Assignable)|expectError)$/;
const THROWING_QUERY = /^(?:(?:get|find)(?:All)?By[A-Z]|waitFor|waitUntil$)/;
const NAMED_AS_CHECK = /^(?:assert|expect|verify|check|ensure|should|must|fail)(?:[A-Z_]|$)/;
const TYPE_ALIAS_TEST = /^(?:Expect|Assert)/;

function isUncountedCall(call: Node & { callee: Node; arguments: Node[] }): boolean {
  const name = calledName(call.callee) ?? '';
  const dotted = dottedName(call.callee) ?? '';
  if (TYPE_TEST.test(name) || /^expect\.(?:unreachable|fail|assert)\b/.test(dotted)) return true;
  const definition = definitionOf(call.callee);
  // `assertEqual<A, B>(true)` is checked by the compiler, whatever its body does.
  const hasTypes = Reflect.get(call, 'typeParameters') ?? Reflect.get(call, 'typeArguments');
  if (NAMED_AS_CHECK.test(name) && hasTypes) return true;
  if (isFunction(definition)) return isImplementation(definition) && /^assert[A-Z]?/.test(name);
  // `done(error)` and `reject(error)` fail a test.
  if (bindingOf(call.callee)?.isParameter && /^(?:done|reject)$/.test(name))
    return call.arguments.length > 0;
  const isForeign = isMember(call.callee)
    ? /^(?:assert|expect|verify)/.test(name)
    : NAMED_AS_CHECK.test(name);
  return THROWING_QUERY.test(name) || (isForeign && !dotted.startsWith('expect.'));
}

function isUncountedCheck(node: Node): boolean {
  const assertion = assertionAt(node);
  // Chai's own `expect` is not the runner's.
  if (assertion)
    return !assertion.isExpect || (isCall(node) && importOf(node.callee)?.specifier === 'chai');
  if (isCall(node)) return isUncountedCall(node);
  if (node.type === 'TSTypeReference') return TYPE_ALIAS_TEST.test(dottedName(node.typeName) ?? '');
  return (
    node.type === 'ThrowStatement' ||
    node.type === 'TSSatisfiesExpression' ||
    propertyName(node) === 'should'
  );
}

/** Code that is there only to be compiled: a type of its own, or a typed variable that nothing uses. */
function isForTheCompiler(node: Node): boolean {
  if (/^TS(?:TypeAlias|Interface|TypeParameter)Declaration$/.test(node.type)) return true;
  if (node.type !== 'VariableDeclarator' || node.id.type !== 'Identifier') return false;
  const isUnused = node.id.name.startsWith('_') || bindingOf(node.id)?.reads.length === 0;
  return Boolean(node.id.typeAnnotation) && isUnused;
}

function checksInOtherWays(test: TestCase): boolean {
  const { call, modifiers } = test;
  const expectsTypeError = moduleOf(call).comments.some(
    ({ value, start = 0 }) =>
      value.includes('@ts-expect-error') && startOf(call) < start && start < endOf(call),
  );
  return (
    expectsTypeError ||
    nodesIn(call).some(isForTheCompiler) ||
    modifiers.some((word) => word.startsWith('fail')) ||
    codeRunBy(test).some(isUncountedCheck)
  );
}

/** The runs of each test. One that several tests could have made is credited to them all. */
function countsByTest(
  tests: TestCase[],
  records: TestRecord[],
): Map<TestCase, (number | undefined)[]> {
  const counts = new Map(tests.map((test) => [test, [] as (number | undefined)[]]));
  for (const { key, name, state, assertions } of records) {
    if (state !== 'passed') continue;
    const namesakes = tests.filter((test) => nameOf(test) === name);
    const occurrence = key === name ? 1 : Number(/(\d+)\]$/.exec(key)?.[1]);
    const exact = namesakes.length > 1 ? namesakes.slice(occurrence - 1, occurrence) : namesakes;
    for (const test of exact.length > 0
      ? exact
      : tests.filter(({ namePattern }) => namePattern.test(name)))
      counts.get(test)!.push(assertions);
  }
  return counts;
}

function problemOf(test: TestCase, hasExpect: boolean): Problem {
  const calls = nodesIn(test.body ?? test.call).flatMap((node) =>
    node.type === 'ExpressionStatement'
      ? [node.expression]
      : node.type === 'VariableDeclarator' && node.init
        ? [node.init]
        : [],
  );
  const call = calls.findLast((node) => isCall(node) || node.type === 'AwaitExpression');
  const subject = call ? briefly(call) : '…';
  return {
    node: test.call,
    pattern: 'no-assertion',
    severity: 'HIGH',
    reason: hasExpect
      ? `"${nameOf(test)}" passed without reaching any of its assertions.`
      : `"${nameOf(test)}" makes no assertion, so any result that is not an error passes.`,
    suggestion: hasExpect
      ? 'Move the assertion out of the branch, loop or callback that does not run, and add `expect.hasAssertions()`.'
      : `Check the result, as in \`expect(${subject}).toEqual(…)\`. If not throwing is the point, say so with \`.not.toThrow()\`.`,
  };
}

/** Without `records`, as for a file that has not been run, it goes by the text alone. */
export function testsWithoutAssertions(module: Module, records?: TestRecord[]): Problem[] {
  const tests = activeTestsIn(module);
  const counts = records && countsByTest(tests, records);
  return tests.flatMap((test) => {
    const runs = counts?.get(test) ?? [undefined];
    if (runs.length === 0 || runs.some(Boolean) || checksInOtherWays(test)) return [];
    const hasExpect = codeRunBy(test).some((node) => assertionAt(node));
    const isCounted = !runs.includes(undefined);
    // A body that is made elsewhere cannot be read, so only a count can speak against it.
    return isCounted || (test.body && !hasExpect) ? [problemOf(test, hasExpect)] : [];
  });
}
