import { parseExpression } from '@babel/parser';
import type { Node, ObjectExpression, Program } from '@babel/types';
import { dottedName, isCall, isNamed, withoutTypes } from '../../analysis/nodes.ts';
import { parse } from '../../analysis/parse.ts';
import { isFunction } from '../../analysis/path.ts';

function exportedBy({ body }: Program): Node | undefined {
  for (const statement of body) {
    if (statement.type === 'ExportDefaultDeclaration') return statement.declaration;
    if (statement.type === 'TSExportAssignment') return statement.expression;
    const action = statement.type === 'ExpressionStatement' ? statement.expression : undefined;
    if (action?.type === 'AssignmentExpression' && dottedName(action.left) === 'module.exports')
      return action.right;
  }
  return undefined;
}

/** Finds the object literal behind `defineConfig(…)`, `mergeConfig(…)`, functions and variables. */
function objectIn(
  value: Node | null | undefined,
  scope: Node[],
  depth = 0,
): ObjectExpression | undefined {
  if (!value || depth > 10) return undefined;
  const node = withoutTypes(value);
  const inner = (part: Node | null | undefined, statements = scope): ObjectExpression | undefined =>
    objectIn(part, statements, depth + 1);
  if (node.type === 'ObjectExpression') return node;
  if (isCall(node)) return node.arguments.map((argument) => inner(argument)).findLast(Boolean);
  if (isFunction(node)) {
    if (node.body.type !== 'BlockStatement') return inner(node.body);
    const { body } = node.body;
    return inner(body.findLast((statement) => statement.type === 'ReturnStatement')?.argument, [
      ...body,
      ...scope,
    ]);
  }
  if (node.type !== 'Identifier') return undefined;
  const declarators = scope.flatMap((statement) =>
    statement.type === 'VariableDeclaration' ? statement.declarations : [],
  );
  return inner(declarators.find(({ id }) => isNamed(id, node.name))?.init);
}

/** The object literal that a config file exports, if it is written in the file. */
export function configObjectOf(
  file: string,
  source: string,
): { object: ObjectExpression | undefined; program?: Program } {
  if (file.endsWith('.json')) return { object: objectIn(parseExpression(source), []) };
  const { program } = parse(file, source);
  return { object: objectIn(exportedBy(program), program.body), program };
}

/** The quotation mark that a file mostly uses. */
export const quoteOf = (source: string): string =>
  source.split('"').length > source.split("'").length ? '"' : "'";
