// Changes one value in a program.
import type { Node } from '@babel/types';
import { propertyName, rootName } from '../../../analysis/nodes.ts';
import { endOf, isFunction, startOf, type Path } from '../../../analysis/path.ts';
import type { Import } from '../../../analysis/imports.ts';
import { freeNames } from '../../../analysis/bindings.ts';
import { replacing } from '../../../analysis/text.ts';
import { cached } from '../../../model/memoized.ts';
import { isCallOrNew, positionIn, type Program } from './program.ts';
import { fieldNameOf, literalOf, OPEN, parameterAt, type Shape } from './shape.ts';
import { propertyText, type Values } from './values.ts';
import { varyString } from './vary-text.ts';

const DONOR_TRIES = 6;

export interface Variation {
  values: Values;
  /** Another program, to borrow from. */
  donor(): Program;
}

const calleeNameOf = ({ callee }: { callee: Node }): string =>
  propertyName(callee) ?? (callee.type === 'Identifier' ? callee.name : '');

/** Values in the same role, such as the first argument of `parse`, can stand in for each other. */
function roleOf({ node, parent, key }: Path): string | undefined {
  const holder = parent?.node;
  if (!holder) return undefined;
  if (key === 'arguments' && isCallOrNew(holder))
    return `${calleeNameOf(holder)}(${positionIn(holder, node)}`;
  if (key === 'value') return `${fieldNameOf(holder)}:`;
  if (holder.type === 'ArrayExpression') {
    // The items of a list within a list are often a pair, whose halves are unlike.
    const place = parent.key === 'elements' ? holder.elements.indexOf(node as never) : '';
    return `${roleOf(parent)}[${place}`;
  }
  const isHeld = key === 'init' || key === 'argument' || (key === 'body' && isFunction(holder));
  if (isHeld && node.type !== 'BlockStatement') return key;
  return key === 'object' && isCallOrNew(node) ? `${propertyName(holder)}.` : undefined;
}

const slotsOf = cached(({ paths }: Program) =>
  paths.flatMap((path) => {
    const isPattern = path.parent?.parent?.node.type === 'ObjectPattern';
    const isSign = path.parent?.node.type === 'UnaryExpression';
    const role = isPattern || isSign ? undefined : roleOf(path);
    return role ? [{ path, role }] : [];
  }),
);

export class Varier {
  readonly #program: Program;
  readonly #variation: Variation;
  readonly #values: Values;
  readonly #borrowed: Import[] = [];
  #oddness = 0;

  constructor(program: Program, variation: Variation) {
    this.#program = program;
    this.#variation = variation;
    this.#values = variation.values;
  }

  vary(): Program | undefined {
    const { random } = this.#values;
    const program = this.#program;
    const slots = slotsOf(program);
    const calls = program.paths.filter(({ node }) => isCallOrNew(node));
    const changesCall = slots.length === 0 || random.chance(0.12);
    const path = changesCall
      ? random.pick(calls)
      : random.weighted(
          slots.map((slot) => [literalOf(slot.path.node)?.text ? 3 : 1, slot.path] as const),
        );
    const text = path && (changesCall ? this.#call(path.node) : this.#value(path));
    if (!path || text === undefined) return undefined;
    const isShorthand =
      path.key === 'value' &&
      path.parent?.node.type === 'ObjectProperty' &&
      path.parent.node.shorthand;
    const needsParentheses = path.key === 'body' && text.startsWith('{');
    const whole = isShorthand ? `${program.textOf(path.node)}: ${text}` : text;
    return program.edited(
      [replacing(path.node, needsParentheses ? `(${whole})` : whole)],
      [...this.#values.imports, ...this.#borrowed],
      this.#oddness,
    );
  }

  /** The text of a piece of another program that needs none of that program's variables. */
  #borrow(accepts: (slot: { path: Path; role: string }) => boolean): string | undefined {
    for (let attempt = 0; attempt < DONOR_TRIES; attempt++) {
      const donor = this.#variation.donor();
      const node = this.#values.random.pick(slotsOf(donor).filter(accepts))?.path.node;
      if (!node) continue;
      const free = freeNames(node);
      if (donor.variables.some((name) => free.has(name))) continue;
      this.#borrowed.push(...donor.imports);
      return node.type === 'StringLiteral' ? JSON.stringify(node.value) : donor.textOf(node);
    }
    return undefined;
  }

  #shapeAt({ node, parent, key }: Path): Shape {
    const holder = parent?.node;
    if (!holder) return OPEN;
    if (key === 'arguments' && isCallOrNew(holder)) {
      const signature = this.#values.random.pick(this.#values.catalog.signaturesAt(holder));
      return parameterAt(signature ?? [], positionIn(holder, node))?.shape ?? OPEN;
    }
    let outer = key === 'value' ? this.#shapeAt(parent.parent!) : OPEN;
    if (key === 'elements') outer = this.#shapeAt(parent);
    while (outer.kind === 'union') outer = this.#values.random.pick(outer.of) ?? OPEN;
    if (outer.kind === 'array' || outer.kind === 'record') return outer.of;
    if (outer.kind !== 'object') return OPEN;
    return outer.fields.find(({ name }) => name === fieldNameOf(holder))?.shape ?? OPEN;
  }

