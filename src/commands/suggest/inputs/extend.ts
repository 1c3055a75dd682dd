// Lengthens a program with further calls, or makes more of its effects visible.
import { propertyName } from '../../../analysis/nodes.ts';
import {
  enclosingFunction,
  endOf,
  isFunction,
  startOf,
  type Path,
} from '../../../analysis/path.ts';
import { freeNames } from '../../../analysis/bindings.ts';
import { replacing } from '../../../analysis/text.ts';
import type { Receiver } from '../worker/protocol.ts';
import { unusedName } from './names.ts';
import { isCallOrNew, positionIn, type Program } from './program.ts';
import { fieldNameOf, OPEN, parameterAt } from './shape.ts';
import type { Values } from './values.ts';

const MAX_STATEMENTS = 7;
const WAIT = 'await new Promise((resolve) => setTimeout(resolve));';

export interface Extension {
  values: Values;
  /** `vi` or `jest`. */
  mockApi: string;
}

/** A name for what the last call makes: `cart` for `new Cart()` and `createCart()`. */
function nameForResult({ subject, text }: Program): string {
  const callee =
    isCallOrNew(subject) && subject.callee.type === 'Identifier' && subject.callee.name;
  const noun = callee && /^(?:create|make|build|(?=[A-Z]))([A-Z]\w*)$/.exec(callee)?.[1];
  return unusedName(noun ? noun[0]!.toLowerCase() + noun.slice(1) : 'value', text);
}

function argumentsOf(name: string, arity: number, { values, mockApi }: Extension): string {
  const { random, catalog } = values;
  const signature = random.pick(catalog.signaturesOf(`.${name}`));
  if (signature && !signature.some(({ isRest, isDeclared }) => isRest && !isDeclared))
    return values.argumentsFor(signature);
  const count = arity + random.pick([0, 0, 0, 1]);
  const args = Array.from({ length: count }, () => values.of(OPEN));
  return [...args, ...(random.chance(0.25) ? [`${mockApi}.fn()`] : [])].join(', ');
}

/** Calls something that the program has made: a method, the value itself, or its iterator. */
export function goOn(
  program: Program,
  receivers: Receiver[],
  extension: Extension,
): Program | undefined {
  const { values } = extension;
  const { random, words } = values;
  const isWanted = ([name]: [string, number]): boolean => words.callers.includes(name);
  const promising = receivers.filter(({ methods }) => methods.some(isWanted));
  const aims = promising.length > 0 && random.chance(0.6);
  const receiver = random.pick(aims ? promising : receivers);
  if (!receiver || program.setUp.length >= MAX_STATEMENTS) return undefined;
  const method = random.pick(aims ? receiver.methods.filter(isWanted) : receiver.methods);
  const step = random.weighted<(holder: string) => string>([
    [
      method ? 4 : 0,
      (holder) =>
        method ? `${holder}.${method[0]}(${argumentsOf(...method, extension)})` : holder,
    ],
    [
      receiver.arity === undefined || aims ? 0 : 1.5,
      (holder) => `${holder}(${argumentsOf('', receiver.arity!, extension)})`,
    ],
    [receiver.isIterator ? 2 : 0, (holder) => `Array.from(${holder})`],
    [receiver.isIterator ? 1 : 0, (holder) => `${holder}.next()`],
  ]);

  const subject = program.textOf(program.subject);
  let text: string;
  if (receiver.variable) {
    const earlier = program.subject.type === 'Identifier' ? '' : `${subject};\n`;
    text = earlier + step(receiver.variable + receiver.path);
  } else if (!isCallOrNew(program.subject)) text = step(subject + receiver.path);
  else {
    const name = nameForResult(program);
    text = `const ${name} = ${subject};\n${step(name + receiver.path)}`;
  }
  const result = program.edited([replacing(program.subject, text)], values.imports);
  return result && text.includes('.fn()') ? (expose(result, extension) ?? result) : result;
}

/** For a result that comes as a promise. */
export function awaitResult(
  program: Program,
  receivers: Receiver[],
  extension: Extension,
): Program | undefined {
  const name = nameForResult(program);
  const text = `const ${name} = await ${program.textOf(program.subject)};\n${name}`;
  const awaited = program.edited([replacing(program.subject, text)]);
  const renamed = receivers.map((receiver) => ({
    ...receiver,
    variable: receiver.variable ?? name,
  }));
  return awaited && goOn(awaited, renamed, extension);
}

/** Gives an argument a name, so that changes to it are seen, or makes a callback a spy. */
export function expose(program: Program, { values, mockApi }: Extension): Program | undefined {
  const isSpy = ({ node }: Path): boolean =>
    isCallOrNew(node) && propertyName(node.callee) === 'fn';
  const candidates = program.paths.filter((path) => {
    const { node, key, parent } = path;
    if (enclosingFunction(path) || (key !== 'arguments' && key !== 'value')) return false;
    if (isFunction(node)) return !node.generator && !isSpy(parent!);
    return (
      isSpy(path) || (key === 'arguments' && /^(?:Array|Object|New)Expression$/.test(node.type))
    );
  });
  const path = candidates.find(isSpy) ?? values.random.pick(candidates);
  if (!path || program.setUp.length >= MAX_STATEMENTS) return undefined;
  const { node } = path;
  const holder = path.parent!.node;
  const signature = isCallOrNew(holder) ? values.catalog.signaturesAt(holder)[0] : undefined;
  const parameter =
    signature && isCallOrNew(holder) && parameterAt(signature, positionIn(holder, node));
  const isCallback = isFunction(node) || isSpy(path);
  const declared = parameter && !parameter.isRest ? parameter.name : undefined;
  const wish = declared ?? (isCallback ? 'callback' : 'input');
  const key = fieldNameOf(holder);
  const name = unusedName(key && /^\w+$/.test(key) ? `${key}Spy` : wish, program.text);
  const statement = [...program.setUp, program.subject].find((it) => endOf(it) >= endOf(node))!;
  if (freeNames(node).has(name)) return undefined;
  const value = isFunction(node) ? `${mockApi}.fn(${program.textOf(node)})` : program.textOf(node);
  const start = startOf(statement);
  return program.edited([
    { start, end: start, text: `const ${name} = ${value};\n` },
    replacing(node, name),
  ]);
}

/** Looks at a spy only after pending callbacks have had their turn. */
export function lookLater(program: Program, { values }: Extension): Program | undefined {
  const spies = [...program.text.matchAll(/const (\w+) = \w+\.fn\(/g)].map(([, name]) => name!);
  if (spies.length === 0 || program.text.includes(WAIT)) return undefined;
  const text = `${program.textOf(program.subject)};\n${WAIT}\n${values.random.pick(spies)}`;
  return program.edited([replacing(program.subject, text)]);
}

/** Repeats, drops or goes back to one of the program's calls. */
export function rearrange(
  program: Program,
  { values: { random } }: Extension,
): Program | undefined {
  const { subject, setUp } = program;
  const text = program.textOf(subject);
  const calls = setUp.filter(({ type }) => type === 'ExpressionStatement');
  const call = random.pick(calls);
  if (setUp.length >= MAX_STATEMENTS || (call && random.chance(0.4)))
    return call && program.edited([replacing(call, '')]);
  const again = call && random.chance(0.6) ? program.textOf(call).replace(/;$/, '') : text;
  return setUp.length > 0 ? program.edited([replacing(subject, `${text};\n${again}`)]) : undefined;
}
