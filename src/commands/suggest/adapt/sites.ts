// The values that a scenario is given: arguments, props, mock results and the fields of fixtures.
import type * as t from '@babel/types';
import {
  bare,
  dottedName,
  isCall,
  isMember,
  isNamed,
  propertyName,
  rootName,
  withoutTypes,
} from '../../../analysis/nodes.ts';
import {
  closest,
  endOf,
  isFunction,
  nodesIn,
  ownNodesIn,
  pathsIn,
  startOf,
} from '../../../analysis/path.ts';
import { applyEdits, replacing, textOf } from '../../../analysis/text.ts';
import type { Catalog } from '../inputs/catalog.ts';
import { isAssertion } from '../inputs/names.ts';
import { isCallOrNew, type CallOrNew } from '../inputs/program.ts';
import { fieldNameOf, parameterAt, type Field, type Shape } from '../inputs/shape.ts';
import { propertyText } from '../inputs/values.ts';
import type { Trace } from '../worker/observation.ts';
import { accessorOf, type ValueSnapshot } from '../worker/snapshot.ts';
import { isQuery } from './cut.ts';
import type { Scenario } from './scenario.ts';
import { chainOf } from './suite.ts';
import { isDate, spliced, withItem, withoutItem, type Written } from './written.ts';

const MAX_DEPTH = 5;
/** Stands in an outline for what cannot be written out. */
const OPAQUE = '$opaque';
const ANSWERS = /^mock(Resolved|Return)Value(?:Once)?$/;

interface Place {
  /** Names the place within its scenario. Those of its parts start alike. */
  key: string;
  /** What the code or the tests call it, if anything. */
  name: string;
  /** Places with the same slot take the same kind of value throughout a suite. */
  slot: string;
  shape?: Shape;
  /** The scenario's text with another value here. */
  put(text: string): string;
  /** The scenario's text without the value, where it can be left out. */
  without?: string;
  /** Where the value is what a mock gives: the scenario's text in which the mock fails. */
  failing?: string;
}

/** `value` is absent where the scenario passes nothing. */
export interface Site extends Place {
  value?: Written;
}

function outlineOf({ type, text, parts }: ValueSnapshot): string {
  if (text !== undefined || type !== 'record') return text ?? OPAQUE;
  const fields = [...parts!].filter(([key]) => key.startsWith('.'));
  return `{ ${fields.map(([key, part]) => `${key.slice(1)}: ${outlineOf(part)}`).join(', ')} }`;
}

const fieldsOf = (shape: Shape | undefined): Field[] =>
  shape?.kind === 'union'
    ? shape.of.flatMap(fieldsOf)
    : shape?.kind === 'object'
      ? shape.fields
      : [];

const returnedBy = (maker: t.Function): t.Node[] =>
  maker.body.type === 'BlockStatement'
    ? ownNodesIn(maker).flatMap((it) => (it.type === 'ReturnStatement' && it.argument) || [])
    : [maker.body];

class Collector {
  readonly sites: Site[] = [];
  readonly #scenario: Scenario;
  readonly #catalog: Catalog;
  readonly #trace: Pick<Trace, 'fixtures' | 'answers'>;
  /** Properties that the code reads, for objects whose type is not declared. */
  readonly #keys: string[];
  readonly #visited = new Set<t.Node>();
  readonly #counts = new Map<string, number>();

  constructor(
    scenario: Scenario,
    catalog: Catalog,
    trace: Pick<Trace, 'fixtures' | 'answers'>,
    keys: string[],
  ) {
    this.#scenario = scenario;
    this.#catalog = catalog;
    this.#trace = trace;
    this.#keys = keys;
    for (const statement of scenario.root.body.toReversed()) {
      const actions =
        statement.type === 'VariableDeclaration'
          ? statement.declarations.flatMap(({ init }) => init ?? [])
          : statement.type === 'ExpressionStatement'
            ? [statement.expression]
            : [];
      for (const action of actions) if (!this.#visited.has(action)) this.#visitAction(bare(action));
    }
    for (const [path, answer] of trace.answers) this.#visitUnstatedAnswer(path, answer);
    this.#visitConstruction();
  }

  #own(node: t.Node): [Written, Pick<Place, 'put'>] {
    const { text: source } = this.#scenario;
    return [{ node, source }, { put: (text) => applyEdits(source, [replacing(node, text)]) }];
  }

