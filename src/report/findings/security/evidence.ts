// What one expression shows of security by itself, without the code around it.
import type { Node } from '@babel/types';
import { calleeOf, isCall, isMember, withoutTypes, writtenName } from '../../../analysis/nodes.ts';
import { nodesIn } from '../../../analysis/path.ts';
import type { SecurityKind } from '../../../model/finding.ts';
import { kindOfCheck, kindOfData, kindOfDenial, kindOfFunction, kindOfText } from './words.ts';

export interface Evidence {
  kind: SecurityKind;
  /** Completes "it … `node`". */
  verb: string;
  node: Node;
}

type LookUp = (name: string) => SecurityKind | undefined;

export const REFUSES = 'refuses with';
const ANSWERS = /^(?:status|sendStatus|code|json|throw|createError|writeHead)$/;
const SETS_HEADER = /^(?:set|setHeader|header)$/;
const COMPARES = /^(?:includes|has|indexOf|startsWith|test|equals|compare(?:Sync)?|verify)$/;

/** `c` and `b.c` for `a.b.c`. A length stands for the value that has it. */
export function namesOf(value: Node): string[] {
  const node = withoutTypes(value);
  if (node.type === 'Identifier') return [node.name];
  const last = isMember(node) && !node.computed && writtenName(node.property);
  if (!last) return [];
  const owners = namesOf(node.object);
  return last === 'length' ? owners : [last, ...owners.slice(0, 1).map((it) => `${it}.${last}`)];
}

function evidenceIn(nodes: Node[], verb: string, kindOf: (node: Node) => SecurityKind | undefined) {
  return nodes.flatMap((node): Evidence[] => {
    const kind = kindOf(node);
    return kind ? [{ kind, verb, node }] : [];
  });
}

const byName = (lookUp: LookUp) => (node: Node) => namesOf(node).map(lookUp).find(Boolean);
const byText = (node: Node) => (node.type === 'StringLiteral' ? kindOfText(node.value) : undefined);
export const asDenial = (node: Node): SecurityKind | undefined =>
  node.type === 'NumericLiteral' || node.type === 'StringLiteral'
    ? kindOfDenial(String(node.value))
    : byName(kindOfDenial)(node);

function ofComparison(operands: Node[]): Evidence[] {
  const values = operands.flatMap((it) => (it.type === 'ArrayExpression' ? nodesIn(it) : it));
  // `secret === undefined` asks only whether a setting is there.
  const asksForPresence = operands.some(
    (it) => it.type === 'NullLiteral' || namesOf(it)[0] === 'undefined',
  );
  return [
    ...evidenceIn(asksForPresence ? [] : values, 'checks', byName(kindOfData)),
    ...evidenceIn(values, 'checks for', byText),
  ];
}

function ofCall(node: Node, callee: Node): Evidence[] {
  const args: Node[] = 'arguments' in node ? node.arguments : [];
  const method = namesOf(callee)[0] ?? '';
  const mounted = method === 'use' ? args.map((it) => calleeOf(it) ?? it) : [];
  const compares = isCall(node) && COMPARES.test(method);
  const answers = node.type === 'NewExpression' || ANSWERS.test(method);
  return [
    ...evidenceIn([callee], 'calls', byName(kindOfFunction)),
    ...evidenceIn(mounted, 'mounts', byName(kindOfFunction)),
    ...evidenceIn([callee, ...(answers ? args : [])], REFUSES, asDenial),
    ...evidenceIn(SETS_HEADER.test(method) && args[1] ? args.slice(0, 1) : [], 'sets', byText),
    ...(compares ? ofComparison([...(isMember(callee) ? [callee.object] : []), ...args]) : []),
  ];
}

export function evidenceAt(node: Node): Evidence[] {
  const callee = calleeOf(node);
  if (callee) return ofCall(node, callee);
  switch (node.type) {
    case 'UnaryExpression':
      return node.operator === 'delete'
        ? evidenceIn([node.argument], 'deletes', byName(kindOfData))
        : [];
    case 'ObjectProperty':
      return evidenceIn([node.key], 'sets', byName(kindOfCheck));
    case 'BinaryExpression':
      return node.operator === '+'
        ? evidenceIn([node.left], 'builds', byText).filter(({ kind }) => kind === 'SQL')
        : ofComparison([node.left, node.right]);
    case 'TemplateLiteral': {
      const text = node.quasis.map(({ value }) => value.raw).join('?');
      const isQuery =
        node.expressions.length > 0 && kindOfText(text.replace(/\s+/g, ' ')) === 'SQL';
      return isQuery ? [{ kind: 'SQL', verb: 'builds', node }] : [];
    }
    default:
      return evidenceIn([node], 'depends on', byName(kindOfCheck));
  }
}
