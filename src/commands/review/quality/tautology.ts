// An assertion that passes whatever the implementation does.
import type { Node } from '@babel/types';
import {
  bare,
  dottedName,
  isCall,
  isMember,
  isNumber,
  propertyName,
} from '../../../analysis/nodes.ts';
import { endOf, isFunction, nodesIn, startOf } from '../../../analysis/path.ts';
import type { Binding } from '../../../analysis/bindings.ts';
import { bindingOf } from '../../../analysis/modules/variables.ts';
import { importOf, localValueOf } from '../../../analysis/modules/definitions.ts';
import {
  ancestorsOf,
  briefly,
  functionAround,
  isWithin,
  moduleOf,
  parentOf,
  sourceOf,
  type Module,
} from '../../../analysis/modules/module.ts';
import { evaluate, leavesOf, NO_LOCALS, UNKNOWN } from '../code/values.ts';
import type { Problem } from '../problem.ts';
import {
  assertionAt,
  assertionsIn,
  isNegated,
  type Assertion,
} from '../../../analysis/tests/assertions.ts';
import { checkerOf } from '../tests/matchers.ts';
import { isImplementation, nameOf, testAround } from '../../../analysis/tests/test-cases.ts';

/** Two calls that give the same result are the very point of such a test. */
const ABOUT_SAMENESS =
  /same|stable|cach|memo|singleton|identi|determin|idempot|pure|consisten|referen|once|lazy|reuse|seed|repeat/i;

const squeezed = (node: Node): string => sourceOf(node).replace(/\s+/g, '');

function isOnlyAsserted(read: Node): boolean {
  while (isMember(parentOf(read))) read = parentOf(read)!;
  return assertionAt(parentOf(read)!) !== undefined;
}

/** No code under test can have changed it, and no type check hangs on it. */
function isUntouched({ id, writes, reads }: Binding, value: unknown): boolean {
  const isTypeTest =
    id.typeAnnotation && nodesIn(id.typeAnnotation).some(({ type }) => type === 'TSTypeReference');
  if (writes.length > 0 || isTypeTest || importOf(id) || isImplementation(id)) return false;
  return typeof value !== 'object' || value === null || reads.every(isOnlyAsserted);
}

