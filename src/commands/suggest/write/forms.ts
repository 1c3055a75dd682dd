// Whether an example fits into its test or its table, and where a new test goes otherwise.
import type * as t from '@babel/types';
import { sourceOf } from '../../../analysis/modules/module.ts';
import { calleeName } from '../../../analysis/nodes.ts';
import { contains, isFunction } from '../../../analysis/path.ts';
import { isNegated } from '../../../analysis/tests/assertions.ts';
import { applyEdits, replacing } from '../../../analysis/text.ts';
import type { PlacedMutant } from '../../../model/mutant.ts';
import type { Check } from '../checks/check.ts';
import { at } from '../checks/snapshot.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { statementOf, type Scope } from '../scenario/suite.ts';
import { declaratorsIn, methodOf, namesIn } from '../scenario/syntax.ts';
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
function concerns(
  { kind, actual, matcher }: Check,
  { scenario, trace, firstCalled }: Run,
  { index }: PlacedMutant,
): boolean {
  const { suite, body, scope } = scenario.origin.test;
  const isHelper = isFunction(suite.valueOf(calleeName(scenario.subject), scope)?.node);
  if (kind === 'result' || kind === 'error') return !isHelper || trace.reachedByCall.length > 0;
  if (kind === 'page')
    return contains(
      body,
      (it) => it.type === 'StringLiteral' && actual.includes(JSON.stringify(it.value)),
    );
  // The first test that has an effect is the general one. Later ones are about something else.
  const isAsserted = sourceOf(body).includes(matcher.startsWith('not.') ? '.not.' : actual);
  return (
    trace.reachedByCall.includes(index) &&
    (kind === 'state' || isAsserted || firstCalled.has(actual))
  );
}

/** Whether an example's assertions can go into the test that it comes from. */
export function fitsIntoTest(run: Run, checks: Check[], mutant: PlacedMutant): boolean {
  const { scenario, seen } = run;
  const { test, statement, assertion } = scenario.origin;
  const isEditable =
    !test.table && test.title !== undefined && test.body.body.type === 'BlockStatement';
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
  const cellOf = (node: t.Node | undefined): t.Node | undefined =>
    node?.type === 'Identifier' ? row.cells.get(node.name) : undefined;
  const restOf = ({ root }: Scenario): string =>
    root.body.flatMap((it) => (cellOf(declaratorsIn([it])[0]?.id) ? [] : sourceOf(it))).join();
  if (restOf(scenario) !== restOf(base.scenario)) return undefined;
  const texts = new Map(
    declaratorsIn(setUp).map(({ id, init }) => [cellOf(id), init && sourceOf(init)]),
  );
  const expected = cellOf(assertion.expected[0]);
  const now = at(seen.value, checks[0]?.kind === 'error' ? ['.message'] : assertion.path).text;
  if (expected && (now === undefined || texts.has(expected))) return undefined;
  texts.set(expected, now);
  // A text that the test's body does not use describes the row.
  for (const [name, cell] of row.cells)
    if (cell.type === 'StringLiteral' && !namesIn(test.body.body).has(name))
      texts.set(cell, JSON.stringify(title));
  const edits = [...texts].flatMap(([cell, text]) => {
    const node = suite.expressionOf(text ?? '');
    return cell && node ? replacing(cell, requoted(node, suite.style.layout)) : [];
  });
  return applyEdits(suite.module.source.slice(0, row.end), edits).slice(row.start);
}

/** The statement that a new test follows, which is mostly the test that it comes from. */
export function anchorOf({ scenario, base }: Run): t.Node {
  const { suite, scope, call } = scenario.origin.test;
  const { parent } = scope;
  const subjectOf = ({ title }: Scope): string | undefined => /[\w$]+/.exec(title)?.[0];
  const other = scenario.changes.find(({ key }) => key === OTHER_METHOD);
  // A `describe` that is named after one method is no place for a test of another.
  const isMisnamed =
    other && base && contains(base.scenario.root, (it) => methodOf(it) === subjectOf(scope));
  if (!isMisnamed || !scope.call || scope.setUp[0] || !(parent?.call || parent?.setUp[0]))
    return statementOf(call);
  const home = suite.scopes.find(
    (it) => it.parent === parent && !it.setUp[0] && subjectOf(it) === other.name,
  );
  return home?.body.at(-1) ?? statementOf(scope.call);
}