  #value(path: Path): string | undefined {
    const values = this.#values;
    const { random } = values;
    const { node } = path;
    const role = roleOf(path);
    const shape = this.#shapeAt(path);
    const kind = literalOf(node)?.kind;
    const isLike = ({ path: other }: { path: Path }): boolean =>
      isCallOrNew(other.node) && rootName(other.node) === rootName(node);
    const ofAnotherKind = (): string => {
      this.#oddness++;
      return values.of(OPEN);
    };
    return random.weighted<() => string | undefined>([
      [kind || isCallOrNew(node) ? 10 : 0, () => this.#nearby(path)],
      [2, () => this.#borrow((slot) => slot.role === role)],
      [isCallOrNew(node) ? 4 : 0, () => this.#borrow(isLike)],
      [shape.kind === 'open' ? 0 : 4, () => values.of(shape)],
      [shape.kind === 'open' ? 1.2 : 0.3, ofAnotherKind],
      [0.3, () => random.pick(this.#program.variables)],
    ])();
  }

  #nearby(path: Path): string | undefined {
    const values = this.#values;
    const { random } = values;
    const { node } = path;
    const literal = literalOf(node);
    if (node.type === 'StringLiteral') {
      const borrow = (): string | undefined => {
        const isAnyRole = random.chance(0.2);
        const text = this.#borrow(
          (slot) => slot.path.node.type === node.type && (isAnyRole || slot.role === roleOf(path)),
        );
        return text && (JSON.parse(text) as string);
      };
      return JSON.stringify(varyString(node.value, values, borrow));
    }
    if (literal?.kind === 'number') {
      const own = Number(literal.text);
      const others = this.#program.paths.flatMap((it) =>
        it.node.type === 'NumericLiteral' ? it.node.value : [],
      );
      const near = [own + 1, own - 1, -own, own * 2, random.pick(others)];
      return String(
        random.chance(0.5) ? values.number() : Number(random.pick(near).toPrecision(12)),
      );
    }
    if (node.type === 'BooleanLiteral') return String(!node.value);
    if (node.type === 'TemplateLiteral') return values.of({ kind: 'string' });
    if (node.type === 'ArrayExpression') return `[${this.#items(path, node.elements).join(', ')}]`;
    if (node.type === 'ObjectExpression')
      return `{ ${this.#properties(path, node.properties).join(', ')} }`;
    if (isFunction(node)) return this.#function(node);
    return isCallOrNew(node) ? this.#call(node) : values.of(this.#shapeAt(path));
  }

  #items(path: Path, nodes: (Node | null)[]): string[] {
    const { random } = this.#values;
    const items = nodes.flatMap((node) => (node ? this.#program.textOf(node) : []));
    const at = random.below(items.length);
    const shape = this.#shapeAt(path);
    const another = (): string =>
      (random.chance(0.6) && this.#borrow(({ role }) => role === `${roleOf(path)}[`)) ||
      (shape.kind !== 'array' && items[at]) ||
      this.#values.of(shape.kind === 'array' ? shape.of : OPEN, 1);
    return random.weighted<() => string[]>([
      [4, () => items.toSpliced(random.below(items.length + 1), 0, another())],
      [2, () => items.toSpliced(at, 1)],
      [1, () => [...items, ...items.slice(at, at + 1)]],
      [1, () => items.toReversed()],
      [0.7, () => []],
    ])();
  }

  #properties(path: Path, nodes: Node[]): string[] {
    const values = this.#values;
    const { random } = values;
    const texts = nodes.map((node) => this.#program.textOf(node));
    const at = random.below(nodes.length);
    const chosen = nodes[at];
    const shape = this.#shapeAt(path);
    const field = shape.kind === 'object' ? random.pick(shape.fields) : undefined;
    const key = field?.name ?? values.key();
    const others = texts.filter((_, index) => fieldNameOf(nodes[index]!) !== key);
    const held = chosen?.type === 'ObjectProperty' ? this.#program.textOf(chosen.value) : undefined;
    const value = (): string =>
      (random.chance(0.5) && this.#borrow(({ role }) => role === `${key}:`)) ||
      (!field && random.chance(0.3) && held) ||
      values.of(field?.shape ?? OPEN, 1);
    const borrowKey = (): string[] => {
      const text = this.#borrow(
        (slot) => slot.role === roleOf(path) && slot.path.node.type === 'ObjectExpression',
      );
      const first = text?.slice(1, -1).trim().replace(/,$/, '');
      const isNew = first && !nodes.some((node) => first.includes(`${fieldNameOf(node)}:`));
      return isNew ? [...texts, first] : texts;
    };
    const rename = (): string[] => {
      const name = values.string() || key;
      const isTaken = nodes.some((node) => fieldNameOf(node) === name);
      return held && !isTaken ? texts.with(at, propertyText(name, held)) : texts;
    };
    return random.weighted<() => string[]>([
      [4, () => [...others, propertyText(key, value())]],
      [2, () => texts.toSpliced(at, 1)],
      [1.5, rename],
      [1, borrowKey],
    ])();
  }

  #function(node: Node & { body: Node }): string {
    const { random } = this.#values;
    const program = this.#program;
    const { body } = node;
    const around = (inner: Node, text: string): string =>
      program.text.slice(startOf(node), startOf(inner)) +
      text +
      program.text.slice(endOf(inner), endOf(node));
    const statement = body.type === 'BlockStatement' ? random.pick(body.body) : body;
    if (!statement || random.chance(0.65)) return this.#values.callback();
    // A callback that is called twice, or not at all.
    const text = program.textOf(statement).replace(/;$/, '');
    if (statement === body) return around(body, `{ ${text}; ${text}; }`);
    return around(statement, random.chance(0.5) ? `${text}; ${text};` : '');
  }

  #call(node: Node): string | undefined {
    if (!isCallOrNew(node)) return undefined;
    const values = this.#values;
    const { random } = values;
    const args = node.arguments.map((argument) => this.#program.textOf(argument));
    const signature = random.pick(values.catalog.signaturesAt(node));
    const role = `${calleeNameOf(node)}(${args.length}`;
    const next = signature && parameterAt(signature, args.length);
    const added = (): string =>
      this.#borrow((slot) => slot.role === role) ??
      // An option often names something that the other arguments hold.
      (random.chance(0.3) && !next?.isDeclared
        ? `[${this.#borrow(({ path }) => path.node.type === 'StringLiteral') ?? ''}]`
        : values.of(next?.shape ?? OPEN));
    const list = random.weighted<() => string>([
      [next || !signature ? 3 : 0, () => [...args, added()].join(', ')],
      [args.length > 0 ? 1.5 : 0, () => args.slice(0, -1).join(', ')],
      [signature ? 2 : 0, () => values.argumentsFor(signature ?? [])],
      [args.length > 1 ? 0.5 : 0, () => args.toReversed().join(', ')],
    ])();
    const prefix = node.type === 'NewExpression' ? 'new ' : '';
    return `${prefix}${this.#program.textOf(node.callee)}(${list})`;
  }
}
