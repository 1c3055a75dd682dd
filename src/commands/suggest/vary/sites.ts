// The values that a scenario is given: arguments, props, mock results and the fields of fixtures.
import type * as t from '@babel/types';
import { definitionOf } from '../../../analysis/modules/definitions.ts';
import {
  ancestorsOf,
  isWithin,
  keyOf,
  returnedBy,
  sourceOf,
} from '../../../analysis/modules/module.ts';
import {
  bare,
  calleeName,
  dottedName,
  isCall,
  isMember,
  isNamed,
  isParenthesized,
  propertyName,
  receiverOf,
  rootName,
  withoutTypes,
  writtenName,
} from '../../../analysis/nodes.ts';
import { isTypeScript } from '../../../analysis/parse.ts';
import { contains, endOf, isFunction, nodesIn } from '../../../analysis/path.ts';
import { isRelative } from '../../../analysis/resolve.ts';
import { statementsOf } from '../../../analysis/tests/blocks.ts';
import { applyEdits, escapeRegExp, replacing } from '../../../analysis/text.ts';
import {
  fieldNameOf,
  fieldsOf,
  parameterAt,
  stringIn,
  type Shape,
} from '../../../analysis/types/shape.ts';
import type { Data } from '../../../worker/data.ts';
import { snapshotOf, type ValueSnapshot } from '../checks/snapshot.ts';
import type { Catalog } from '../code/catalog.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { chainOf } from '../scenario/suite.ts';
import {
  componentAt,
  declaratorsIn,
  declaredBy,
  edited,
  insertion,
  isCallOrNew,
  isChainedExpect,
  isChecking,
  isDate,
  isQuery,
  methodOf,
  withItem,
  withoutItem,
  type CallOrNew,
} from '../scenario/syntax.ts';
import { propertyText, type Trace } from '../worker/protocol.ts';
import { fieldLabel } from '../write/wording.ts';
import { measureOf } from './measures.ts';

/** Also ends the descent into a factory that calls itself. */
const MAX_SITES = 300;
const MAX_ITEMS = 6;
/** Stands in an outline for what cannot be written out. */
const UNWRITTEN = '$opaque';
const ANSWERS = /^mock(Resolved|Return)Value(?:Once)?$/;

/** Gives the scenario's text with other text in one place. */
type Put = (text: string) => string;

export interface Site {
  /** Names the place within its scenario. The keys of its parts start alike. */
  key: string;
  /** What the code or the tests call the value, if anything. */
  name: string;
  /** For a title, where the name needs that of what holds it, such as `lines.total`. */
  label?: string;
  /** Places with the same slot take the same kind of value throughout a suite. */
  slot: string;
  shape?: Shape;
  /** Absent where the scenario passes nothing. */
  value?: t.Node;
  put: Put;
  /** The scenario's text without the value, where it can be left out. */
  without?: string;
  /** Where the value is what a mock gives: the scenario's text in which that fails. */
  failing?: string;
}

type Holder = Pick<Site, 'key' | 'shape'> & Partial<Pick<Site, 'name' | 'label'>>;
/** Gives the scenario's text with one more field or prop. */
type AddField = (name: string, text: string) => string;

/** How to put text in the place of a part, given how to do so for the whole. */
const within =
  (whole: t.Node, put: Put, part: t.Node): Put =>
  (text) =>
    put(edited(whole, replacing(part, text)));

const answerOf = (mock: string) => ({ key: `${mock}()`, name: `${mock}()`, slot: `${mock}()` });

const failureOf = (name: string): string => `new Error("${name} failed")`;

function outlineOf({ type, text, parts = new Map() }: ValueSnapshot): string {
  if (text !== undefined || type !== 'record') return text ?? UNWRITTEN;
  const fields = [...parts].filter(([key]) => key.startsWith('.'));
  return `{ ${fields.map(([key, part]) => `${key.slice(1)}: ${outlineOf(part)}`).join(', ')} }`;
}

