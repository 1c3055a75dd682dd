// Works out the value of an expression from literals alone. None of the project's code is run.
import type { Node } from '@babel/types';
import type { Binding } from '../../../analysis/bindings.ts';
import { definitionOf, importOf } from '../../../analysis/modules/definitions.ts';
import { moduleOf, parentOf } from '../../../analysis/modules/module.ts';
import { bindingOf, onlyValueOf } from '../../../analysis/modules/variables.ts';
import { bare, dottedName, isMember, writtenName } from '../../../analysis/nodes.ts';
import type { AnyFunction } from '../../../worker/patch.ts';

const MAX_STEPS = 20_000;
const MAX_DEPTH = 60;
const MAX_STRING_LENGTH = 100_000;

/** A value that could be worked out. */
export interface Known {
  value: unknown;
}

/** The values that a row of a table gives, by the parameter or the loop's pattern that takes each. */
export type Locals = ReadonlyMap<Node, unknown>;
export const NO_LOCALS: Locals = new Map();

/** Stands for a value that is not known, also as a part of an array or an object. */
export const UNKNOWN = Symbol('unknown');

const CONSTANTS = new Map(Object.entries({ undefined, NaN: Number.NaN, Infinity }));
/** The operators and functions with which tables and expected values are commonly written. */
const OPERATIONS = new Map<string, AnyFunction>([
  ['-a', (a) => -a],
  ['!a', (a) => !a],
  ['+', (a, b) => a + b],
  ['-', (a, b) => a - b],
  ['*', (a, b) => a * b],
  ['/', (a, b) => a / b],
  ['**', (a, b) => Number(a) ** Number(b)],
  ['===', (a, b) => a === b],
  ['Map', (entries) => new Map(entries)],
  ['Set', (items) => new Set(items)],
  ['JSON.parse', JSON.parse],
  ['Object.entries', Object.entries],
  ['Object.freeze', (value) => value],
]);

function partOf(whole: unknown, key: unknown): unknown {
  if (whole === UNKNOWN || whole === undefined || whole === null || key === UNKNOWN) return UNKNOWN;
  const [holder, name] = [Object(whole) as Record<string, unknown>, String(key)];
  return Object.hasOwn(holder, name) || !(name in holder) ? holder[name] : UNKNOWN;
}

class Interpreter {
  readonly #locals: Locals;
  readonly #trusts: (binding: Binding, value: unknown) => boolean;
  #steps = 0;
  #depth = 0;

  constructor(locals: Locals, trusts: (binding: Binding, value: unknown) => boolean = () => true) {
    this.#locals = locals;
    this.#trusts = trusts;
  }

  /** Whatever would throw when run is simply not known. */
  of(node: Node): unknown {
    if (++this.#steps > MAX_STEPS || this.#depth > MAX_DEPTH) return UNKNOWN;
    this.#depth++;
    try {
      const value = this.#compute(bare(node));
      return typeof value === 'string' && value.length > MAX_STRING_LENGTH ? UNKNOWN : value;
    } catch {
      return UNKNOWN;
    } finally {
      this.#depth--;
    }
  }

  /** With spreads laid out. One that is not known stands as a single item. */
  list(nodes: (Node | null)[]): unknown[] {
    return nodes.flatMap((node) => {
      if (node?.type !== 'SpreadElement') return [node ? this.of(node) : undefined];
      const items = this.of(node.argument);
      return Array.isArray(items) && (this.#steps += items.length) < MAX_STEPS ? items : [UNKNOWN];
    });
  }

  #compute(node: Node): unknown {
    switch (node.type) {
      case 'StringLiteral':
      case 'NumericLiteral':
      case 'BooleanLiteral':
        return node.value;
      case 'BigIntLiteral':
        return BigInt(node.value);
      case 'NullLiteral':
        return null;
      case 'TemplateLiteral': {
        const raw = node.quasis.map(({ value }) => value.cooked ?? '');
        return this.#apply((...parts) => String.raw({ raw }, ...parts), node.expressions);
      }
      case 'Identifier':
        return this.#variable(node, node.name);
      case 'UnaryExpression':
        return this.#apply(OPERATIONS.get(`${node.operator}a`), [node.argument]);
      case 'BinaryExpression':
        return this.#apply(OPERATIONS.get(node.operator), [node.left, node.right]);
      case 'ArrayExpression':
        return this.list(node.elements);
      case 'ObjectExpression':
        return Object.fromEntries(node.properties.flatMap((it) => this.#entriesOf(it)));
      case 'MemberExpression':
      case 'OptionalMemberExpression': {
        const whole = this.of(node.object);
        if (whole === UNKNOWN) return this.#imported(node);
        return partOf(whole, node.computed ? this.of(node.property) : writtenName(node.property));
      }
      case 'NewExpression':
      case 'CallExpression': {
        const isGlobal = !bindingOf(isMember(node.callee) ? node.callee.object : node.callee);
        return this.#apply(
          isGlobal && OPERATIONS.get(dottedName(node.callee) ?? ''),
          node.arguments,
        );
      }
      default:
        return UNKNOWN;
    }
  }

  #apply(operation: AnyFunction | false | undefined, operands: Node[]): unknown {
    const values = operation ? this.list(operands) : [];
    return operation && !values.includes(UNKNOWN) ? operation(...values) : UNKNOWN;
  }

  #entriesOf(property: Node): [string, unknown][] {
    const key =
      writtenName(property) ?? ('key' in property && property.key && this.of(property.key));
    const value = property.type === 'ObjectProperty' ? this.of(property.value) : UNKNOWN;
    const spread =
      property.type === 'SpreadElement' ? this.of(property.argument) : { [String(key)]: value };
    if (key === UNKNOWN || spread === UNKNOWN) throw new Error('The keys are not known.');
    return Object.entries(Object(spread));
  }