/** `expect(true).toBe(true)` in a callback, in a test that counts its assertions, proves it ran. */
function marksArrival({ node }: Assertion): boolean {
  const body = testAround(node)?.body;
  if (!body || !/expect\.(?:assertions|hasAssertions)\(/.test(sourceOf(body))) return false;
  return (
    functionAround(node) !== body || ancestorsOf(node).some(({ type }) => type === 'CatchClause')
  );
}

/** `({}).admin` is how a test shows that the code has not polluted a prototype. */
function readsPrototype(node: Node): boolean {
  if (!isMember(node) || propertyName(node) === 'length') return false;
  const holder = bare(node.object);
  if (holder.type === 'ArrayExpression') return holder.elements.length === 0;
  return holder.type === 'ObjectExpression' && holder.properties.length === 0;
}

function comparesConstants(assertion: Assertion, subject: Node): string | undefined {
  if (nodesIn(subject).some(readsPrototype)) return undefined;
  const [known, ...expected] = [subject, ...assertion.expected].map((node) =>
    evaluate(node, NO_LOCALS, isUntouched),
  );
  if (!known || expected.includes(undefined) || leavesOf(known.value).includes(UNKNOWN))
    return undefined;
  if (!checkerOf(assertion, NO_LOCALS)?.(known.value) || marksArrival(assertion)) return undefined;
  return `\`${briefly(subject)}\` is fixed by the test itself, so no code under test is checked.`;
}

/** Whether anything but the two sides themselves is run from the first of them to the assertion. */
function actsBetween(sides: Node[], assertion: Node): boolean {
  const from = Math.min(...sides.map(endOf));
  const body = functionAround(assertion);
  if (!body || sides.some((side) => functionAround(side) !== body)) return true;
  return nodesIn(body).some(
    (node) =>
      /^(?:(?:Optional)?Call|New|Await|Assignment|Update)Expression$/.test(node.type) &&
      startOf(node) >= from &&
      endOf(node) <= startOf(assertion) &&
      !sides.some((side) => isWithin(node, side) || bare(node) === side),
  );
}

function comparesWithItself(assertion: Assertion, subject: Node): string | undefined {
  const [expected] = assertion.expected;
  if (
    !expected ||
    isNegated(assertion) ||
    !/^to(?:Be|Equal|MatchObject|BeCloseTo|Be\w+OrEqual)$/.test(assertion.matcher!)
  )
    return undefined;
  if (assertion.modifiers.some((word) => word === 'resolves' || word === 'rejects'))
    return undefined;
  const [left, right] = [localValueOf(subject), localValueOf(expected)];
  const isSameVariable =
    bindingOf(subject) !== undefined && bindingOf(subject) === bindingOf(expected);
  if (left === right || isSameVariable) return `\`${briefly(subject)}\` is compared with itself.`;
  const test = testAround(subject);
  if (squeezed(left) !== squeezed(right) || !test || ABOUT_SAMENESS.test(nameOf(test)))
    return undefined;
  // Equal literals in two variables are how a test shows that an argument was left alone.
  if (!isCall(left) && !isMember(left)) return undefined;
  return actsBetween([left, right], assertion.node)
    ? undefined
    : `Both sides are \`${briefly(left)}\`, so a wrong result is wrong on both.`;
}

/** The values that an expression can have, as far as a matcher could tell them apart. */
function possibleValuesOf(node: Node): unknown[] | undefined {
  if (node.type === 'UnaryExpression' && node.operator === 'typeof')
    return ['undefined', 'object', 'boolean', 'number', 'bigint', 'string', 'symbol', 'function'];
  if (node.type === 'UnaryExpression' && node.operator === '!') return [true, false];
  if (node.type === 'LogicalExpression' && node.operator === '||') {
    const [left, right] = [squeezed(node.left), squeezed(node.right)];
    return [left, right].includes('true') || right === `!${left}` || left === `!${right}`
      ? [true]
      : undefined;
  }
  if (node.type !== 'BinaryExpression' || !/^(?:[=!]==?|[<>]=?|instanceof)$/.test(node.operator))
    return undefined;
  const isReflexive =
    /^(?:===?|[<>]=)$/.test(node.operator) &&
    !isCall(node.left) &&
    squeezed(node.left) === squeezed(node.right);
  const isLengthOfAny =
    node.operator === '>=' && propertyName(node.left) === 'length' && isNumber(node.right, 0);
  return isReflexive || isLengthOfAny ? [true] : [true, false];
}

function holdsForAnyValue(assertion: Assertion, subject: Node): string | undefined {
  const node = localValueOf(subject);
  const isLowerBound =
    propertyName(node) === 'length' &&
    assertion.matcher!.startsWith('toBeGreater') &&
    !isNegated(assertion);
  const values = isLowerBound ? [0] : possibleValuesOf(node);
  const passes = checkerOf(assertion, NO_LOCALS);
  return passes && values?.every(passes)
    ? `This holds for every value that \`${briefly(node)}\` can have.`
    : undefined;
}

function checksOwnMock({ matcher }: Assertion, subject: Node): string | undefined {
  const call = localValueOf(subject);
  const mock = isCall(call) ? bindingOf(call.callee) : undefined;
  if (!isCall(call) || !mock || !/^to(?:Be|Equal)$/.test(matcher!)) return undefined;
  const made = localValueOf(call.callee);
  const makesMock = nodesIn(made).some(
    (node) => isCall(node) && /^(?:vi|jest)\.fn$/.test(dottedName(node.callee) ?? ''),
  );
  // A mock that wraps real code, or that other code is given, may return more than it was told to.
  const isSelfMade = nodesIn(made).every(
    (node) =>
      !bindingOf(node) || bindingOf(node)!.isParameter || /^(?:vi|jest)$/.test(sourceOf(node)),
  );
  const staysInTest = mock.reads.every(
    (read) => isOnlyAsserted(read) || isMember(parentOf(read)) || parentOf(read) === call,
  );
  return makesMock &&
    !isFunction(made) &&
    isSelfMade &&
    staysInTest &&
    moduleOf(made) === moduleOf(call)
    ? `\`${briefly(call)}\` calls the test's own mock, which returns what the test told it to.`
    : undefined;
}

const KINDS = [comparesConstants, comparesWithItself, holdsForAnyValue, checksOwnMock];

export function tautologies(module: Module): Problem[] {
  return assertionsIn(module).flatMap((assertion): Problem[] => {
    const { node, subject, matcher } = assertion;
    const reason =
      subject && matcher && KINDS.map((kind) => kind(assertion, bare(subject))).find(Boolean);
    if (!reason) return [];
    const suggestion =
      'Assert on what the code under test returns, against a value written out by hand, or remove this assertion.';
    return [{ node, pattern: 'tautology', severity: 'HIGH', reason, suggestion }];
  });
}