  #parsed(text: string): Written {
    const node = this.#scenario.suite.expressionOf(text);
    return node ? { node, source: `(${text})` } : this.#parsed(OPAQUE);
  }

  #visitAction(node: t.Node): void {
    const [written, place] = this.#own(node);
    if (isCallOrNew(node) && !isDate(node)) this.#visitCall(written, place.put, 0);
    if (node.type !== 'AssignmentExpression') return;
    const name = propertyName(node.left) ?? dottedName(node.left) ?? '';
    const [right, { put }] = this.#own(node.right);
    this.#visit(right, { key: `${name}=`, name, slot: name, put }, 0);
  }

  #visitCall(written: Written, put: Place['put'], depth: number, holder?: Place): void {
    const { source } = written;
    const call = written.node as CallOrNew;
    if (
      isQuery(call) ||
      isAssertion(call) ||
      (/^(?:find\w*|get|spyOn)$/.test(propertyName(call.callee) ?? '') &&
        /^(?:screen|wrapper|vi|jest)$/.test(rootName(call) ?? ''))
    )
      return;
    const inner =
      (node: t.Node): Place['put'] =>
      (text) =>
        put(spliced(written, startOf(node), endOf(node), text));
    const receiver = isMember(call.callee) ? bare(call.callee.object) : undefined;
    if (receiver && isCallOrNew(receiver))
      this.#visitCall({ node: receiver, source }, inner(receiver), depth, holder);
    const callee = propertyName(call.callee) ?? dottedName(call.callee) ?? '';
    const [first] = call.arguments;
    const kind = ANSWERS.exec(callee)?.[1];
    if (kind && first && receiver) {
      const name =
        /([\w$]+)\W*$/.exec(
          textOf(source, receiver).replace(/ as .*|(?:vi|jest)\.fn\(\)$/s, ''),
        )?.[1] ??
        holder?.name ??
        this.#declaredName(call);
      const failing =
        kind === 'Resolved'
          ? put(
              `${textOf(source, call.callee).replace(/Resolved(?=Value\w*$)/, 'Rejected')}(new Error("${name} failed"))`,
            )
          : undefined;
      return this.#visit(
        { node: first, source },
        { key: `${name}()`, name: `${name}()`, slot: `${name}()`, put: inner(first), failing },
        depth,
      );
    }
    const signatures = this.#catalog.signaturesAt(call);
    const signature = signatures.find(({ length }) => length >= call.arguments.length) ?? [];
    const count = (this.#counts.get(callee) ?? 0) + 1;
    this.#counts.set(callee, count);
    for (let position = 0; position <= call.arguments.length; position++) {
      const [node, parameter] = [call.arguments[position], parameterAt(signature, position)];
      // An overload that is too short for this argument has no say in its name.
      const isSure =
        signatures.length === 1 ||
        signatures.every((it) => !it[position] || it[position]?.name === parameter?.name);
      const place = {
        key: `${callee}#${count}/${position}`,
        name: (isSure && parameter?.name.replace(/^_/, '')) || holder?.name || '',
        slot: `${callee}/${position}`,
        shape: parameter?.isDeclared && signatures.length === 1 ? parameter.shape : undefined,
      };
      if (node) {
        const isOptional =
          position === call.arguments.length - 1 &&
          parameter &&
          (parameter.isOptional || !parameter.isDeclared);
        const without = isOptional ? put(withoutItem(written, call.arguments, node)) : undefined;
        this.#visit({ node, source }, { ...place, put: inner(node), without }, depth + 1);
      } else if (parameter) {
        const add = (text: string): string => put(withItem(written, call.arguments, text));
        this.sites.push({ ...place, shape: parameter.shape, put: add });
        this.#addFields([], { ...place, shape: parameter.shape }, (field) => add(`{ ${field} }`));
      }
    }
  }

  #declaredName(node: t.Node): string {
    const declarator = nodesIn(this.#scenario.root).find(
      (it) => it.type === 'VariableDeclarator' && it.init === node,
    );
    return (declarator?.type === 'VariableDeclarator' && dottedName(declarator.id)) || 'the mock';
  }

  #localValueOf({ node, source }: Written): t.Node | undefined {
    if (node.type !== 'Identifier' || source !== this.#scenario.text) return undefined;
    const declarators = this.#scenario.setUp.flatMap((it) =>
      it.type === 'VariableDeclaration' ? it.declarations : [],
    );
    return declarators.find(({ id }) => isNamed(id, node.name))?.init ?? undefined;
  }

  /** What a name from outside the test, or a call of a factory there, stands for. */
  #fixtureOf({ node }: Written): Written | undefined {
    const { suite, origin, locals } = this.#scenario;
    const name = node.type === 'Identifier' ? node.name : isCall(node) && dottedName(node.callee);
    if (!name || locals.includes(name)) return undefined;
    const value = suite.valueOf(name, origin.test.scope)?.node;
    const made = isCall(node)
      ? isFunction(value)
        ? returnedBy(value).map(withoutTypes)[0]
        : undefined
      : value;
    if (made?.type === 'ObjectExpression' || (made && !isCall(node) && isDate(made)))
      return { node: made, source: suite.source };
    const seen = !isCall(node) && this.#trace.fixtures.get(name);
    return seen && outlineOf(seen) !== OPAQUE ? this.#parsed(outlineOf(seen)) : undefined;
  }

  #visit(given: Written, place: Place, depth: number): void {
    const node = withoutTypes(given.node);
    const written = { node, source: given.source };
    const put =
      node === given.node
        ? place.put
        : (text: string) => place.put(spliced(given, startOf(node), endOf(node), text));
    if (depth > MAX_DEPTH || node.type === 'SpreadElement' || isNamed(node, OPAQUE)) return;
    const local = this.#localValueOf(written);
    if (local) {
      if (this.#visited.has(local)) return;
      this.#visited.add(local);
      const [value, own] = this.#own(local);
      return this.#visit(
        value,
        { ...place, ...own, name: place.name || (node as t.Identifier).name },
        depth,
      );
    }
    const fixture = this.#fixtureOf(written);
    const name =
      place.name ||
      (node.type === 'Identifier' && fixture?.node.type === 'ObjectExpression' ? node.name : '');
    this.sites.push({ ...place, name, put, value: fixture && !isCall(node) ? fixture : written });
    const whole = { ...place, name, put };
    if (fixture) this.#visitFixture(written, fixture, whole, depth);
    else if (node.type === 'ObjectExpression') this.#visitObject(written, whole, depth);
    else if (node.type === 'ArrayExpression') this.#visitArray(written, whole, depth);
    else if (node.type === 'JSXElement') this.#visitElement(written, put, depth);
    else if (isCallOrNew(node) && !isDate(node) && propertyName(node.callee) !== 'repeat')
      this.#visitCall(written, put, depth, whole);
    else if (isFunction(node))
      for (const result of returnedBy(node)) {
        const own = {
          key: `${place.key}/()`,
          name: `${name || 'the callback'}()`,
          slot: `${name}()`,
          shape: place.shape?.kind === 'function' ? place.shape.of : undefined,
        };
        const putResult = (text: string): string =>
          put(
            spliced(
              written,
              startOf(result),
              endOf(result),
              result === node.body && text.startsWith('{') && result.type !== 'ObjectExpression'
                ? `(${text})`
                : text,
            ),
          );
        this.#visit(
          { node: result, source: written.source },
          { ...own, put: putResult },
          depth + 1,
        );
      }
  }

  #fieldPlace(holder: Pick<Place, 'key' | 'shape'>, name: string): Omit<Place, 'put'> {
    const shapes = fieldsOf(holder.shape)
      .filter((it) => it.name === name)
      .map(({ shape }) => shape);
    const of = shapes.length > 0 ? shapes : this.#catalog.types.shapesOfField(name);
    return {
      key: `${holder.key}/${name}`,
      name,
      slot: name,
      shape: of.length > 1 ? { kind: 'union', of } : of[0],
    };
  }

  /** Sites for the fields that an object could have besides. */
  #addFields(
    present: string[],
    holder: Pick<Place, 'key' | 'shape'>,
    add: (field: string) => string,
    write = propertyText,
  ): void {
    const declared = fieldsOf(holder.shape).map(({ name }) => name);
    for (const name of new Set(declared.length > 0 ? declared : this.#keys))
      if (!present.includes(name))
        this.sites.push({
          ...this.#fieldPlace(holder, name),
          put: (text) => add(write(name, text)),
        });
  }

  /** Sites for the fields that come from a fixture, each of which `add` can override. Returns their names. */
  #overrides(
    base: string,
    fixture: Written,
    present: string[],
    holder: Pick<Place, 'key' | 'shape'>,
    add: (name: string, text: string) => string,
    depth: number,
  ): string[] {
    const properties = fixture.node.type === 'ObjectExpression' ? fixture.node.properties : [];
    return properties.flatMap((property) => {
      const name = fieldNameOf(property);
      if (!name || present.includes(name) || property.type !== 'ObjectProperty') return name ?? [];
      const value = { node: withoutTypes(property.value), source: fixture.source };
      const place = { ...this.#fieldPlace(holder, name), put: (text: string) => add(name, text) };
      if (value.node.type !== 'ObjectExpression' || depth > MAX_DEPTH)
        this.#visit(value, place, depth + 1);
      else {
        this.sites.push({ ...place, value });
        const path = base + accessorOf(name);
        this.#overrides(
          path,
          value,
          [],
          place,
          (key, text) => add(name, `{ ...${path}, ${propertyText(key, text)} }`),
          depth + 1,
        );
      }
      return name;
    });
  }

  #visitFixture(use: Written, fixture: Written, place: Place, depth: number): void {
    const { node, source } = use;
    const base = textOf(source, node);
    if (fixture.node.type === 'ArrayExpression') return this.#visitArray(fixture, place, depth);
    if (fixture.node.type !== 'ObjectExpression') return;
    const given = isCall(node) ? node.arguments[0] : undefined;
    const takesOverrides =
      isCall(node) &&
      (given
        ? given.type === 'ObjectExpression'
        : fixture.node.properties.some(({ type }) => type === 'SpreadElement'));
    let present: string[] = [];
    let add = (field: string): string => place.put(`{ ...${base}, ${field} }`);
    if (takesOverrides && given?.type === 'ObjectExpression') {
      const put = (text: string): string =>
        place.put(spliced(use, startOf(given), endOf(given), text));
      present = this.#visitProperties({ node: given, source }, { ...place, put }, depth);
      add = (field) => put(withItem({ node: given, source }, given.properties, field));
    } else if (takesOverrides) add = (field) => place.put(withItem(use, [], `{ ${field} }`));
    else if (isCall(node)) this.#visitCall(use, place.put, depth, place);
    const inherited = this.#overrides(
      base,
      fixture,
      present,
      place,
      (name, text) => add(propertyText(name, text)),
      depth,
    );
    this.#addFields([...present, ...inherited], place, add);
  }

  /** Returns the names of the properties. */
  #visitProperties(written: Written, place: Place, depth: number): string[] {
    const { properties } = written.node as t.ObjectExpression;
    return properties.flatMap((property) => {
      const name = fieldNameOf(property);
      if (!name || property.type !== 'ObjectProperty') return name ?? [];
      const { value, shorthand } = property;
      const put = (text: string): string =>
        place.put(
          spliced(written, startOf(value), endOf(value), shorthand ? `${name}: ${text}` : text),
        );
      const isRequired = fieldsOf(place.shape).some((it) => it.name === name && !it.isOptional);
      const without = isRequired
        ? undefined
        : place.put(withoutItem(written, properties, property));
      this.#visit(
        { node: value, source: written.source },
        { ...this.#fieldPlace(place, name), put, without },
        depth + 1,
      );
      return name;
    });
  }

  #visitSpreads(
    items: t.Node[],
    source: string,
    present: string[],
    holder: Pick<Place, 'key' | 'shape'>,
    add: (name: string, text: string) => string,
    depth: number,
  ): void {
    for (const item of items) {
      if (item.type !== 'SpreadElement' && item.type !== 'JSXSpreadAttribute') continue;
      const use = { node: item.argument, source };
      const local = this.#localValueOf(use);
      const fixture = local ? { node: withoutTypes(local), source } : this.#fixtureOf(use);
      if (fixture)
        present.push(
          ...this.#overrides(textOf(source, item.argument), fixture, present, holder, add, depth),
        );
    }
  }

  #visitObject(written: Written, place: Place, depth: number): void {
    const { properties } = written.node as t.ObjectExpression;
    const add = (field: string): string => place.put(withItem(written, properties, field));
    const present = this.#visitProperties(written, place, depth);
    this.#visitSpreads(
      properties,
      written.source,
      present,
      place,
      (name, text) => add(propertyText(name, text)),
      depth,
    );
    this.#addFields(present, place, add);
  }

  #visitArray(written: Written, place: Place, depth: number): void {
    const items = (written.node as t.ArrayExpression).elements.filter((it) => it !== null);
    const { shape } = place;
    // A list of entries, each with a name and a value.
    const label =
      items.length === 2 && items[0]!.type === 'StringLiteral' && place.key.endsWith(']')
        ? items[0]!.value
        : undefined;
    for (const [position, item] of items.slice(0, 6).entries()) {
      // The name of such a pair says what the test is about.
      if (label !== undefined && position === 0) continue;
      const own = {
        key: `${place.key}/[${position}]`,
        name: label ?? (place.name && `${place.name}[${position}]`),
        slot: label ?? `${place.slot}[]`,
        shape:
          shape?.kind === 'array'
            ? shape.of
            : shape?.kind === 'tuple'
              ? shape.of[position]
              : undefined,
        put: (text: string) => place.put(spliced(written, startOf(item), endOf(item), text)),
      };
      this.#visit({ node: item, source: written.source }, own, depth + 1);
    }
  }

  #visitElement(written: Written, put: Place['put'], depth: number): void {
    const { source } = written;
    const { openingElement, children } = written.node as t.JSXElement;
    const { name: tag, attributes } = openingElement;
    const component = textOf(source, tag);
    const holder = {
      key: `<${component}>`,
      shape: this.#catalog.signaturesOf(component)[0]?.[0]?.shape,
    };
    const write = (name: string, text: string): string =>
      text === 'true'
        ? name
        : /^(['"])[^'"\\&]*\1$/.test(text)
          ? `${name}="${text.slice(1, -1)}"`
          : `${name}={${text}}`;
    const end = endOf(attributes.at(-1) ?? tag);
    const add = (attribute: string): string => put(spliced(written, end, end, ` ${attribute}`));
    const present = attributes.flatMap((attribute, position) => {
      if (attribute.type !== 'JSXAttribute') return [];
      const name = textOf(source, attribute.name);
      const node =
        attribute.value?.type === 'JSXExpressionContainer'
          ? attribute.value.expression
          : attribute.value;
      const place = {
        ...this.#fieldPlace(holder, name),
        put: (text: string) =>
          put(spliced(written, startOf(attribute), endOf(attribute), write(name, text))),
        without: put(
          spliced(written, endOf(attributes[position - 1] ?? tag), endOf(attribute), ''),
        ),
      };
      this.#visit(node ? { node, source } : this.#parsed('true'), place, depth + 1);
      return name;
    });
    this.#visitSpreads(
      attributes,
      source,
      present,
      holder,
      (name, text) => add(write(name, text)),
      depth,
    );
    if (/^[A-Z]/.test(component)) this.#addFields([...present, 'children'], holder, add, write);
    for (const child of children)
      if (child.type === 'JSXElement')
        this.#visitElement(
          { node: child, source },
          (text) => put(spliced(written, startOf(child), endOf(child), text)),
          depth,
        );
  }

  /** How the set-up writes the value that a mock gives. */
  #statedAnswer(name: string): Written | undefined {
    const { suite, origin } = this.#scenario;
    const paths = chainOf(origin.test.scope).flatMap(({ setUp }) =>
      setUp.flatMap((it) => pathsIn(it)),
    );
    const stated = paths.findLast((path) => {
      const { node } = path;
      if (!isCall(node) || !ANSWERS.test(propertyName(node.callee) ?? '') || !node.arguments[0])
        return false;
      const property = closest(path, (it) => it.node.type === 'ObjectProperty')?.node;
      return (
        suite
          .textOf(node.callee)
          .split(/[^\w$]+/)
          .includes(name) ||
        (property && fieldNameOf(property) === name)
      );
    })?.node;
    return isCall(stated) ? { node: stated.arguments[0]!, source: suite.source } : undefined;
  }

  /** A mock that was called and that the scenario leaves as the set-up made it. */
  #visitUnstatedAnswer(path: string, answer: { value: ValueSnapshot; isAsync: boolean }): void {
    const { text, suite, origin, locals, setUp } = this.#scenario;
    const name = /([\w$]+)\W*$/.exec(path)![1]!;
    if (this.sites.some(({ key }) => key === `${name}()`)) return;
    const root = /^[\w$]+/.exec(path)![0];
    // A mock that outlives the test must not keep the value.
    const isKept = !locals.includes(root) && !suite.valueOf(root, origin.test.scope)?.isFresh;
    const mock = /\.mocked\(/.test(suite.source)
      ? `${suite.style.dialect.mockApi}.mocked(${path})`
      : path;
    const declaration = setUp.find(
      (it) =>
        it.type === 'VariableDeclaration' && new RegExp(`\\b${root}\\b`).test(textOf(text, it)),
    );
    const at = locals.includes(root) && declaration ? endOf(declaration) + 1 : 0;
    const stating = (how: string, value: string): string =>
      `${text.slice(0, at)}${mock}.mock${how}Value${isKept ? 'Once' : ''}(${value});\n${text.slice(at)}`;
    const isAsync = answer.isAsync || this.#catalog.isAwaited(name);
    const place = {
      key: `${name}()`,
      name: `${name}()`,
      slot: `${name}()`,
      put: (value: string) => stating(isAsync ? 'Resolved' : 'Return', value),
      failing: isAsync ? stating('Rejected', `new Error("${name} failed")`) : undefined,
    };
    if (answer.value.text === 'undefined') this.sites.push(place);
    else this.#visit(this.#statedAnswer(name) ?? this.#parsed(outlineOf(answer.value)), place, 0);
  }

  /** The options with which a hook builds the object under test. */
  #visitConstruction(): void {
    const { suite, origin, subject, text, locals } = this.#scenario;
    const name = rootName(subject);
    const made = name && !locals.includes(name) && suite.valueOf(name, origin.test.scope);
    if (!made || !made.isFresh || !isCallOrNew(made.node) || text.includes(`${name} =`)) return;
    const from = this.sites.length;
    this.#visitCall(
      { node: made.node, source: suite.source },
      (call) => `${name} = ${call};\n${text}`,
      1,
    );
    const isOption = ({ value }: Site): boolean => !value || value.node.type.endsWith('Literal');
    this.sites.push(...this.sites.splice(from).filter(isOption));
  }
}

export const sitesOf = (...args: ConstructorParameters<typeof Collector>): Site[] =>
  new Collector(...args).sites.filter((site) => !site.put('0').includes(OPAQUE));
