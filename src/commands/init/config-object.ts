import { parseExpression } from '@babel/parser';
import type { Node, ObjectExpression, Program } from '@babel/types';
import { dottedName, isCall, isNamed, withoutTypes } from '../../analysis/nodes.ts';
import { parse } from '../../analysis/parse.ts';
import { isFunction } from '../../analysis/path.ts';
import { propertyOf, withItem, withoutItem } from './object-edits.ts';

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
export function configObjectOf(file: string, source: string): ObjectExpression | undefined {
  if (file.endsWith('.json')) return objectIn(parseExpression(source), []);
  const { program } = parse(file, source);
  return objectIn(exportedBy(program), program.body);
}

/** Finds a property of a config, or of a `section` in it such as the `scripts` of `package.json`. */
export function settingOf(file: string, source: string, name: string, section?: string) {
  const root = configObjectOf(file, source);
  const holder = root && section ? propertyOf(root, section) : undefined;
  const owner = section ? holder?.value : root;
  const object = owner?.type === 'ObjectExpression' ? owner : undefined;
  const property = object && propertyOf(object, name);
  const key = file.endsWith('.json') ? `"${name}"` : name;
  return {
    value: property?.value,
    /** Also adds a missing section. Undefined if there is no object to add to. */
    added(value: string): string | undefined {
      if (object) return withItem(source, object, `${key}: ${value}`);
      return root && !holder
        ? withItem(source, root, `"${section}": { ${key}: ${value} }`)
        : undefined;
    },
    /** Also removes a section that holds nothing else. */
    removed(): string {
      if (!object || !property) return source;
      const isAlone = root && holder && object.properties.length === 1;
      return isAlone ? withoutItem(source, root, holder) : withoutItem(source, object, property);
    },
  };
}

/** The quotation mark that a file mostly uses. */
export const quoteOf = (source: string): string =>
  source.split('"').length > source.split("'").length ? '"' : "'";
