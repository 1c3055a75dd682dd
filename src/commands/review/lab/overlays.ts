// The texts of tests and sources with calls of the probe in them. Lines keep their numbers.
import type { Function as FunctionNode, Node } from '@babel/types';
import { freeNames } from '../../../analysis/bindings.ts';
import { isComponent } from '../../../analysis/components.ts';
import {
  dottedName,
  isCall,
  isConditionalLoop,
  isMember,
  rootName,
} from '../../../analysis/nodes.ts';
import { endOf, isFunction, nodesIn, startOf } from '../../../analysis/path.ts';
import { SWITCH } from '../../../model/switch-name.ts';
import { Splices } from '../../../mutate/splices.ts';
import { runtimeCodeOf } from '../../../mutate/runtime-code.ts';
import { importsOf } from '../../../analysis/imports.ts';
import { bindingOf } from '../../../analysis/modules/variables.ts';
import { definitionOf, importOf } from '../../../analysis/modules/definitions.ts';
import { keyOf, moduleOf, parentOf, type Module } from '../../../analysis/modules/module.ts';
import { HARNESS } from '../probe/protocol.ts';
import { assertionAt, type Assertion } from '../../../analysis/tests/assertions.ts';
import { declarationAt, isImplementation } from '../../../analysis/tests/test-cases.ts';
import { signAt, type Sign } from './signs.ts';
import { canBeWrapped, sitesAt, type Branch, type Lookup } from './sites.ts';

/** Starts with a space, since the probe may come right after a keyword. */
const PROBE = ` ${SWITCH}.probe`;
const RUNNER_GLOBALS = /^(?:test|it|describe|suite|expect|(?:before|after)(?:All|Each))$/;

export type Site =
  | Branch
  | Lookup
  | Sign
  | { kind: 'function'; node: FunctionNode }
  | { kind: 'call' | 'switch'; node: Node }
  | { kind: 'assertion'; node: Node; assertion: Assertion };

/** The call may lead into the implementation, and can be put off into a callback. */
function isCallOfInterest(node: Node): node is Node & { arguments: Node[] } {
  if (node.type !== 'CallExpression' && node.type !== 'NewExpression') return false;
  const { callee } = node;
  if (declarationAt(node) || moduleOf(node).source[endOf(node) - 1] !== ')') return false;
  if (node.type === 'NewExpression' && node.arguments.length === 0) return false;
  if (nodesIn(callee).some(({ type }) => /^(?:Await|Yield)Expression$|^Super$/.test(type)))
    return false;
  let root: Node = callee;
  while (isMember(root) || isCall(root) || /^(?:New|TS\w+)Expression$/.test(root.type))
    root =
      'object' in root
        ? root.object
        : (Reflect.get(root, 'callee') ?? Reflect.get(root, 'expression'));
  const specifier = importOf(root)?.specifier;
  if (specifier && /^(?:node:|vitest$|@jest\/|chai$|assert)/.test(specifier)) return false;
  if (rootName(root) !== undefined && !bindingOf(root)) return false;
  const definition = definitionOf(callee);
  return !isFunction(definition) || isImplementation(definition);
}

export class Overlays {
  /** By the numbers that the probe reports. */
  readonly sites: Site[] = [];
  readonly #texts = new Map<Module, string>();
  /** All reads of one table share a number, so that an entry can be taken from them all. */
  readonly #tables = new Map<Node, number>();

  constructor(modules: Module[]) {
    for (const module of new Set(modules)) {
      if (isComponent(module.file) || module.file.endsWith('.json')) continue;
      const splices = new Splices();
      for (const node of this.#nodesOf(module)) {
        if (isImplementation(node)) this.#watchCode(node, splices);
        else this.#watchTest(node, splices);
      }
      this.#texts.set(module, splices.applyTo(module.source));
    }
  }

