// The ways to change a node. Each takes care of parentheses, spacing and semicolons, so that every
// edit parses and keeps its grouping.
import type * as t from '@babel/types';
import type { Edit } from '../../model/mutant.ts';
import { boundNames, isInStatementList, isNamed, isParenthesized } from '../../analysis/nodes.ts';
import { endOf, isFunction, pathsIn, startOf, type Path } from '../../analysis/path.ts';
import {
  operandPrecedence,
  Precedence,
  precedenceOf,
  precedenceOfOperator,
  slotPrecedence,
} from '../../analysis/precedence.ts';
import { operatorAfter, replacing, skipTrivia, textOf } from '../../analysis/text.ts';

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

export interface NodeChange {
  path: Path;
  edit: Edit;
  effect: Effect;
}

const CONTINUES_A_LINE = /^[([`+\-/<]/;
const STARTS_A_STATEMENT = /^(?:\{|(?:async\s+)?function\b|class\b)/;
const MERGES = /^(?:[\p{ID_Continue}$]{2}|\+\+|--|\/[/*]|\*[/*]|<!)$/u;

/** Keeps an edit from merging with its neighbours, as `a+-b` would into `a--b`. */
function spaced(source: string, edit: Edit, first = edit.text[0], last = edit.text.at(-1)): Edit {
  const before = MERGES.test(`${source[edit.start - 1]}${first}`) ? ' ' : '';
  const after = MERGES.test(`${last}${source[edit.end]}`) ? ' ' : '';
  return { ...edit, text: before + edit.text + after };
}

const isStatement = ({ node: { type } }: Path): boolean =>
  type.endsWith('Statement') || type.endsWith('Declaration');

/** The outermost path that shares an edge with this one, stopping at a statement. */
function outermost(path: Path, edge: (node: t.Node) => number): Path {
  while (path.parent && edge(path.parent.node) === edge(path.node) && !isStatement(path)) {
    path = path.parent;
  }
  return path;
}

/** Adds the parentheses and semicolons that the text needs in the node's place. */
function fitted(path: Path, source: string, text: string, precedence: number): Edit {
  const leading = outermost(path, startOf);
  const startsStatement = leading.node.type === 'ExpressionStatement';
  const startsBody =
    (leading.key === 'body' || leading.key === 'declaration') && !isParenthesized(leading.node);
  const ambiguous = (startsStatement || startsBody) && STARTS_A_STATEMENT.test(text);
  if (ambiguous || precedence < slotPrecedence(path)) text = `(${text})`;

  const before = source.slice(Math.max(0, startOf(path.node) - 200), startOf(path.node));
  const mayJoinPreviousLine =
    startsStatement && isInStatementList(leading) && !/(?:^|\n)[^\n/]*[;{]\s*$/.test(before);
  if (mayJoinPreviousLine && CONTINUES_A_LINE.test(text)) text = `;${text}`;

  const next = source[skipTrivia(source, endOf(path.node))] ?? '';
  if (CONTINUES_A_LINE.test(next) && isStatement(outermost(path, endOf))) {
    text += ';';
  }
  // A regular expression would take a following keyword for its flags.
  return spaced(
    source,
    replacing(path.node, text),
    text[0],
    text.endsWith('/') ? 'g' : text.at(-1),
  );
}

/** A `var` is visible outside its block, so removing the block must not undeclare it. */
function keptDeclarations(path: Path): string {
  const own = pathsIn(path.node, ({ node }) => !isFunction(node)).map(({ node }) => node);
  const declarations = own.filter((it) => it.type === 'VariableDeclaration' && it.kind === 'var');
  const names = new Set(declarations.flatMap(boundNames));
  return names.size > 0 ? ` var ${[...names].join(', ')}; ` : '';
}

/** A node of a source, as an operator sees it. */
export class NodeSite {
  readonly path: Path;
  readonly parent: t.Node | undefined;
  readonly source: string;

  constructor(path: Path, source: string) {
    this.path = path;
    this.source = source;
    this.parent = path.parent?.node;
  }

  /** A node's text, in parentheses unless it binds at least as tightly as `minimum`. */
  textOf(node: t.Node, minimum = -Infinity): string {
    const text = textOf(this.source, node);
    return precedenceOf(node) < minimum ? `(${text})` : text;
  }

  /** Replaces an expression with text of the given precedence. */
  replace(text: string, precedence: number = Precedence.primary): NodeChange {
    return this.#change(fitted(this.path, this.source, text, precedence));
  }

  replaceWithPart(part: t.Node): NodeChange {
    // `(a?.b).c()` must not become a chain that goes on, nor `a || b` meet a `??`.
    return isParenthesized(part) && !isParenthesized(this.path.node)
      ? this.replace(`(${this.textOf(part)})`)
      : this.replace(this.textOf(part), precedenceOf(part));
  }

  negate(): NodeChange {
    return this.replace(`!${this.textOf(this.path.node, Precedence.unary)}`, Precedence.unary);
  }

  /** Changes one token inside an expression, leaving its shape alone. */
  replaceToken(edit: Edit): NodeChange {
    const { node } = this.path;
    return edit.start === startOf(node) && CONTINUES_A_LINE.test(edit.text)
      ? this.replace(edit.text + this.source.slice(edit.end, endOf(node)), precedenceOf(node))
      : this.#change(spaced(this.source, edit));
  }

  swapOperator(operator: string): NodeChange {
    const { path, source } = this;
    const node = path.node as t.BinaryExpression | t.LogicalExpression | t.AssignmentExpression;
    const start = operatorAfter(source, node.left);
    const token = spaced(source, { start, end: start + node.operator.length, text: operator });
    if (node.type === 'AssignmentExpression') return this.#change(token);
    const effect = { kind: 'operator', operator } as const;
    const fits = (side: 'left' | 'right'): boolean =>
      isParenthesized(node[side]) || precedenceOf(node[side]) >= operandPrecedence(operator, side);
    const precedence = precedenceOfOperator(operator);
    if (fits('left') && fits('right') && precedence >= slotPrecedence(path))
      return this.#change(token, effect);
    const operand = (side: 'left' | 'right'): string =>
      this.textOf(node[side], operandPrecedence(operator, side));
    return {
      ...this.replace(`${operand('left')} ${operator} ${operand('right')}`, precedence),
      effect,
    };
  }

  /** Removes a statement, or empties a block that is no function's body. A `case` keeps its `label`. */
  omit(label?: string): NodeChange {
    const { node } = this.path;
    const kept = keptDeclarations(this.path);
    const text = label ? label + kept : kept || node.type === 'BlockStatement' ? `{${kept}}` : ';';
    return this.#change(replacing(node, text), { kind: 'omission' });
  }

  emptyFunctionBody(): NodeChange {
    return this.#change(replacing(this.path.node, '{}'), { kind: 'prelude', code: 'return;' });
  }

  /**
   * Starts a `catch` block with code that may throw the caught error, and keeps or drops the rest.
   * Yields nothing for other blocks, or for `catch ({ code })`, where the error has no name.
   */
  *startCatchWith(
    code: string,
    rest: 'keep' | 'drop',
  ): Iterable<NodeChange & { equivalent: boolean }> {
    const clause = this.parent;
    if (clause?.type !== 'CatchClause' || (clause.param && clause.param.type !== 'Identifier'))
      return;
    const body = this.textOf(clause.body);
    let name = clause.param?.name ?? 'error';
    if (!clause.param) while (body.includes(name)) name = `_${name}`;
    const tail = rest === 'keep' ? body.slice(1) : `${keptDeclarations(this.path) || ' '}}`;
    const text = `{ ${code.replaceAll('$error', () => name)}${tail}`;
    const edit = clause.param
      ? replacing(clause.body, text)
      : replacing(clause, `catch (${name}) ${text}`);
    const [first] = clause.body.body;
    // A handler that starts by throwing its error again does what the added code does.
    const equivalent = first?.type === 'ThrowStatement' && isNamed(first.argument, name);
    yield { ...this.#change(edit, { kind: 'prelude', code }), equivalent };
  }

  #change(edit: Edit, effect: Effect = { kind: 'expression' }): NodeChange {
    return { path: this.path, edit, effect };
  }
}
