// A mutant "infects" a run when it gives an expression another value than the original does.
// A mutant that infects nothing in a test file cannot fail that file. For the edits below, the
// unmutated run can tell, because the mutant's value is known without running it.
import type { Node } from '@babel/types';
import { RegExpParser, visitRegExpAST, type AST } from '@eslint-community/regexpp';
import { SWITCH } from '../model/switch-name.ts';
import {
  isComparison,
  isCondition,
  isMember,
  isNegation,
  isOptionalChain,
  isTypeWrapper,
  propertyName,
} from '../analysis/nodes.ts';
import type { Path } from '../analysis/path.ts';
import { Layer, type Splices } from './splices.ts';

const MAX_NODES = 40;
const SIMPLE_LITERAL = /^\(?(?:"[^"\\\n]*"|'[^'\\\n]*'|-?[\d.]+|true|false)\)?$/;
/** Each open-ended repeat can multiply the time of a failing match by the text's length. */
const MAX_REPEATS = 8;

interface Read {
  object: Node;
  key: string;
}

/**
 * The property reads of an expression that does nothing but read and compare, or undefined for any
 * other. Whether a read runs a getter is checked at run time.
 */
function readsOf(expression: Node): Read[] | undefined {
  const reads: Read[] = [];
  let budget = MAX_NODES;
  const onlyReads = (node: Node): boolean => {
    if (budget-- === 0) return false;
    if (isTypeWrapper(node)) return !isOptionalChain(node.expression) && onlyReads(node.expression);
    if (isMember(node)) {
      if (isOptionalChain(node.object) && !node.optional) return false;
      const { property } = node;
      if (property.type === 'PrivateName') return onlyReads(node.object);
      let key: string | undefined = JSON.stringify(propertyName(node));
      if (node.computed && property.type === 'Identifier') key = property.name;
      if (property.type === 'NumericLiteral') key = String(property.value);
      if (property.type === 'StringLiteral') key = JSON.stringify(property.value);
      if (key === undefined) return false;
      // Build tools replace `process.env.NODE_ENV` and the like by their text.
      if (isBuildConstant(node)) return true;
      reads.push({ object: node.object, key });
      return onlyReads(node.object);
    }
    switch (node.type) {
      case 'UnaryExpression':
        return node.operator !== 'delete' && onlyReads(node.argument);
      case 'BinaryExpression':
      case 'LogicalExpression':
        return node.operator !== 'in' && onlyReads(node.left) && onlyReads(node.right);
      default:
        return /^(?:Identifier|ThisExpression|(?:String|Numeric|Boolean|Null)Literal)$/.test(
          node.type,
        );
    }
  };
  return onlyReads(expression) ? reads : undefined;
}

function isBuildConstant(node: Node): boolean {
  while (isMember(node)) node = node.object;
  return node.type === 'MetaProperty' || (node.type === 'Identifier' && node.name === 'process');
}

/** Whether only the truth of the expression matters, not its value. */
function isTested(path: Path): boolean {
  if (!path.parent) return false;
  const outer = path.parent.node;
  if (isCondition(path) || isNegation(outer)) return true;
  return outer.type === 'LogicalExpression' && outer.operator !== '??' && isTested(path.parent);
}

/** Whether a match can take exponential time, as one with a repeat or a choice inside a repeat can. */
function mayBacktrackLong(literal: string): boolean {
  const isRepeated = ({ parent }: AST.Node): boolean =>
    parent !== null && ((parent.type === 'Quantifier' && parent.max > 1) || isRepeated(parent));
  let [isNested, repeats] = [false, 0];
  visitRegExpAST(new RegExpParser().parseLiteral(literal), {
    onQuantifierEnter(node) {
      isNested ||= isRepeated(node);
      if (node.max > 1) repeats++;
    },
    onAlternativeEnter(node) {
      isNested ||= node.parent.alternatives.length > 1 && isRepeated(node);
    },
  });
  return isNested || repeats > MAX_REPEATS;
}

/** A mutant that puts other text in the place of a whole node. */
export interface Replacement {
  index: number;
  text: string;
}

export class InfectionProbes {
  readonly #splices: Splices;
  readonly #checkedReads = new Set<Node>();

  constructor(splices: Splices) {
    this.#splices = splices;
  }

  /** Watches a condition that the given mutants replace with `true` and `false`. */
  watchCondition(path: Path, forcedTrue = 0, forcedFalse = 0): void {
    const { node } = path;
    const isBoolean = isComparison(node) || isNegation(node);
    const reads = (forcedTrue || forcedFalse) && node.type !== 'BooleanLiteral' && readsOf(node);
    if (!reads) return;
    const watch = `${SWITCH}.watch(${forcedTrue || forcedFalse})`;
    const rest = `),${forcedTrue},${forcedFalse},${isBoolean || isTested(path) ? 1 : 0})`;
    this.#splices.wrap(node, Layer.choice, `${SWITCH}.saw(${watch},(`, rest);
    for (const { object, key } of reads) {
      if (this.#checkedReads.has(object)) continue;
      this.#checkedReads.add(object);
      this.#splices.wrap(object, Layer.operand, `(${SWITCH}.read((`, `),${key}))`);
    }
  }

  /** Watches the uses of a literal that the given mutants replace. */
  watchLiteral({ node, parent, key }: Path, original: string, mutants: Replacement[]): void {
    if (node.type === 'RegExpLiteral') {
      // A global or sticky regex overwrites the `lastIndex` by which its uses are seen.
      if (node.flags.includes('g') || node.flags.includes('y')) return;
      const end = `/${node.flags}`;
      const variants = mutants
        .filter(({ text }) => text[0] === '/' && text.endsWith(end) && !mayBacktrackLong(text))
        .map(({ index, text }) => `${index},${JSON.stringify(text.slice(1, -end.length))}`);
      if (variants.length === 0) return;
      const rest = `,"${node.flags}",${variants.join()})`;
      return this.#splices.wrap(node, Layer.operator, `${SWITCH}.regex(`, rest);
    }
    const comparison = parent?.node;
    if (key !== 'right' || !comparison || !isComparison(comparison)) return;
    // The left side of a chain of operators is not embedded as one expression.
    if (comparison.left.type === 'BinaryExpression' || !SIMPLE_LITERAL.test(original)) return;
    for (const { index, text } of mutants.filter((mutant) => SIMPLE_LITERAL.test(mutant.text))) {
      const rest = `),"${comparison.operator}",${original},${index},${text}))`;
      this.#splices.wrap(comparison.left, Layer.operand, `(${SWITCH}.compared((`, rest);
    }
  }

  /** Watches the value in front of a `?.` that the given mutant drops. */
  watchOptional({ node }: Path, mutant: number): void {
    if (node.type !== 'OptionalMemberExpression' || isBuildConstant(node)) return;
    this.#splices.wrap(node.object, Layer.operand, `(${SWITCH}.present((`, `),${mutant}))`);
  }
}
