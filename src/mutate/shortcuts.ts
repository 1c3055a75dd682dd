// A switch on every operator makes arithmetic dozens of times slower. So such an expression also
// gets a copy as it is written, behind one guard, which runs while none of its mutants matters.
import type { Node } from '@babel/types';
import { isTypeWrapper } from '../analysis/nodes.ts';
import { closest, endOf, isFunction, startOf, walk, type Path } from '../analysis/path.ts';
import { textOf } from '../analysis/text.ts';
import { SWITCH } from '../model/switch-name.ts';
import { onOneLine } from './one-line.ts';
import { Layer, type Splices } from './splices.ts';

const MIN_MUTANTS = 2;
const MAX_LENGTH = 400;

/** The places that hold a whole expression for its value, as the parent's type and the key. */
const PLACE =
  /^(?:ExpressionStatement expression|ReturnStatement argument|VariableDeclarator init|(?:If|While|DoWhile|For)Statement test|ForStatement update|ArrowFunctionExpression body)$/;
/** Nodes that mean the same wherever they stand. Functions, JSX, templates and regexes have an identity or a probe. */
const COPYABLE =
  /^(?:(?:Binary|Logical|Conditional|Unary|Update|Assignment|(?:Optional)?(?:Member|Call)|New|This|Array|Object|Sequence)Expression|(?:String|Numeric|Boolean|Null|BigInt)Literal|Identifier|PrivateName|ObjectProperty|SpreadElement)$/;
const LOOP = /^(?:For\w*|While|DoWhile)Statement$/;

export interface ShortcutSite {
  scriptName: string;
  source: string;
  splices: Splices;
  /** The numbers of the mutants that are embedded at a node. */
  mutantsAt(node: Node): number[];
}

/** `paths` is all the code that may be changed. */
export function addShortcuts(paths: Path[], site: ShortcutSite): void {
  const changeable = new Set(paths.map(({ node }) => node));
  for (const path of paths) {
    const { node, parent, key } = path;
    if (endOf(node) - startOf(node) > MAX_LENGTH || !PLACE.test(`${parent?.node.type} ${key}`))
      continue;
    const mutants: number[] = [];
    let [isCopyable, hasOperator] = [true, false];
    walk(path, (inner) => {
      const { type } = inner.node;
      const isTypeOrName = inner.key === 'key' || /^type[A-Z]/.test(inner.key);
      if (!changeable.has(inner.node)) isCopyable &&= isTypeOrName;
      else isCopyable &&= COPYABLE.test(type) || isTypeWrapper(inner.node);
      hasOperator ||= /^(?:Binary|Logical|Conditional)/.test(type);
      mutants.push(...site.mutantsAt(inner.node));
      return isCopyable && changeable.has(inner.node);
    });
    if (!isCopyable || !hasOperator || mutants.length < MIN_MUTANTS) continue;
    // Code that runs once gains nothing.
    if (!closest(parent, (outer) => isFunction(outer.node) || LOOP.test(outer.node.type))) continue;
    const copy = onOneLine(site.scriptName, textOf(site.source, node));
    if (/[\r\n]/.test(copy)) continue;
    const guard = `${SWITCH}.skips(${Math.min(...mutants)},${Math.max(...mutants)})`;
    site.splices.wrap(node, Layer.shortcut, `(${guard}?(${copy}):(`, '))');
  }
}