  /** By relative path. With no runner, the tests get its globals as variables of their own. */
  textsFor(place: 'runner' | 'outside'): Map<string, string> {
    const entries = [...this.#texts].map(([module, own]): [string, string] => {
      const text = place === 'runner' ? own : own.replaceAll(PROBE, () => ` ${HARNESS}.probe`);
      if (place === 'runner' || module.isImplementation) return [module.file, text];
      const names = [...freeNames(module.program)].filter((name) => RUNNER_GLOBALS.test(name));
      return [module.file, `const { ${names.join(', ')} } = ${HARNESS}.api; ${text}`];
    });
    return new Map(entries);
  }

  /** Without types, and without what a runner reads as text or moves, such as `vi.mock`. */
  #nodesOf({ program }: Module): Node[] {
    const inSourceTests = program.body.flatMap((node) =>
      node.type === 'IfStatement' && dottedName(node.test) === 'import.meta.vitest'
        ? node.consequent
        : [],
    );
    return runtimeCodeOf(
      { ...program, body: [...program.body, ...inSourceTests] },
      importsOf(program),
    )
      .slice(1)
      .map(({ node }) => node);
  }

  #add(site: Site): number {
    return this.sites.push(site) - 1;
  }

  #watchCode(node: Node, splices: Splices): void {
    if (isFunction(node)) {
      const enter = `${PROBE}.enter(${this.#add({ kind: 'function', node })})`;
      const { body } = node;
      if (body.type !== 'BlockStatement') splices.wrap(body, -1, `(${enter}, `, ')');
      else splices.insert(body.directives.at(-1)?.end ?? startOf(body) + 1, `;${enter};`);
    }
    const sign = signAt(node);
    if (sign && canBeWrapped(sign.node)) {
      const close = sign.standIn ? `, ${sign.standIn})` : ')';
      splices.wrap(sign.node, 3, `${PROBE}.${sign.kind}(${this.#add(sign)}, `, close);
    }
    if (isConditionalLoop(node)) splices.wrap(node.body, -1, `{ ${PROBE}.step(); `, ' }');
    if (node.type === 'SwitchStatement') {
      const own = this.#add({ kind: 'switch', node });
      splices.wrap(node.discriminant, -1, `${PROBE}.hold(${own}, (`, '))');
    }
    for (const site of sitesAt(node)) {
      if (site.kind === 'lookup') {
        const id = this.#tables.get(site.table) ?? this.#add(site);
        this.#tables.set(site.table, id);
        splices.wrap(site.node, 2, `${PROBE}.entry(${id}, ${site.missing}, `, ')');
        splices.wrap(site.key, -1, `${PROBE}.hold(${id}, (`, '))');
      } else if (site.node.type === 'SwitchCase') {
        const own = this.sites.findLastIndex((each) => each.node === parentOf(site.node));
        splices.wrap(site.node.test!, -1, `${PROBE}.option(${this.#add(site)}, ${own}, (`, '))');
      } else
        splices.wrap(site.node, 1, `${PROBE}.branch(${this.#add(site)}, ${site.side}, (`, '))');
    }
  }

  #watchTest(node: Node, splices: Splices): void {
    const assertion = assertionAt(node);
    if (assertion && isCall(node)) {
      const id = this.#add({ kind: 'assertion', node: assertion.node, assertion });
      const last = assertion.node;
      const written = isCall(last) && isMember(last.callee) && last.callee.property;
      const name = assertion.isExpect && written && 'name' in written ? written.name : undefined;
      // The matcher goes by its own name where it is tried, and by Jest's where it throws.
      const matcher = assertion.matcher?.startsWith('toThrow') ? 'toThrow' : name;
      const words = JSON.stringify([...assertion.modifiers, matcher ?? assertion.matcher ?? '']);
      const method = assertion.isExpect ? 'expect' : 'assert';
      splices.wrap(node.callee, 0, `${PROBE}.${method}(${id}, ${words}, `, ')');
    } else if (keyOf(node) !== 'tag' && isCallOfInterest(node)) {
      // `f(a, b)` becomes `call(site, (...all) => (f(...all)), [a, b])`.
      const [first] = node.arguments;
      const close = endOf(node) - 1;
      const open = first ? ((first.extra?.['parenStart'] as number) ?? startOf(first)) : close;
      const id = this.#add({ kind: 'call', node });
      splices.wrapRange(
        startOf(node),
        endOf(node),
        1,
        `${PROBE}.call(${id}, (...mock$all) => (`,
        '',
      );
      splices.insert(open, `...mock$all)), [${first ? '' : ']'}`);
      if (first) splices.insert(close, ']');
    }
  }
}
