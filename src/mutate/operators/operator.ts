import type { Node } from '@babel/types';
import type { Category } from '../../model/mutant.ts';
import type { NodeChange, NodeSite } from './site.ts';

export const STRYKER_MUTATORS = [
  'ArithmeticOperator',
  'ArrayDeclaration',
  'ArrowFunction',
  'AssignmentOperator',
  'BlockStatement',
  'BooleanLiteral',
  'CallExpression',
  'ConditionalExpression',
  'EqualityOperator',
  'LogicalOperator',
  'MethodExpression',
  'ObjectLiteral',
  'OptionalChaining',
  'Regex',
  'StringLiteral',
  'UnaryOperator',
  'UpdateOperator',
] as const;
export type StrykerMutator = (typeof STRYKER_MUTATORS)[number];

export interface Mutation extends NodeChange {
  /** The StrykerJS mutator that makes the same edit, which puts it in the `classic` set. */
  stryker?: StrykerMutator | undefined;
  /** The edit provably changes nothing. */
  equivalent?: boolean;
}

export type Visitor<Visited = Node> = (node: Visited, site: NodeSite) => Iterable<Mutation>;

/** A method that is named after a type of node, such as `BinaryExpression`, gets those nodes. */
export type Operator = { [Visited in Node as Visited['type']]?: Visitor<Visited> } & {
  name: string;
  category: Category;
  /** Runs only in `classic` or by name, because another operator covers the same ground. */
  classicOnly?: boolean;
  /** Gets every node, for an operator that goes by a node's place or takes several types alike. */
  anyNode?: Visitor;
};
