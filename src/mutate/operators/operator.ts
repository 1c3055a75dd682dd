import type { Category, Edit } from '../../model/mutant.ts';
import type { Path } from '../../analysis/path.ts';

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

/** What an edit does to the program, which is all that is needed to embed it. */
export type Effect =
  /** The expression becomes the same expression with the edit applied. */
  | { kind: 'expression' }
  /** A binary or logical expression keeps its operands and takes another operator. */
  | { kind: 'operator'; operator: string }
  /** The statement, or the body of a `case`, does not run. */
  | { kind: 'omission' }
  /** The block starts with extra code, which may use the caught error as `$error`. */
  | { kind: 'prelude'; code: string };

export interface Change {
  path: Path;
  edit: Edit;
  effect: Effect;
  /** The StrykerJS mutator that makes the same edit, which puts it in the `classic` set. */
  stryker?: StrykerMutator | undefined;
  /** The edit provably changes nothing. */
  equivalent?: boolean;
}

export interface Operator {
  name: string;
  category: Category;
  /** Runs only in `classic` or by name, because another operator covers the same ground. */
  classicOnly?: boolean;
  mutate(path: Path, source: string): Iterable<Change>;
}
