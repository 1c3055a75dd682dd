// The ways to make a change. They take care of parentheses, spacing and semicolons, so that every
// edit parses and keeps its grouping.
import type * as t from '@babel/types';
import type { Edit } from '../../model/mutant.ts';
import { boundNames, isInStatementList, isParenthesized } from '../../analysis/nodes.ts';
import { endOf, isFunction, pathsIn, startOf, type Path } from '../../analysis/path.ts';
import {
  operandPrecedence,
  Precedence,
  precedenceOf,
  precedenceOfOperator,
  slotPrecedence,
} from '../../analysis/precedence.ts';
import { operatorAfter, replacing, skipTrivia, textOf } from '../../analysis/text.ts';
import type { Change } from './operator.ts';

const CONTINUES_A_LINE = /^[([`+\-/<]/;
const STARTS_A_STATEMENT = /^(?:\{|(?:async\s+)?function\b|class\b)/;
const MERGES = /^(?:[\p{ID_Continue}$]{2}|\+\+|--|\/[/*]|\*[/*]|<!)$/u;

/** A node's text, in parentheses unless it binds at least as tightly as `minimum`. */
export function grouped(source: string, node: t.Node, minimum: number): string {
  return precedenceOf(node) < minimum ? `(${textOf(source, node)})` : textOf(source, node);
}

/** Keeps an edit from merging with its neighbours, as `a+-b` would into `a--b`. */
function spaced(source: string, edit: Edit, first = edit.text[0], last = edit.text.at(-1)): Edit {
  const before = MERGES.test(`${source[edit.start - 1]}${first}`) ? ' ' : '';
  const after = MERGES.test(`${last}${source[edit.end]}`) ? ' ' : '';
  return { ...edit, text: before + edit.text + after };
}

/** The outermost path that shares an edge with this one, stopping at a statement. */
function outermost(path: Path, edge: (node: t.Node) => number): Path {
  while (
    path.parent &&
    edge(path.parent.node) === edge(path.node) &&
    !/Statement$|Declaration$/.test(path.node.type)
  ) {
    path = path.parent;
  }
  return path;
}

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
  if (
    CONTINUES_A_LINE.test(next) &&
    /Statement$|Declaration$/.test(outermost(path, endOf).node.type)
  ) {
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

/** Replaces an expression with text of the given precedence. */
export function replace(
  path: Path,
  source: string,
  text: string,
  precedence: number = Precedence.primary,
): Change {
  return { path, edit: fitted(path, source, text, precedence), effect: { kind: 'expression' } };
}

/** Replaces an expression with one of its parts. */
export function replaceWithPart(path: Path, source: string, part: t.Node): Change {
  // `(a?.b).c()` must not become a chain that goes on, nor `a || b` meet a `??`.
  const mustGroup = isParenthesized(part) && !isParenthesized(path.node);
  const text = mustGroup ? `(${textOf(source, part)})` : textOf(source, part);
  return replace(path, source, text, mustGroup ? Precedence.primary : precedenceOf(part));
}

/** Changes one token inside an expression, leaving its shape alone. */
export function replaceToken(path: Path, source: string, edit: Edit): Change {
  const ambiguous = edit.start === startOf(path.node) && CONTINUES_A_LINE.test(edit.text);
  if (!ambiguous) return { path, edit: spaced(source, edit), effect: { kind: 'expression' } };
  const text = edit.text + source.slice(edit.end, endOf(path.node));
  return replace(path, source, text, precedenceOf(path.node));
}

type WithOperator = t.BinaryExpression | t.LogicalExpression | t.AssignmentExpression;

export function swapOperator(path: Path, source: string, operator: string): Change {
  const node = path.node as WithOperator;
  const start = operatorAfter(source, node.left);
  const end = start + node.operator.length;
  const token = spaced(source, { start, end, text: operator });
  if (node.type === 'AssignmentExpression') {
    return { path, edit: token, effect: { kind: 'expression' } };
  }
  const effect = { kind: 'operator', operator } as const;
  const fits = (side: 'left' | 'right'): boolean =>
    isParenthesized(node[side]) || precedenceOf(node[side]) >= operandPrecedence(operator, side);
  const precedence = precedenceOfOperator(operator);
  if (fits('left') && fits('right') && precedence >= slotPrecedence(path)) {
    return { path, edit: token, effect };
  }
  const operand = (side: 'left' | 'right'): string =>
    grouped(source, node[side], operandPrecedence(operator, side));
  const text = `${operand('left')} ${operator} ${operand('right')}`;
  return { path, edit: fitted(path, source, text, precedence), effect };
}

/** A `var` is visible outside its block, so removing the block must not undeclare it. */
function keptDeclarations(path: Path): string {
  const own = pathsIn(path.node, ({ node }) => !isFunction(node)).map(({ node }) => node);
  const declarations = own.filter((it) => it.type === 'VariableDeclaration' && it.kind === 'var');
  const names = new Set(declarations.flatMap(boundNames));
  return names.size > 0 ? ` var ${[...names].join(', ')}; ` : '';
}

/** Removes a statement, or empties a block that is not a function's body. */
export function omit(path: Path): Change {
  const kept = keptDeclarations(path);
  const text = kept || path.node.type === 'BlockStatement' ? `{${kept}}` : ';';
  return { path, edit: replacing(path.node, text), effect: { kind: 'omission' } };
}

export function omitCaseBody(path: Path<t.SwitchCase>, source: string): Change {
  const { test } = path.node;
  const label = test ? `case ${textOf(source, test)}:` : 'default:';
  const edit = replacing(path.node, label + keptDeclarations(path));
  return { path, edit, effect: { kind: 'omission' } };
}

export function emptyFunctionBody(body: Path): Change {
  return {
    path: body,
    edit: replacing(body.node, '{}'),
    effect: { kind: 'prelude', code: 'return;' },
  };
}

/**
 * Starts a `catch` block with a statement about the caught error, and keeps or drops the rest.
 * Yields nothing for `catch ({ code })`, where the error itself has no name.
 */
export function* startCatchWith(
  block: Path,
  source: string,
  code: string,
  rest: 'keep' | 'drop',
): Iterable<Change> {
  const clause = block.parent!.node as t.CatchClause;
  if (clause.param && clause.param.type !== 'Identifier') return;
  const body = textOf(source, clause.body);
  let name = clause.param?.name ?? 'error';
  if (!clause.param) while (body.includes(name)) name = `_${name}`;
  const tail = rest === 'keep' ? body.slice(1) : `${keptDeclarations(block) || ' '}}`;
  const text = `{ ${code.replaceAll('$error', () => name)}${tail}`;
  const edit = clause.param
    ? replacing(clause.body, text)
    : replacing(clause, `catch (${name}) ${text}`);
  yield { path: block, edit, effect: { kind: 'prelude', code } };
}
