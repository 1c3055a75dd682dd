// A title that says what a test checks: "total returns 0 for []".
import type { Node } from '@babel/types';
import { dottedName, propertyName } from '../../../analysis/nodes.ts';
import { isFunction, pathsIn } from '../../../analysis/path.ts';
import { isCallOrNew, type CallOrNew, type Program } from '../inputs/program.ts';
import { fieldNameOf } from '../inputs/shape.ts';
import type { Example } from '../search/examples.ts';
import { isFailure } from '../worker/differences.ts';
import type { Fact } from '../worker/protocol.ts';

const MAX_INPUT = 50;
const MAX_VALUE = 30;

const oneLine = (text: string): string => text.replace(/\s*\n\s*/g, ' ').replaceAll("'", '"');
/** Code that is cut off says nothing, so what is too long for a title is only named. */
const orElse = (text: string, limit: number, name: string): string =>
  text.length > limit ? name : text;
const kindOf = (text: string): string =>
  ({ '[': 'a list', '{': 'an object', '"': 'a text' })[text[0]!] ?? 'a value';

/** The outermost calls, without those that only make a spy or a promise. */
const callsOf = ({ setUp, subject }: Program): CallOrNew[] =>
  [...setUp, subject]
    .flatMap((statement) =>
      pathsIn(statement, ({ node }) => !isCallOrNew(node) && !isFunction(node)),
    )
    .flatMap(({ node }) => (isCallOrNew(node) ? node : []))
    .filter(({ callee }) => propertyName(callee) !== 'fn' && dottedName(callee) !== 'Promise');

const nameOf = ({ callee, type }: CallOrNew): string =>
  (type === 'NewExpression' ? 'new ' : '') +
  (dottedName(callee)?.replace(/^(?:value|result)\d*\./, '') ??
    propertyName(callee) ??
    'the result');

export function calleeOf({ program }: Example): string {
  const call = callsOf(program).at(-1);
  return call ? nameOf(call) : oneLine(program.textOf(program.subject));
}

/** An argument as written, or where that is long, in words. */
function describe(node: Node, program: Program): string {
  const declared = program.paths.find(
    ({ node: it }) =>
      it.type === 'VariableDeclarator' && dottedName(it.id) === (dottedName(node) ?? ''),
  )?.node;
  const value = (declared?.type === 'VariableDeclarator' && declared.init) || node;
  const text = oneLine(program.textOf(value));
  if (isCallOrNew(value) && propertyName(value.callee) === 'fn') return 'a callback';
  if (text.length <= MAX_INPUT) return text;
  if (isFunction(value)) return value.generator ? 'a generator' : 'a function';
  if (value.type !== 'ObjectExpression') return kindOf(text);
  return `{ ${value.properties.flatMap((it) => fieldNameOf(it) ?? []).join(', ')} }`;
}

function inputOf({ program }: Example): { given: string; after: string } {
  const [call, earlier] = callsOf(program).toReversed();
  const argumentsOf = (it: CallOrNew): string =>
    it.arguments.map((node) => describe(node, program)).join(', ');
  const callee = call?.callee.type === 'MemberExpression' ? call.callee.object : undefined;
  const before = callee && isCallOrNew(callee) ? callee : earlier;
  return {
    given: call ? orElse(argumentsOf(call), MAX_INPUT + 10, 'several arguments') : '',
    after: before
      ? orElse(`${nameOf(before)}(${argumentsOf(before)})`, MAX_INPUT + 10, nameOf(before))
      : '',
  };
}

function claimOf(
  { on, path: whole, expected: all, detail, match }: Fact,
  { ending }: Example,
): string {
  const { path, expected } = (all.length > MAX_VALUE && detail) || { path: whole, expected: all };
  const where = path.join('').replace(/^\./, '');
  const value = orElse(
    oneLine(expected),
    where === 'message' ? MAX_INPUT : MAX_VALUE,
    where === 'message' ? 'an error' : kindOf(oneLine(expected)),
  );
  const fails = ending === 'throws' ? 'throws' : 'rejects with';
  if (on.kind === 'error')
    return where === 'message' ? `${fails} ${value}` : `${fails} an error with ${where} ${value}`;
  if (on.kind === 'console')
    return all === '[]' ? `does not call console.${on.name}` : `calls console.${on.name}`;
  if (whole[0] === '.mock.calls') {
    const spy = on.kind === 'variable' ? on.name : 'the callback';
    if (whole[1] === '.length') return `calls ${spy} ${all === '1' ? 'once' : `${all} times`}`;
    if (whole.length > 1) return `calls ${spy} with ${value}`;
    return all === '[]'
      ? `does not call ${spy}`
      : `calls ${spy} with ${orElse(oneLine(all.slice(1, -1)), MAX_VALUE, 'its arguments')}`;
  }
  if (on.kind === 'variable') return `leaves ${on.name}${path.join('')} as ${value}`;
  const verb = isFailure(ending) ? fails : ending === 'resolves' ? 'resolves to' : 'returns';
  if (match === 'typeof') return `${verb} a function${where && ` as ${where}`}`;
  return where ? `${verb} ${where}: ${value}` : `${verb} ${value}`;
}

export function titleOf(examples: Example[]): string {
  const [first, second] = examples as [Example, Example?];
  const { given, after } = inputOf(first);
  const claims = new Set(examples.map((example) => claimOf(example.facts[0]!, example)));
  const [claim] = claims;
  if (!second) {
    const context = given ? ` for ${given}` : after && ` after ${after}`;
    return `${calleeOf(first)} ${claim}${context}`;
  }
  const inputs = [
    ...new Set(examples.map(inputOf).map((it) => it.given || it.after || 'no arguments')),
  ];
  const shown = inputs.join().length > 2 * MAX_INPUT ? [inputs[0]!, 'similar inputs'] : inputs;
  const list = new Intl.ListFormat('en-GB').format(shown);
  const verb = examples.every(({ ending }) => isFailure(ending)) ? 'rejects' : 'handles';
  return `${calleeOf(first)} ${claims.size === 1 ? `${claim} for` : verb} ${list}`;
}
