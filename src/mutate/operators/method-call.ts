import { isCall, isMember, propertyName } from '../../analysis/nodes.ts';
import { replacing } from '../../analysis/text.ts';
import type { Operator } from './operator.ts';

const OPPOSITES: [string, string][] = [
  ['some', 'every'],
  ['min', 'max'],
  ['startsWith', 'endsWith'],
  ['trimStart', 'trimEnd'],
  ['toLowerCase', 'toUpperCase'],
  ['toLocaleLowerCase', 'toLocaleUpperCase'],
  ['setDate', 'setTime'],
  ...['set', 'setUTC'].flatMap((set): [string, string][] => [
    [`${set}FullYear`, `${set}Month`],
    [`${set}Hours`, `${set}Minutes`],
    [`${set}Seconds`, `${set}Milliseconds`],
  ]),
];
const SWAPS = new Map([
  ...OPPOSITES,
  ...OPPOSITES.map(([one, other]): [string, string] => [other, one]),
  ['setUTCDate', 'setTime'],
]);
const DROPPED = new Set([
  'trim',
  'filter',
  'sort',
  'reverse',
  'slice',
  'substring',
  'substr',
  'charAt',
]);
const DROPPED_BEYOND_CLASSIC = new Set(['toSorted', 'toReversed']);

export const methodCall: Operator = {
  name: 'method-call',
  category: 'value',
  *anyNode(node, site) {
    if (!isCall(node) || !isMember(node.callee)) return;
    const { object, property } = node.callee;
    const name = propertyName(node.callee) ?? '';
    const swap = SWAPS.get(name);
    const stryker = DROPPED_BEYOND_CLASSIC.has(name) ? undefined : 'MethodExpression';
    if (swap) yield { ...site.replaceToken(replacing(property, swap)), stryker };
    else if (object.type !== 'Super' && (DROPPED.has(name) || DROPPED_BEYOND_CLASSIC.has(name)))
      yield { ...site.replaceWithPart(object), stryker };
  },
};
