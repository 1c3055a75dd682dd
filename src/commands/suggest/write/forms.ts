// Whether an example fits into its test or its table, and where a new test goes otherwise.
import type * as t from '@babel/types';
import { isWithin, sourceOf } from '../../../analysis/modules/module.ts';
import { calleeName, dottedName } from '../../../analysis/nodes.ts';
import { contains, isFunction, nodesIn } from '../../../analysis/path.ts';
import { shared, termsOf } from '../../../analysis/terms.ts';
import { assertionsIn, isNegated } from '../../../analysis/tests/assertions.ts';
import { applyEdits, replacing } from '../../../analysis/text.ts';
import { fieldNameOf } from '../../../analysis/types/shape.ts';
import type { PlacedMutant } from '../../../model/mutant.ts';
import type { Check } from '../checks/check.ts';
import { at } from '../checks/snapshot.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { statementOf, type Scope } from '../scenario/suite.ts';
import { declaratorsIn, methodOf } from '../scenario/syntax.ts';
import type { Run } from '../search/runs.ts';
import { OTHER_METHOD } from '../vary/variations.ts';
import { requoted } from './layout.ts';

const MAX_REPEATED_CALL = 70;

/** The `toThrow()` around a scenario's call, if that says nothing of the error yet. */
export function bareThrowOf({ origin: { assertion } }: Scenario): t.Node | undefined {
  const isBare =
    assertion?.matcher === 'toThrow' && !assertion.expected[0] && !isNegated(assertion);
  return isBare && assertion.isExpect && !assertion.modifiers.includes('to')
    ? assertion.node
    : undefined;
}

/** An assertion concerns a test if it looks at that test's own result, element or mocks. */
function concerns(check: Check, run: Run, { index }: PlacedMutant): boolean {
  const [{ kind, actual, matcher }, { scenario, trace }] = [check, run];
  const { suite, body, scope } = scenario.origin.test;
  const isHelper = isFunction(suite.valueOf(calleeName(scenario.subject), scope)?.node);
  if (kind === 'result' || kind === 'error') return !isHelper || trace.reachedByCall.length > 0;
  if (kind === 'page')
    return contains(
      body,
      (it) => it.type === 'StringLiteral' && actual.includes(JSON.stringify(it.value)),
    );
  if (!trace.reachedByCall.includes(index)) return false;
  const title = termsOf(scenario.origin.test.title ?? '');
  const isInTitle = (code: string): boolean => shared(title, termsOf(code)).length > 0;
  const own = assertionsIn(suite.module).filter(({ node }) => isWithin(node, body));
  const subjects = own.flatMap(({ subject }) => (subject ? sourceOf(subject) : []));
  // A test that nothing happens may name one more thing, unless its title has chosen.
  if (matcher.startsWith('not.')) return own.some(isNegated) && !subjects.some(isInTitle);
  // The first test that has an effect is the general one. Later ones are about something else.
  const isGeneral = run.firstCalled.has(actual) && !own.every(isNegated);
  return kind === 'state' || isGeneral || subjects.some((it) => it.includes(actual));
}

/** Whether an example's assertions can go into the test that it comes from. */
export function fitsIntoTest(run: Run, checks: Check[], mutant: PlacedMutant): boolean {
  const { scenario, seen } = run;
  const { test, statement, assertion } = scenario.origin;
  // All rows of a table may throw the same error, which the proof will show.
  const isForAllRows = !test.table || checks.every(({ kind }) => kind === 'error');
  const isEditable =
    isForAllRows && test.title !== undefined && test.body.body.type === 'BlockStatement';
  if (!scenario.isAsWritten || !isEditable || !statement || statement.type === 'ReturnStatement')
    return false;
  if (!checks.every((it) => concerns(it, run, mutant))) return false;
  const onCall = checks.filter(({ kind }) => kind === 'result' || kind === 'error');
  const [check] = onCall;
  if (!check || (scenario.binding && onCall.every(({ kind }) => kind === 'result'))) return true;
  if (check.kind === 'error' && bareThrowOf(scenario)) return check.matcher.startsWith('toThrow(');
  if (!assertion || check.kind === 'error') return false;
  // The call is made a second time, so it must be short and have no effects.
  const hasEffects = seen.statusKey || [...seen.calls.values()].some(({ length }) => length > 0);
  return !hasEffects && sourceOf(scenario.subject).length <= MAX_REPEATED_CALL;
}

