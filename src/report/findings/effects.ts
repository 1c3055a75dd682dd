// What a statement brings about, in words that complete "No test checks that …".
import type { Node } from '@babel/types';
import {
  bare,
  dottedName,
  isCall,
  isMember,
  propertyName,
  writtenName,
} from '../../analysis/nodes.ts';
import { quote } from './quote.ts';

const MAX_VALUE_LENGTH = 30;

export type Quoter = (node: Node) => string;

/** `update` for `'update'`, `new Event('update')` and `{ type: 'update' }`. */
function eventIn(node: Node, code: Quoter): string {
  if (node.type === 'StringLiteral') return quote(node.value);
  const inner =
    node.type === 'NewExpression'
      ? node.arguments.find(({ type }) => type === 'StringLiteral')
      : node.type === 'ObjectExpression' &&
        node.properties.find((it) => writtenName(it) === 'type');
  return inner ? eventIn(inner.type === 'ObjectProperty' ? inner.value : inner, code) : code(node);
}

function ofCall(callee: Node, [first]: Node[], code: Quoter): string | undefined {
  if (!first) return undefined;
  const method = propertyName(callee) ?? dottedName(callee) ?? '';
  if (/^\$?(?:emit|trigger|fire)$/.test(method)) return `${eventIn(first, code)} is emitted`;
  if (/^dispatch(?:Event)?$/.test(method)) return `${eventIn(first, code)} is dispatched`;
  if (method === 'publish') return `${eventIn(first, code)} is published`;
  if (/^(?:on|once|add(?:Event)?Listener)$/.test(method))
    return `the event ${eventIn(first, code)} is handled`;
  if (/^(?:off|remove(?:Event)?Listener)$/.test(method))
    return `the listener for ${eventIn(first, code)} is removed`;
  if (/^clear(?:Timeout|Interval)$/.test(method)) return `the timer ${code(first)} is cancelled`;
  if (!isMember(callee)) return undefined;
  if (/^(?:push|unshift)$/.test(method)) return `${code(first)} is added to ${code(callee.object)}`;
  return method === 'setHeader' ? `the header ${eventIn(first, code)} is set` : undefined;
}

/** Undefined where the code itself says it best. */
export function effectOf(statement: Node, code: Quoter): string | undefined {
  const action = bare(statement.type === 'ExpressionStatement' ? statement.expression : statement);
  if (isCall(action)) return ofCall(action.callee, action.arguments, code);
  if (action.type === 'UpdateExpression')
    return `${code(action.argument)} goes ${action.operator === '++' ? 'up' : 'down'}`;
  if (action.type === 'UnaryExpression' && action.operator === 'delete')
    return `${code(action.argument)} is deleted`;
  if (action.type !== 'AssignmentExpression') return undefined;
  const value = code(action.right);
  return action.operator === '=' && value.length <= MAX_VALUE_LENGTH
    ? `${code(action.left)} is set to ${value}`
    : `${code(action.left)} is updated`;
}
