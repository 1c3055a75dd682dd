// Follows a value through variables, conditions and returns to see whether a test asserts on it.
import type { Function as FunctionNode, Node } from '@babel/types';
import { dottedName, isMember, receiverOf } from '../../../analysis/nodes.ts';
import { isFunction, nodesIn, ownNodesIn } from '../../../analysis/path.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { bindingOf } from '../code/bindings.ts';
import { definitionOf } from '../code/definitions.ts';
import {
  functionAround,
  keyOf,
  moduleOf,
  parentOf,
  returnedBy,
  type Module,
} from '../code/module.ts';
import { assertionAt } from '../tests/assertions.ts';
import type { AssertedCall } from '../tests/examples.ts';

const PASSES_ARGUMENTS_ON = /^(?:Boolean|String|Number|Promise\.resolve|Math\.\w+|Object\.\w+)$/;

export class Influence {
  readonly #examples: Map<FunctionNode, AssertedCall[]>;
  /** The names and members that lead to each definition, in any module. */
  readonly #uses: Map<Node, Node[]>;

  constructor(modules: Module[], examples: Map<FunctionNode, AssertedCall[]>) {
    this.#examples = examples;
    const isUse = (node: Node): boolean => isMember(node) || (bindingOf(node)?.id ?? node) !== node;
    this.#uses = groupedBy(modules.flatMap(({ nodes }) => nodes).filter(isUse), definitionOf);
  }

  /** An assertion whose subject depends on the expression, if there is one. */
  assertionOn(start: Node): Node | undefined {
    const reached = new Set([start]);
    for (const node of reached) {
      const assertion = isFunction(node)
        ? this.#examples.get(node)?.[0]?.assertion
        : assertionAt(parentOf(node)!);
      if (assertion && (isFunction(node) || !moduleOf(node).isImplementation))
        return assertion.node;
      for (const next of [...(this.#uses.get(node) ?? []), ...this.#affectedBy(node)])
        reached.add(next);
    }
    return undefined;
  }

  /** A function in the result stands for what that function returns. */
  #affectedBy(node: Node): Node[] {
    const [parent, key] = [parentOf(node)!, keyOf(node)];
    if (isFunction(parent)) return key === 'body' ? [parent] : [];
    switch (parent.type) {
      case 'VariableDeclarator':
        return this.#readsOf(parent.id);
      case 'AssignmentExpression':
      case 'AssignmentPattern':
        return this.#readsOf(parent.left);
      case 'ClassProperty':
        return [];
      case 'ReturnStatement':
      case 'ThrowStatement':
        return [functionAround(parent) ?? []].flat();
      case 'IfStatement':
      case 'SwitchStatement':
        return this.#decidedBy(parent);
      case 'CallExpression':
      case 'OptionalCallExpression': {
        if (
          key === 'callee' ||
          isFunction(node) ||
          PASSES_ARGUMENTS_ON.test(dottedName(parent.callee) ?? '')
        )
          return [parent];
        const callee = definitionOf(parent.callee);
        const parameter =
          isFunction(callee) && callee.params[parent.arguments.indexOf(node as never)];
        return parameter ? this.#readsOf(parameter) : [];
      }
      case 'LogicalExpression':
        return parent.right.type === 'AssignmentExpression'
          ? [parent, ...this.#readsOf(parent.right.left)]
          : [parent];
      default:
        return /(?:Expression|Literal|Property|Element)$/.test(parent.type) ? [parent] : [];
    }
  }

  #decidedBy(branching: Node): Node[] {
    const owner = functionAround(branching);
    return ownNodesIn(branching).flatMap((node) => {
      if (node.type === 'AssignmentExpression') return this.#readsOf(node.left);
      if (node.type === 'UpdateExpression') return this.#readsOf(node.argument);
      const collection = receiverOf(node, /^(?:push|set|add)$/);
      if (collection) return this.#readsOf(collection);
      if (!owner || (node.type !== 'ReturnStatement' && node.type !== 'ThrowStatement')) return [];
      // A bare `return` only skips side effects, unless it skips a result or an error as well.
      const matters =
        node.argument ??
        (returnedBy(owner).length > 0 ||
          ownNodesIn(owner).some(({ type }) => type === 'ThrowStatement'));
      return matters ? [owner] : [];
    });
  }

  #readsOf(target: Node): Node[] {
    const name = isMember(target) ? dottedName(target) : undefined;
    if (name?.startsWith('this.'))
      return moduleOf(target).nodes.filter(
        (node) => node !== target && isMember(node) && dottedName(node) === name,
      );
    return nodesIn(target).flatMap((node) => bindingOf(node)?.reads ?? []);
  }
}