/** `find` for `repo.find.mockReturnValue(…)` and `{ find: vi.fn().mockReturnValue(…) }`. */
function mockNameAt(call: t.Node): string {
  const receiver = receiverOf(call, /^mock/);
  const mock = receiver && withoutTypes(receiver);
  if (mock && methodOf(mock).startsWith('mock') && methodOf(mock) !== 'mocked')
    return mockNameAt(mock);
  const target = isCall(mock) && methodOf(mock) !== 'fn' ? mock.arguments.at(-1) : mock;
  const own = target && (propertyName(target) ?? writtenName(withoutTypes(target)));
  const holder = ancestorsOf(call).find((it) => !isMember(it) && !isCall(it));
  const assigned = holder && ('id' in holder ? holder.id : 'left' in holder ? holder.left : holder);
  return own ?? (assigned && (propertyName(assigned) ?? writtenName(assigned))) ?? 'the mock';
}

function attributeText(name: string, text: string): string {
  if (text === 'true') return name;
  return /^(['"])[^'"\\&]*\1$/.test(text) ? `${name}="${text.slice(1, -1)}"` : `${name}={${text}}`;
}

class SiteCollector {
  readonly sites: Site[] = [];
  readonly #scenario: Scenario;
  readonly #catalog: Catalog;
  readonly #fixtures: Trace['fixtures'];
  /** Properties that the code reads, for objects whose type is not declared. */
  readonly #keys: string[];
  readonly #visited = new Set<t.Node>();
  readonly #counts = new Map<string, number>();

  constructor(
    scenario: Scenario,
    { fixtures, answers }: Pick<Trace, 'fixtures' | 'answers'>,
    keys: string[],
  ) {
    this.#scenario = scenario;
    this.#catalog = scenario.suite.catalog;
    this.#fixtures = fixtures;
    this.#keys = keys;
    this.#visitStatements(scenario.root.body.toReversed(), (node) => this.#putAt(node));
    for (const [path, answer] of Object.entries(answers)) this.#visitUnstatedAnswer(path, answer);
    this.#visitConstruction();
  }

  #putAt(node: t.Node): Put {
    return (text) => applyEdits(this.#scenario.text, [replacing(node, text)]);
  }

  /** An observed value, as a test would write it. */
  #written(data: Data | undefined): t.Node | undefined {
    const text = data === undefined ? UNWRITTEN : outlineOf(snapshotOf(data));
    return text === UNWRITTEN ? undefined : this.#scenario.suite.expressionOf(text);
  }

  #visitStatements(statements: t.Node[], putAt: (node: t.Node) => Put): void {
    const actions = statements.flatMap((it) =>
      it.type === 'ExpressionStatement'
        ? it.expression
        : declaratorsIn([it]).flatMap(({ init }) => init ?? []),
    );
    for (const action of actions) {
      if (this.#visited.has(action)) continue;
      const node = bare(action.type === 'YieldExpression' ? (action.argument ?? action) : action);
      if (isCallOrNew(node) && !isDate(node)) this.#visitCall(node, putAt(node));
      if (node.type !== 'AssignmentExpression') continue;
      const name = propertyName(node.left) ?? dottedName(node.left) ?? '';
      this.#visit(node.right, { key: `${name}=`, name, slot: name, put: putAt(node.right) });
    }
  }

  #visitCall(call: CallOrNew, put: Put, holderName = ''): void {
    const [callee, { suite }] = [methodOf(call), this.#scenario];
    if (isQuery(call) || isChecking(call) || callee === 'spyOn' || rootName(call) === 'screen')
      return;
    const receiver = isMember(call.callee) ? bare(call.callee.object) : undefined;
    if (isCallOrNew(receiver)) this.#visitCall(receiver, within(call, put, receiver), holderName);
    const [first] = call.arguments;
    if (ANSWERS.test(callee) && first) {
      const name = mockNameAt(call);
      const rejecting = sourceOf(call.callee).replace(/Resolved(?=Value\w*$)/, 'Rejected');
      const failing = callee.includes('Resolved')
        ? put(`${rejecting}(${failureOf(name)})`)
        : undefined;
      return this.#visit(first, { ...answerOf(name), put: within(call, put, first), failing });
    }
    if (isChainedExpect(call as t.Node)) return;
    const { imported = '', specifier = '.' } = suite.importNamed(rootName(call) ?? '') ?? {};
    // The project may have methods with the names of those in a library's chain.
    const isForeign = !isRelative(specifier) && !suite.catalog.exportNamed(imported);
    const signatures = isCall(receiver) && isForeign ? [] : suite.catalog.signaturesAt(call);
    const signature = signatures.find(({ length }) => length >= call.arguments.length) ?? [];
    const count = (this.#counts.get(callee) ?? 0) + 1;
    this.#counts.set(callee, count);
    // A library's `set('Authorization', token)` names its value.
    const isEntry = !signatures[0] && call.arguments.length === 2;
    const keyName = isEntry && stringIn(first)?.match(/^[\w-]+$/)?.[0];
    for (let position = keyName ? 1 : 0; position <= call.arguments.length; position++) {
      const [node, parameter] = [call.arguments[position], parameterAt(signature, position)];
      // Functions of one name, or overloads, may disagree on the name of a parameter.
      const isSure = signatures.every(
        (it) => (it[position] ?? parameter)?.name === parameter?.name,
      );
      const place: Omit<Site, 'put'> = {
        key: `${callee}#${count}/${position}`,
        name: (isSure && parameter?.name.replace(/^_/, '')) || keyName || holderName,
        slot: `${callee}/${position}`,
      };
      const isOnly = !call.arguments[1] && this.#catalog.properties.has(callee);
      if (!place.name && isOnly) place.label = `the argument of ${callee}`;
      if (node) {
        const isOptional =
          node === call.arguments.at(-1) &&
          parameter &&
          (parameter.isOptional || !parameter.isDeclared);
        const without = isOptional ? put(withoutItem(call, call.arguments, node)) : undefined;
        const shape =
          parameter?.isDeclared && signatures.length === 1 ? parameter.shape : undefined;
        this.#visit(node, { ...place, shape, put: within(call, put, node), without });
      } else if (parameter) {
        const add: Put = (text) => put(withItem(call, call.arguments, text));
        const site = { ...place, shape: parameter.shape, put: add };
        this.sites.push(site);
        this.#visitOtherFields([], [], site, (name, text) =>
          add(`{ ${propertyText(name, text)} }`),
        );
      }
    }
  }

  #localValueOf(node: t.Node): t.Node | undefined {
    const { root, setUp } = this.#scenario;
    if (!isWithin(node, root)) return undefined;
    if (isMember(node)) {
      const field = definitionOf(node);
      return keyOf(field) === 'value' && isWithin(field, root) ? field : undefined;
    }
    if (node.type !== 'Identifier') return undefined;
    return declaratorsIn(setUp).find(({ id }) => isNamed(id, node.name))?.init ?? undefined;
  }

  /** What a name from outside the test, or a call of a factory there, stands for. */
  #fixtureOf(node: t.Node): t.Node | undefined {
    const { suite, origin, locals } = this.#scenario;
    const name = node.type === 'Identifier' ? node.name : calleeName(node);
    if (!name || locals.includes(name)) return undefined;
    const value = suite.valueOf(name, origin.test.scope)?.node;
    if (isCall(node)) {
      const [made] = isFunction(value) ? returnedBy(value).map(withoutTypes) : [];
      return made?.type === 'ObjectExpression' ? made : undefined;
    }
    if (value && (value.type === 'ObjectExpression' || isDate(value))) return value;
    return Object.hasOwn(this.#fixtures, name) ? this.#written(this.#fixtures[name]) : undefined;
  }

  #visit(given: t.Node, place: Site): void {
    const node = withoutTypes(given);
    if (this.sites.length > MAX_SITES || isNamed(node, UNWRITTEN)) return;
    if (node.type === 'SpreadElement' || node.type === 'YieldExpression') {
      const { argument } = node;
      const own = { ...place, shape: undefined, without: undefined };
      if (argument) this.#visit(argument, { ...own, put: within(given, place.put, argument) });
      return;
    }
    const local = this.#localValueOf(node);
    if (local) {
      if (this.#visited.has(local)) return;
      this.#visited.add(local);
      return this.#visit(local, {
        ...place,
        put: this.#putAt(local),
        name: place.name || (propertyName(node) ?? sourceOf(node)),
      });
    }
    const fixture = this.#fixtureOf(node);
    const name = place.name || (fixture?.type === 'ObjectExpression' && dottedName(node)) || '';
    const site = { ...place, name, put: within(given, place.put, node) };
    this.sites.push({ ...site, value: fixture && !isCall(node) ? fixture : node });
    if (fixture?.type === 'ArrayExpression') this.#visitArray(fixture, site);
    else if (fixture?.type === 'ObjectExpression') this.#visitFixture(node, fixture, site);
    else if (node.type === 'ObjectExpression') this.#visitObject(node, [], site);
    else if (node.type === 'ArrayExpression') this.#visitArray(node, site);
    else if (node.type === 'JSXElement') this.#visitElement(node, site.put);
    else if (node.type === 'TemplateLiteral')
      for (const part of node.expressions) {
        const [slot, put] = [sourceOf(part), within(node, site.put, part)];
        this.#visit(part, { key: `${site.key}/${slot}`, name: '', slot, put });
      }
    else if (isFunction(node)) this.#visitFunction(node, site);
    else if (isCallOrNew(node) && !measureOf(node)) this.#visitCall(node, site.put, name);
  }

  #visitFunction(node: t.Function, { key, name, shape, put }: Site): void {
    const answer = { ...answerOf(name || 'the callback'), key: `${key}/()` };
    for (const result of returnedBy(node)) {
      const needsParentheses = result === node.body && !isParenthesized(result);
      const putResult: Put = (text) =>
        within(node, put, result)(needsParentheses && text.startsWith('{') ? `(${text})` : text);
      const returned = shape?.kind === 'function' ? shape.of : undefined;
      this.#visit(result, { ...answer, shape: returned, put: putResult });
    }
    this.#visitStatements(statementsOf(node), (part) => within(node, put, part));
  }

  #fieldOf(holder: Holder, name: string, put: Put): Site {
    const shapes = fieldsOf(holder.shape).flatMap((it) => (it.name === name ? it.shape : []));
    const of = shapes.length > 0 ? shapes : this.#catalog.types.shapesOfField(name);
    const shape: Shape | undefined = of.length > 1 ? { kind: 'union', of } : of[0];
    return {
      key: `${holder.key}/${name}`,
      name,
      label: fieldLabel(holder.name ?? '', !!holder.label, name),
      slot: name,
      shape,
      put,
    };
  }

  /** The fields that an object takes from fixtures, which `add` overrides, and those that it lacks. */
  #visitOtherFields(present: string[], uses: t.Node[], holder: Holder, add: AddField): void {
    const names = new Set(present);
    const fixtures = uses
      .toReversed()
      .map((it) => withoutTypes(this.#localValueOf(it) ?? this.#fixtureOf(it) ?? it));
    for (const property of fixtures.flatMap((it) =>
      it.type === 'ObjectExpression' ? it.properties : [],
    )) {
      const name = fieldNameOf(property);
      // A mock within a fixture is given another answer by its own path.
      const holdsMock = contains(property, (it) => methodOf(it) === 'fn');
      if (name && !names.has(name) && !holdsMock && property.type === 'ObjectProperty')
        this.#visit(
          property.value,
          this.#fieldOf(holder, name, (text) => add(name, text)),
        );
      if (name) names.add(name);
    }
    const declared = fieldsOf(holder.shape).map(({ name }) => name);
    for (const name of new Set(declared.length > 0 ? declared : this.#keys))
      if (!names.has(name)) this.sites.push(this.#fieldOf(holder, name, (text) => add(name, text)));
  }

  /** A factory takes overrides if it is given an object, or spreads one. Other fixtures are spread. */
  #visitFixture(use: t.Node, fixture: t.ObjectExpression, site: Site): void {
    const [given] = isCall(use) ? use.arguments : [];
    if (given?.type === 'ObjectExpression')
      return this.#visitObject(given, [use], { ...site, put: within(use, site.put, given) });
    const takesOverrides =
      isCall(use) && !given && fixture.properties.some(({ type }) => type === 'SpreadElement');
    if (isCall(use) && !takesOverrides) this.#visitCall(use, site.put, site.name);
    const add: AddField = (name, text) => {
      const field = propertyText(name, text);
      return site.put(
        takesOverrides ? withItem(use, [], `{ ${field} }`) : `{ ...${sourceOf(use)}, ${field} }`,
      );
    };
    this.#visitOtherFields([], [use], site, add);
  }

  #visitObject(node: t.ObjectExpression, defaults: t.Node[], site: Site): void {
    const { properties } = node;
    for (const property of properties) {
      const name = fieldNameOf(property);
      if (!name || property.type !== 'ObjectProperty') continue;
      const put: Put = (text) =>
        within(node, site.put, property.value)(property.shorthand ? `${name}: ${text}` : text);
      const isRequired = fieldsOf(site.shape).some((it) => it.name === name && !it.isOptional);
      const without =
        isRequired || defaults[0] ? undefined : site.put(withoutItem(node, properties, property));
      this.#visit(property.value, { ...this.#fieldOf(site, name, put), without });
    }
    const present = properties.flatMap((it) => fieldNameOf(it) ?? []);
    const spreads = properties.flatMap((it) => (it.type === 'SpreadElement' ? it.argument : []));
    const add: AddField = (name, text) =>
      site.put(withItem(node, properties, propertyText(name, text)));
    this.#visitOtherFields(present, [...defaults, ...spreads], site, add);
  }

  #visitArray(node: t.ArrayExpression, { key, name, label, slot, shape, put }: Site): void {
    const items = node.elements.filter((it) => it !== null);
    const [first] = items;
    // In a list of entries, the first half of each pair names the second.
    const isEntry = items.length === 2 && key.endsWith(']') && first?.type === 'StringLiteral';
    for (const [position, item] of items.slice(0, MAX_ITEMS).entries()) {
      if (isEntry && position === 0) continue;
      const naming = isEntry
        ? { name: first.value, slot: first.value }
        : {
            name: name && `${name}[${position}]`,
            label: label && `${label}[${position}]`,
            slot: `${slot}[]`,
          };
      const own = {
        key: `${key}/[${position}]`,
        shape: shape?.kind === 'array' ? shape.of : undefined,
      };
      this.#visit(item, { ...naming, ...own, put: within(node, put, item) });
    }
  }

  #visitElement(node: t.JSXElement, put: Put): void {
    const { name: tag, attributes } = node.openingElement;
    const component = sourceOf(tag);
    const holder = {
      key: `<${component}>`,
      shape: this.#catalog.signaturesOf(component)[0]?.[0]?.shape,
    };
    const present = attributes.flatMap((attribute, position) => {
      if (attribute.type !== 'JSXAttribute') return [];
      const [name, { value: written }] = [sourceOf(attribute.name), attribute];
      const given = written?.type === 'JSXExpressionContainer' ? written.expression : written;
      const value = given ?? this.#written(true);
      const site = this.#fieldOf(holder, name, (text) =>
        within(node, put, attribute)(attributeText(name, text)),
      );
      const removal = {
        start: endOf(attributes[position - 1] ?? tag),
        end: endOf(attribute),
        text: '',
      };
      if (value) this.#visit(value, { ...site, without: put(edited(node, removal)) });
      return name;
    });
    const spreads = attributes.flatMap((it) =>
      it.type === 'JSXSpreadAttribute' ? it.argument : [],
    );
    const add: AddField = (name, text) =>
      put(
        edited(node, insertion(endOf(attributes.at(-1) ?? tag), ` ${attributeText(name, text)}`)),
      );
    if (componentAt(node.openingElement)[0])
      this.#visitOtherFields([...present, 'children'], spreads, holder, add);
    for (const child of node.children)
      if (child.type === 'JSXElement') this.#visitElement(child, within(node, put, child));
  }

  /** A mock that was called, and that the scenario leaves as the set-up made it. */
  #visitUnstatedAnswer(path: string, answer: Trace['answers'][string]): void {
    const { text, suite, origin, setUp } = this.#scenario;
    const [root = '', name = root] = [path.match(/[\w$]+/g)?.[0], path.match(/[\w$]+/g)?.at(-1)];
    if (this.sites.some(({ key }) => key === answerOf(name).key)) return;
    const declaration = setUp.find((it) => declaredBy(it).includes(root));
    // A mock that outlives the test must not keep the value.
    const once = declaration || suite.valueOf(root, origin.test.scope)?.isFresh ? '' : 'Once';
    // A dependency may be declared by its interface, which knows nothing of mocks.
    const isBare =
      !isTypeScript(suite.name) ||
      new RegExp(`\\b${escapeRegExp(root)}(?:\\.\\w+)*\\.mock[A-Z]`).test(suite.module.source);
    const mock = isBare ? path : `${suite.style.dialect.mockApi}.mocked(${path})`;
    const start = declaration ? endOf(declaration) + 1 : 0;
    const stating = (how: string, value: string): string =>
      applyEdits(text, [insertion(start, `${mock}.mock${how}Value${once}(${value});\n`)]);
    const isAsync = answer.isAsync || this.#catalog.awaited.has(name);
    const site = {
      ...answerOf(name),
      put: (value: string) => stating(isAsync ? 'Resolved' : 'Return', value),
      failing: isAsync ? stating('Rejected', failureOf(name)) : undefined,
    };
    const stated = chainOf(origin.test.scope)
      .flatMap((scope) => scope.setUp.flatMap(nodesIn).filter(isCall))
      .findLast((it) => ANSWERS.test(methodOf(it)) && mockNameAt(it) === name);
    const value = stated?.arguments[0] ?? this.#written(answer.value);
    if (value && !isNamed(value, 'undefined')) this.#visit(value, site);
    else this.sites.push(site);
  }

  /** The options with which a hook builds the object under test. */
  #visitConstruction(): void {
    const { suite, origin, subject, text, locals } = this.#scenario;
    const name = rootName(subject);
    const made = name && !locals.includes(name) && suite.valueOf(name, origin.test.scope);
    if (!made || !made.isFresh || !isCallOrNew(made.node) || text.includes(`${name} =`)) return;
    const from = this.sites.length;
    this.#visitCall(made.node, (call) => `${name} = ${call};\n${text}`);
    const isOption = ({ value }: Site): boolean => !value || value.type.endsWith('Literal');
    this.sites.push(...this.sites.splice(from).filter(isOption));
  }
}

/** A value without a name is left out, unless it is an input of the last call: a title could not tell it. */
export const sitesOf = (...args: ConstructorParameters<typeof SiteCollector>): Site[] =>
  new SiteCollector(...args).sites.filter(
    ({ name, label, value, put }) =>
      !put('0').includes(UNWRITTEN) &&
      (name || label || !value || !args[0].setUp.some((it) => isWithin(value, it))),
  );
