// The statements, branches and functions by which undetected mutants are grouped.
import type { Node } from '@babel/types';
import { isCall } from '../../analysis/nodes.ts';
import { closest, endOf, isFunction, startOf, walk, type Path } from '../../analysis/path.ts';

const JUMP = /^(?:Return|Throw|Break|Continue)Statement$/;
const LOOP = /^(?:For|ForIn|ForOf|While)Statement$/;
const STANDS_ALONE = /(?:Statement|Declaration)$|^(?:SwitchCase|CatchClause|Class\w*Property)$/;

/** Code of up to so many lines does one thing. */
export const SHORT_LINES = 12;

export const linesIn = ({ loc }: Node): number => (loc ? loc.end.line - loc.start.line + 1 : 1);

/** A region is code that may not run although the code around it does. */
function isRegion({ node, key, parent }: Path): boolean {
  if (!parent || isFunction(node) || node.type === 'CatchClause' || node.type === 'SwitchCase')
    return true;
  switch (parent.node.type) {
    case 'IfStatement':
    case 'ConditionalExpression':
      return key !== 'test';
    case 'LogicalExpression':
    case 'AssignmentPattern':
      return key === 'right';
    case 'ClassProperty':
    case 'ClassPrivateProperty':
      return key === 'value';
    case 'OptionalCallExpression':
      return key === 'arguments';
    default:
      return LOOP.test(parent.node.type) && (key === 'body' || key === 'update');
  }
}

export const regionOf = (path: Path | undefined): Path | undefined => closest(path, isRegion);

export const runsOnLoad = (path: Path): boolean => !regionOf(path)?.parent;

/** Whether a region may be left before it gets to an offset. */
export function mayLeaveBefore(region: Path, offset: number): boolean {
  let found = false;
  walk(region, ({ node }) => {
    if (found || startOf(node) >= offset || (node !== region.node && isFunction(node)))
      return false;
    found = JUMP.test(node.type) && endOf(node) <= offset;
    return true;
  });
  return found;
}

function standsAlone({ node, key, parent }: Path): boolean {
  if (!isFunction(node)) return node.type !== 'BlockStatement' && STANDS_ALONE.test(node.type);
  // A one-line callback reads as a part of the statement that passes it.
  return node.body.type === 'BlockStatement' || !(key === 'arguments' && isCall(parent?.node));
}

/** The statement, clause or function that most closely holds a path. */
export const statementOf = (path: Path | undefined): Path | undefined => closest(path, standsAlone);

/**
 * The code whose survivors one test could kill: their statement. A declaration or a long statement
 * holds many things, so there it is the object or the callback that they are in.
 */
export function unitOf(path: Path): Node | undefined {
  const statement = statementOf(path);
  if (
    !statement ||
    (closest(statement, ({ node }) => isFunction(node)) && linesIn(statement.node) <= SHORT_LINES)
  )
    return statement?.node;
  const isPart = ({ node }: Path): boolean =>
    isFunction(node) || node.type === 'ObjectExpression' || node.type === 'JSXElement';
  return closest(path, (outer) => outer === statement || isPart(outer))?.node;
}
