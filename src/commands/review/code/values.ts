// Works out the value of an expression from literals alone. None of the project's code is run.
import type { Function as FunctionNode, Node } from '@babel/types';
import { bare, dottedName, isMember, propertyName, writtenName } from '../../../analysis/nodes.ts';
import { isFunction } from '../../../analysis/path.ts';
import type { Binding } from '../../../analysis/bindings.ts';
import { bindingOf, onlyValueOf } from '../../../analysis/modules/variables.ts';
import { BINARY, CONSTANTS, FUNCTIONS, methodOf, UNARY } from './built-ins.ts';
import { definitionOf, importOf } from '../../../analysis/modules/definitions.ts';
import { moduleOf, returnedBy } from '../../../analysis/modules/module.ts';

const MAX_STEPS = 20_000;
const MAX_DEPTH = 60;
const MAX_STRING_LENGTH = 100_000;

/** A value that could be worked out. */
export interface Known {
  value: unknown;
}

/** The values of parameters and loop variables, by the identifier that declares each. */
export type Locals = ReadonlyMap<Node, Known>;
export const NO_LOCALS: Locals = new Map();

/** Stands in an array or an object for a part that is not known. It equals nothing. */
export const UNKNOWN = Symbol('unknown');

function bounded(value: unknown): Known {
  if (typeof value === 'string' && value.length > MAX_STRING_LENGTH) throw UNKNOWN;
  return { value };
}

const arrayOf = (items: Known[]): Known => ({ value: items.map(({ value }) => value) });

function partOf(whole: Known, key: Known): Known {
  const [holder, name] = [Object(whole.value) as Record<string, unknown>, String(key.value)];
  const isReadable = Object.hasOwn(holder, name) || name === 'size' || !(name in holder);
  if (whole.value === undefined || whole.value === null || !isReadable || holder[name] === UNKNOWN)
    throw UNKNOWN;
  return { value: holder[name] };
}

/** Gives the variables of a pattern their parts of a value. Those that are not known get none. */
export function bind(
  pattern: Node | null,
  known: Known | undefined,
  locals: Map<Node, Known>,
): void {
  if (!pattern || !known || known.value === UNKNOWN) return;
  if (pattern.type === 'Identifier') locals.set(pattern, known);
  else if (pattern.type === 'AssignmentPattern')
    bind(pattern.left, known.value === undefined ? evaluate(pattern.right, locals) : known, locals);
  else if (pattern.type === 'ArrayPattern' && Array.isArray(known.value))
    bindAll(
      pattern.elements,
      known.value.map((value: unknown) => ({ value })),
      locals,
    );
  else if (pattern.type === 'ObjectPattern') {
    for (const property of pattern.properties) {
      const name = writtenName(property);
      if (property.type === 'ObjectProperty' && name !== undefined)
        bind(
          property.value,
          attempt(() => partOf(known, { value: name })),
          locals,
        );
    }
  }
}

export function bindAll(
  patterns: (Node | null)[],
  values: (Known | undefined)[],
  locals: Map<Node, Known>,
): Locals {
  for (const [index, pattern] of patterns.entries()) {
    if (pattern?.type === 'RestElement') {
      const rest = values.slice(index).map((known) => known ?? { value: UNKNOWN });
      bind(pattern.argument, arrayOf(rest), locals);
    } else bind(pattern, index < values.length ? values[index] : { value: undefined }, locals);
  }
  return locals;
}

/** Whatever cannot be worked out, or would throw when run, is simply not known. */
function attempt(compute: () => Known): Known | undefined {
  try {
    return compute();
  } catch {
    return undefined;
  }
}

class Interpreter {
  readonly #trusts: (binding: Binding, value: unknown) => boolean;
  #steps = 0;
  #depth = 0;

  constructor(trusts: (binding: Binding, value: unknown) => boolean) {
    this.#trusts = trusts;
  }

  of(node: Node, locals: Locals): Known {
    if (++this.#steps > MAX_STEPS || this.#depth > MAX_DEPTH) throw UNKNOWN;
    this.#depth++;
    try {
      return this.#compute(bare(node), locals);
    } finally {
      this.#depth--;
    }
  }

  #compute(node: Node, locals: Locals): Known {
    switch (node.type) {
      case 'StringLiteral':
      case 'NumericLiteral':
      case 'BooleanLiteral':
        return { value: node.value };
      case 'BigIntLiteral':
        return { value: BigInt(node.value) };
      case 'NullLiteral':
        return { value: null };
      case 'TemplateLiteral': {
        const parts = node.expressions.map((part) => this.of(part, locals));
        const texts = node.quasis.map(
          ({ value }, index) => value.cooked + (parts[index] ? `${parts[index].value}` : ''),
        );
        return bounded(texts.join(''));
      }
      case 'Identifier':
        return this.#variable(node, node.name, locals);
      case 'UnaryExpression': {
        const operand = this.of(node.argument, locals);
        return { value: UNARY[node.operator]!(operand.value) };
      }
      case 'BinaryExpression': {
        const [left, right] = [this.of(node.left, locals), this.of(node.right, locals)];
        return bounded(BINARY[node.operator]!(left.value, right.value));
      }
      case 'LogicalExpression': {
        const left = this.of(node.left, locals);
        const goesOn = { '&&': left.value, '||': !left.value, '??': (left.value ?? null) === null };
        return goesOn[node.operator] ? this.of(node.right, locals) : left;
      }
      case 'ConditionalExpression': {
        const test = this.of(node.test, locals);
        return this.of(test.value ? node.consequent : node.alternate, locals);
      }
      case 'ArrayExpression':
        return arrayOf(this.list(node.elements, locals));
      case 'ObjectExpression':
        return this.#object(node.properties, locals);
      case 'MemberExpression':
      case 'OptionalMemberExpression': {
        const whole = attempt(() => this.of(node.object, locals));
        if (!whole) return this.#imported(node);
        return partOf(
          whole,
          node.computed ? this.of(node.property, locals) : { value: propertyName(node) },
        );
      }
      case 'NewExpression':
      case 'CallExpression':
      case 'OptionalCallExpression':
        return this.#call(node.callee, node.arguments, locals);
      default:
        throw UNKNOWN;
    }
  }

