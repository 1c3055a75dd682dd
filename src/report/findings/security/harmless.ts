// Functions that decide nothing about security, whatever they and their variables are called.
import type { Function as FunctionNode, Node } from '@babel/types';
import {
  isCall,
  isComparison,
  isMember,
  isNegation,
  propertyName,
  withoutTypes,
} from '../../../analysis/nodes.ts';
import { contains, isFunction, ownNodesIn, type Path } from '../../../analysis/path.ts';
import { declaredName } from '../../../mutate/surroundings.ts';
import { textIn } from './flow.ts';

function resultsOf(node: FunctionNode): (Node | null | undefined)[] {
  if (node.body.type !== 'BlockStatement') return [node.body];
  return ownNodesIn(node).flatMap((it) => (it.type === 'ReturnStatement' ? [it.argument] : []));
}

function isForReading(result: Node | null | undefined): boolean {
  const node = result && withoutTypes(result);
  switch (node?.type) {
    case 'ConditionalExpression':
      return isForReading(node.consequent) && isForReading(node.alternate);
    case 'BinaryExpression':
      return node.operator === '+' && (isForReading(node.left) || isForReading(node.right));
    case 'JSXElement':
    case 'JSXFragment':
      return !contains(
        node,
        (it) => it.type === 'JSXIdentifier' && /^(?:Navigate|Redirect)$/.test(it.name),
      );
    default: {
      const text = textIn(node ?? undefined) ?? '';
      return /^\p{Lu}\p{Ll}|\p{L} \p{Ll}/u.test(text) && !/^(?:Bearer|Basic|Digest) |=/.test(text);
    }
  }
}

/** All that it returns is prose or markup. */
function onlyPresents({ node }: Path): boolean {
  const results = isFunction(node) ? resultsOf(node) : [];
  return results.length > 0 && results.every(isForReading);
}

function isConstructor(path: Path): boolean {
  const { node } = path;
  if (node.type === 'ClassMethod') return node.kind === 'constructor';
  return (
    isFunction(node) &&
    /^[A-Z]\w*$/.test(declaredName(path) ?? '') &&
    contains(node, (it) => it.type === 'ThisExpression')
  );
}

export const isErrorClass = (name: string): boolean =>
  /^[A-Z]\w*(?:Error|Exception)(?:$|[A-Z.])/.test(name) && !/Handler|Filter/.test(name);

/** It hands a value back or stores one, without deciding, computing or calling anything. */
const onlyMoves = ({ node }: Path): boolean =>
  isFunction(node) &&
  !contains(node.body, ({ type }) =>
    /^(?:If|Switch|Throw|For\w*)Statement$|^(?:\w*Call|New|Binary|Unary|Update|Logical|Conditional)Expression$|^TemplateLiteral$/.test(
      type,
    ),
  );

/** Names are no evidence in a function that words a text, stores its options or makes an error. */
export const isHarmless = (path: Path): boolean =>
  onlyPresents(path) ||
  onlyMoves(path) ||
  isConstructor(path) ||
  (declaredName(path) ?? '').endsWith('Error');

const isLength = (node: Node): boolean => propertyName(withoutTypes(node)) === 'length';

function isAboutLength(test: Node): boolean {
  const node = withoutTypes(test);
  if (node.type === 'LogicalExpression') return [node.left, node.right].every(isAboutLength);
  if (isNegation(node)) return isAboutLength(node.argument);
  if (isComparison(node))
    return [node.left, node.right].some(
      (side) => isLength(side) || side.type === 'UnaryExpression' || textIn(side) === '',
    );
  if (isCall(node)) return propertyName(node.callee) === 'trim';
  return node.type === 'Identifier' || isMember(node);
}

/** It asks only whether a text is there and how long it is. */
export function onlyChecksLength({ node }: Path): boolean {
  if (!isFunction(node)) return false;
  const tests = [
    ...ownNodesIn(node).flatMap((it) => ('test' in it && it.test ? [it.test] : [])),
    ...resultsOf(node).flatMap((it) =>
      it && (isComparison(it) || it.type === 'LogicalExpression') ? [it] : [],
    ),
  ];
  return tests.some((test) => contains(test, isLength)) && tests.every(isAboutLength);
}
