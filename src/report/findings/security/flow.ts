// Where the values in one function come from, and what its tests decide. Variables go by name.
import type { Node } from '@babel/types';
import {
  boundNames,
  calleeName,
  isCall,
  isNegation,
  isTypeWrapper,
  propertyName,
} from '../../../analysis/nodes.ts';
import { contains, isFunction, nodesIn, walk, type Path } from '../../../analysis/path.ts';
import { memoized } from '../../../model/memoized.ts';
import { alwaysLeaves } from '../../../analysis/guards.ts';
import { wordsOf } from './words.ts';

const MAX_STEPS = 3;

/** What the code does with the truth of an expression, the most telling first. */
const OUTCOMES = ['refuses', 'returns', 'filters', 'branches'] as const;
export type Outcome = (typeof OUTCOMES)[number];

export function textIn(node: Node | undefined): string | undefined {
  if (node?.type === 'StringLiteral') return node.value;
  if (node?.type !== 'TemplateLiteral') return undefined;
  return node.quasis.map(({ value }) => value.raw).join('?');
}

/** The names in an expression as words: "req user id" for `String(req.user.id)`. */
export const wordsIn = (node: Node): string =>
  nodesIn(node)
    .flatMap((it) => (it.type === 'Identifier' ? wordsOf(it.name) : []))
    .filter((words) => !/^(?:string|number|to (?:string|lower case)|get|this)$/.test(words))
    .join(' ');

const stops = (branch: Node | null | undefined): boolean =>
  Boolean(branch) &&
  (alwaysLeaves(branch) ||
    contains(branch!, (it) => /(?:^|\.)(?:reject|throw|fail|deny|abort)$/.test(calleeName(it))));

export class Flow {
  readonly #values = new Map<string, Node[]>();
  readonly #uses = new Map<string, Path[]>();

  constructor(root: Path) {
    const add = <Item>(lists: Map<string, Item[]>, name: string, item: Item): void =>
      void (lists.get(name)?.push(item) ?? lists.set(name, [item]));
    walk(root, (path) => {
      const { node, key } = path;
      if (node.type === 'VariableDeclarator' && node.init && !isFunction(node.init))
        for (const name of boundNames(node.id)) add(this.#values, name, node.init);
      if (node.type === 'AssignmentExpression')
        for (const name of boundNames(node.left)) add(this.#values, name, node.right);
      if (node.type === 'Identifier' && !/^(?:id|key|property)$/.test(key))
        add(this.#uses, node.name, path);
    });
  }

  /** The nodes of an expression, and of those that were assigned to its variables. */
  readonly sourcesOf = memoized((start: Node): Node[] => {
    const all = new Set(nodesIn(start));
    for (let [step, added] = [0, [...all]]; step < MAX_STEPS; step++) {
      const names = new Set(added.flatMap((it) => (it.type === 'Identifier' ? it.name : [])));
      const values = [...names].flatMap((name) => this.#values.get(name) ?? []);
      added = values.flatMap((value) => (all.has(value) ? [] : nodesIn(value)));
      for (const node of added) all.add(node);
    }
    return [...all];
  });

  /** "req user id" for `id` after `const { id } = req.user`. A fetched value keeps its own name. */
  wordsOf(node: Node): string {
    const name = nodesIn(node).find((it) => it.type === 'Identifier')?.name;
    const [value] = this.#values.get(name ?? '') ?? [];
    const isAlias = value && !contains(value, (it) => isCall(it) && it.arguments.length > 0);
    return isAlias ? `${wordsIn(value)} ${wordsIn(node)}` : wordsIn(node);
  }

  outcomeOf(path: Path, steps = MAX_STEPS): Outcome | undefined {
    const { key, parent } = path;
    const owner = parent?.node;
    if (!owner) return undefined;
    const passesOn =
      isNegation(owner) ||
      isTypeWrapper(owner) ||
      /^(?:Logical|Binary|Await|Yield)Expression$/.test(owner.type);
    if (passesOn) return this.outcomeOf(parent, steps);
    if (owner.type === 'IfStatement' && key === 'test')
      return stops(owner.consequent) || stops(owner.alternate) ? 'refuses' : 'branches';
    if (owner.type === 'ConditionalExpression' && key === 'test')
      return textIn(owner.consequent) && textIn(owner.alternate) ? undefined : 'branches';
    if (isCall(owner) && /^(?:assert|invariant|ensure)|\.assert$/.test(calleeName(owner)))
      return 'refuses';
    if (owner.type === 'VariableDeclarator' && owner.id.type === 'Identifier' && steps > 0) {
      const found = (this.#uses.get(owner.id.name) ?? []).map((it) =>
        this.outcomeOf(it, steps - 1),
      );
      return OUTCOMES.find((outcome) => found.includes(outcome));
    }
    if (owner.type !== 'ReturnStatement' && !(isFunction(owner) && key === 'body'))
      return undefined;
    let callback: Path | undefined = parent;
    while (callback && !isFunction(callback.node)) callback = callback.parent;
    const call = callback?.key === 'arguments' ? callback.parent : undefined;
    const method = isCall(call?.node) ? propertyName(call.node.callee) : undefined;
    if (method === 'some' || method === 'every') return this.outcomeOf(call!, steps);
    if (method === 'filter') return 'filters';
    return /^(?:find|map|sort)/.test(method ?? '') ? undefined : 'returns';
  }
}