  list(nodes: (Node | null)[], locals: Locals): Known[] {
    return nodes.flatMap((node) => {
      if (!node) return [{ value: undefined }];
      if (node.type !== 'SpreadElement')
        return [attempt(() => this.of(node, locals)) ?? { value: UNKNOWN }];
      const whole = this.of(node.argument, locals);
      const items = [...(whole.value as unknown[])];
      if ((this.#steps += items.length) > MAX_STEPS) throw UNKNOWN;
      return items.map((value) => ({ value }));
    });
  }

  #object(properties: Node[], locals: Locals): Known {
    const entries = properties.flatMap((property): [string, unknown][] => {
      if (property.type === 'SpreadElement')
        return Object.entries(Object(this.of(property.argument, locals).value));
      if (property.type !== 'ObjectProperty') return [[writtenName(property) ?? '', UNKNOWN]];
      const key = writtenName(property) ?? String(this.of(property.key, locals).value);
      return [[key, this.list([property.value], locals)[0]!.value]];
    });
    return { value: Object.fromEntries(entries) };
  }

  #variable(node: Node, name: string, locals: Locals): Known {
    const binding = bindingOf(node);
    if (!binding) {
      if (CONSTANTS.has(name)) return { value: CONSTANTS.get(name) };
      throw UNKNOWN;
    }
    const known =
      locals.get(binding.id) ??
      (importOf(node) ? this.#imported(node) : this.#declared(binding, locals));
    if (!this.#trusts(binding, known.value)) throw UNKNOWN;
    return known;
  }

  #declared(binding: Binding, locals: Locals): Known {
    const { id, holder, writes } = binding;
    if (holder.type !== 'VariableDeclarator') throw UNKNOWN;
    const value = holder.id === id ? onlyValueOf(binding) : writes.length === 0 && holder.init;
    if (!value) throw UNKNOWN;
    const parts = new Map<Node, Known>();
    bind(holder.id, this.of(value, locals), parts);
    if (!parts.has(id)) throw UNKNOWN;
    return parts.get(id)!;
  }

  /** What a test takes from the implementation is not the test's own value, so it is not known. */
  #imported(node: Node): Known {
    const definition = definitionOf(node);
    const [from, to] = [moduleOf(node), moduleOf(definition)];
    if (from === to || (to.isImplementation && !from.isImplementation)) throw UNKNOWN;
    return this.of(definition, NO_LOCALS);
  }

  #call(callee: Node, argumentNodes: Node[], locals: Locals): Known {
    const name = dottedName(callee) ?? '';
    const global = bindingOf(isMember(callee) ? callee.object : callee)
      ? undefined
      : FUNCTIONS.get(name);
    const receiver = !global && isMember(callee) ? this.of(callee.object, locals) : undefined;
    const call = global ?? (receiver && methodOf(receiver.value, propertyName(callee) ?? ''));
    if (!call) throw UNKNOWN;
    const values = argumentNodes.map((argument) =>
      isFunction(argument) ? this.#callback(argument, locals) : this.of(argument, locals).value,
    );
    return bounded(call(...values));
  }

  #callback(callback: FunctionNode, locals: Locals): (...values: unknown[]) => unknown {
    const [result, other] = returnedBy(callback);
    if (!result || other) throw UNKNOWN;
    return (...values) => {
      const given = values.map((value) => ({ value }));
      return this.of(result, bindAll(callback.params, given, new Map(locals))).value;
    };
  }
}

/** `trusts` can refuse a variable, such as one whose object may have been changed since. */
export const evaluate = (
  node: Node,
  locals: Locals = NO_LOCALS,
  trusts: (binding: Binding, value: unknown) => boolean = () => true,
): Known | undefined => attempt(() => new Interpreter(trusts).of(node, locals));

/** The values of a call's arguments, with spreads laid out. */
export function evaluateAll(nodes: Node[], locals: Locals): (Known | undefined)[] {
  const list = attempt(() => ({ value: new Interpreter(() => true).list(nodes, locals) }));
  const values = (list?.value as Known[] | undefined) ?? nodes.map(() => undefined);
  return values.map((known) => (known?.value === UNKNOWN ? undefined : known));
}

/** Known in full. */
export function constantOf(node: Node, locals: Locals = NO_LOCALS): Known | undefined {
  const known = evaluate(node, locals);
  return known && !leavesOf(known.value).includes(UNKNOWN) ? known : undefined;
}

/** The primitive values inside a value. */
export function leavesOf(value: unknown): unknown[] {
  if (typeof value !== 'object' || value === null) return [value];
  return (value instanceof Map || value instanceof Set ? [...value] : Object.values(value)).flatMap(
    leavesOf,
  );
}