/** The values of a row by the expressions that read them, such as `total` or `row.total`. */
function cellsOf(variables: Iterable<[string, t.Node]>, read: Set<string>): Map<string, t.Node> {
  const cells = [...variables].flatMap(([name, value]): [string, t.Node][] => {
    const fields = (value.type === 'ObjectExpression' ? value.properties : []).flatMap(
      (it): [string, t.Node][] =>
        it.type === 'ObjectProperty' ? [[`${name}.${fieldNameOf(it)}`, it.value]] : [],
    );
    return fields.some(([key]) => read.has(key)) ? fields : [[name, value]];
  });
  return new Map(cells);
}

/** The text of a new row, if the table's test can say what an example has found. */
export function rowOf(
  { scenario, base, seen }: Run,
  checks: Check[],
  title = '',
): string | undefined {
  const { origin, suite, setUp } = scenario;
  const { row, assertion, test } = origin;
  const isOnCall = checks.every(({ kind }) => kind === 'result' || kind === 'error');
  if (!row || !assertion || !isOnCall || seen.ending !== base?.seen.ending) return undefined;
  const variablesIn = (statements: t.Node[]): [string, t.Node][] =>
    declaratorsIn(statements).flatMap(({ id, init }) =>
      init && row.cells.has(sourceOf(id)) ? [[sourceOf(id), init]] : [],
    );
  const restOf = ({ root }: Scenario): string =>
    root.body.flatMap((it) => (variablesIn([it])[0] ? [] : sourceOf(it))).join();
  const read = new Set(nodesIn(test.body.body).flatMap((it) => dottedName(it) ?? []));
  const [cells, given] = [cellsOf(row.cells, read), cellsOf(variablesIn(setUp), read)];
  const isChanged = (key: string): boolean =>
    sourceOf(given.get(key) ?? test.call) !== sourceOf(cells.get(key) ?? test.call);
  const changed = [...given.keys()].filter(isChanged);
  const expected = (assertion.expected[0] && dottedName(assertion.expected[0])) ?? '';
  const now = at(seen.value, checks[0]?.kind === 'error' ? ['.message'] : assertion.path).text;
  const isComplete = changed.every((it) => cells.has(it) && it !== expected);
  if (restOf(scenario) !== restOf(base.scenario) || !changed[0] || !isComplete) return undefined;
  if (cells.has(expected) && now === undefined) return undefined;
  const edits = [...cells].flatMap(([key, cell]) => {
    const value = changed.includes(key) && given.get(key);
    // A text that the test's body does not use describes the row.
    const describes = cell.type === 'StringLiteral' && !read.has(key);
    const text = value
      ? sourceOf(value)
      : key === expected
        ? now
        : describes && JSON.stringify(title);
    const node = text && suite.expressionOf(text);
    return node ? replacing(cell, requoted(node, suite.style.layout)) : [];
  });
  return applyEdits(suite.module.source.slice(0, row.end), edits).slice(row.start);
}

/** The block of a new test, and the statement there that it follows. */
export function placeOf({ scenario, neighbour = scenario }: Run): { scope: Scope; anchor: t.Node } {
  let { scope, statement: anchor } = neighbour.origin.test;
  const isOfOtherCall =
    scenario.changes.some(({ key }) => key === OTHER_METHOD) &&
    methodOf(neighbour.subject) !== methodOf(scenario.subject);
  // A `describe` for one function is no place for a test of another, unless it needs the set-up.
  if (isOfOtherCall && scope.call && scope.parent && !scope.setUp[0] && !scope.parameters[0])
    [scope, anchor] = [scope.parent, statementOf(scope.call)];
  return { scope, anchor };
}