  #variable(node: Node, name: string): unknown {
    const binding = bindingOf(node);
    if (!binding) return CONSTANTS.has(name) ? CONSTANTS.get(name) : UNKNOWN;
    const only = onlyValueOf(binding);
    const own = (): unknown => (binding.writes.length > 0 ? UNKNOWN : this.#takenBy(binding.id));
    const value = importOf(node) ? this.#imported(node) : only ? this.of(only) : own();
    return this.#trusts(binding, value) ? value : UNKNOWN;
  }

  /** The value that a parameter, or a variable or any other part of a pattern, is given. */
  #takenBy(pattern: Node): unknown {
    if (this.#locals.has(pattern)) return this.#locals.get(pattern);
    const parent = parentOf(pattern);
    const outer = parent?.type === 'ObjectProperty' && parentOf(parent);
    if (outer) return partOf(this.#takenBy(outer), writtenName(parent) ?? UNKNOWN);
    if (parent?.type === 'ArrayPattern')
      return partOf(this.#takenBy(parent), (parent.elements as Node[]).indexOf(pattern));
    if (parent?.type === 'AssignmentPattern') {
      const given = this.#takenBy(parent);
      return given === undefined ? this.of(parent.right) : given;
    }
    return parent?.type === 'VariableDeclarator' && parent.init ? this.of(parent.init) : UNKNOWN;
  }

  /** What a test takes from the implementation is not the test's own value, so it is not known. */
  #imported(node: Node): unknown {
    const definition = definitionOf(node);
    const [from, to] = [moduleOf(node), moduleOf(definition)];
    const isForeign = from === to || (to.isImplementation && !from.isImplementation);
    return isForeign ? UNKNOWN : this.of(definition);
  }
}

const known = (value: unknown): Known | undefined => (value === UNKNOWN ? undefined : { value });

/** `trusts` can refuse a variable, such as one whose object may have been changed since. */
export const evaluate = (
  node: Node,
  locals: Locals = NO_LOCALS,
  trusts?: (binding: Binding, value: unknown) => boolean,
): Known | undefined => known(new Interpreter(locals, trusts).of(node));

/** The values of a call's arguments, each of which may be `UNKNOWN`. */
export const evaluateAll = (nodes: Node[], locals: Locals = NO_LOCALS): unknown[] =>
  new Interpreter(locals).list(nodes);

/** Undefined unless the value is known in full. */
export function constantOf(node: Node, locals: Locals = NO_LOCALS): Known | undefined {
  const found = evaluate(node, locals);
  return found && !leavesOf(found.value).includes(UNKNOWN) ? found : undefined;
}

/** The primitive values inside a value. */
export function leavesOf(value: unknown): unknown[] {
  if (typeof value !== 'object' || value === null) return [value];
  const isCollection = value instanceof Map || value instanceof Set;
  return (isCollection ? [...value] : Object.values(value)).flatMap(leavesOf);
}
