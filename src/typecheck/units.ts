// Divides a file into declarations. As long as an edit leaves the type of its declaration as it
// is, the rest of the program cannot notice it, so many such edits can be checked at once.
import type { ClassBody, Node } from '@babel/types';
import { isCall, withoutTypes } from '../analysis/nodes.ts';
import { isTypeScript, parse } from '../analysis/parse.ts';
import { contains, endOf, isFunction, startOf } from '../analysis/path.ts';
import type { Edit } from '../model/mutant.ts';

export interface Unit {
  start: number;
  end: number;
  /** Other code depends on the declaration only through the types of these names. */
  names: Node[];
  /** An edit in here leaves those types alone, since they are written out. */
  sealed?: Node;
}

/** TypeScript narrows other variables by a variable that holds such a value. */
const NARROWS = [
  'BinaryExpression',
  'LogicalExpression',
  'ConditionalExpression',
  'UnaryExpression',
];

const holds = (node: Node, { start, end }: Edit): boolean =>
  startOf(node) <= start && end <= endOf(node);

const isTyped = (node: Node): boolean => 'typeAnnotation' in node && Boolean(node.typeAnnotation);

function unitOf(node: Node, name: Node, value: Node | null | undefined, typed: Node): Unit[] {
  // A class prints as its name, which shows no change to its members.
  if (!value || contains(value, ({ type }) => type === 'ClassBody')) return [];
  if (NARROWS.includes(withoutTypes(value).type)) return [];
  const body = isFunction(value) && value.returnType ? value.body : undefined;
  const sealed = isTyped(typed) ? value : body;
  return [{ start: startOf(node), end: endOf(node), names: [name], sealed }];
}

function membersOf({ body }: ClassBody, file: string): Unit[] {
  return body.flatMap((member): Unit[] => {
    if (!('key' in member) || ('computed' in member && member.computed)) return [];
    if (member.type !== 'ClassMethod' || member.kind !== 'constructor')
      return unitOf(member, member.key, 'value' in member ? member.value : member, member);
    // A constructor gives its type to each property that has none, and in JavaScript declares them.
    if (!isTypeScript(file)) return [];
    const names = body.flatMap((it) => ('value' in it && !it.value && !isTyped(it) ? it.key : []));
    return [{ start: startOf(member.body), end: endOf(member), names }];
  });
}

function unitsIn(node: Node | null | undefined, file: string): Unit[] {
  switch (node?.type) {
    case 'Program':
    case 'TSModuleBlock':
      return node.body.flatMap((statement) => unitsIn(statement, file));
    case 'TSModuleDeclaration':
      return unitsIn(node.body, file);
    case 'ExportNamedDeclaration':
    case 'ExportDefaultDeclaration':
      return unitsIn(node.declaration, file);
    case 'ClassDeclaration':
      return membersOf(node.body, file);
    case 'FunctionDeclaration':
      return node.id ? unitOf(node, node.id, node, node) : [];
    case 'VariableDeclaration':
      return node.declarations.flatMap((it) =>
        it.id.type === 'Identifier' ? unitOf(it, it.id, it.init, it.id) : [],
      );
    case 'ExpressionStatement':
      return (isCall(node.expression) ? node.expression.arguments : [])
        .filter(isFunction)
        .map((callback) => ({ start: startOf(callback), end: endOf(callback), names: [] }));
    default:
      return [];
  }
}

export interface EditPlace {
  /** Absent for an edit that is in no declaration, and so may affect anything. */
  unit?: Unit;
  /** The offsets of the names whose types the edit may change. */
  watched: number[];
}

export function placerFor(file: string, source: string): (edit: Edit) => EditPlace {
  const units = unitsIn(parse(file, source).program, file);
  return (edit) => {
    const unit = units.find(({ start, end }) => start <= edit.start && edit.end <= end);
    const isSealed = !unit || (unit.sealed && holds(unit.sealed, edit));
    return { unit, watched: isSealed ? [] : unit.names.map(startOf) };
  };
}
