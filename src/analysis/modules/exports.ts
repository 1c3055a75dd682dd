// What a module exports, in ES and CommonJS syntax.
import type { Node } from '@babel/types';
import { cached } from '../../model/memoized.ts';
import { boundNames, dottedName, isMember, isNamed, writtenName } from '../nodes.ts';
import { nodesIn } from '../path.ts';
import type { Module } from './module.ts';
import { bindingOf } from './variables.ts';

export interface Export {
  /** The exported name, `default`, or `*` for the value of `module.exports`. */
  name: string;
  /** The exported value or variable. For a re-export, the specifier. */
  node: Node;
  /** Set for `export { a } from './b'`. The name of a whole module is `*`. */
  from?: { specifier: string; name: string };
}

function declaredBy(declaration: Node): Export[] {
  if (declaration.type === 'TSEnumDeclaration')
    return [{ name: declaration.id.name, node: declaration.id }];
  const ids = declaration.type === 'VariableDeclaration' ? declaration.declarations : [declaration];
  const nodes = ids.flatMap((it) => ('id' in it && it.id ? nodesIn(it.id) : []));
  return boundNames(declaration).flatMap((name) => {
    const node = nodes.find((it) => isNamed(it, name) && bindingOf(it));
    return node ? { name, node } : [];
  });
}

function assignedBy(assignment: Node): Export[] {
  if (assignment.type !== 'AssignmentExpression' || !isMember(assignment.left)) return [];
  const { left, right } = assignment;
  if (dottedName(left) === 'module.exports') return [{ name: '*', node: right }];
  const isField = ['exports', 'module.exports'].includes(dottedName(left.object) ?? '');
  const name = isField && !left.computed ? writtenName(left.property) : undefined;
  return name === undefined ? [] : [{ name, node: right }];
}

function exportedBy(statement: Node): Export[] {
  if (statement.type === 'ExpressionStatement') return assignedBy(statement.expression);
  if (statement.type === 'ExportDefaultDeclaration')
    return [{ name: 'default', node: statement.declaration }];
  if (statement.type !== 'ExportNamedDeclaration' || statement.exportKind === 'type') return [];
  const { declaration, specifiers, source } = statement;
  if (declaration) return declaredBy(declaration);
  return specifiers.map((specifier) => {
    const name = writtenName(specifier.exported) ?? '';
    const local = specifier.type === 'ExportSpecifier' ? specifier.local : undefined;
    const from = source ? { specifier: source.value, name: local?.name ?? '*' } : undefined;
    return { name, node: (!from && local) || specifier, from };
  });
}

/** Values only. The fields of `module.exports = { a, b }` are within its `*`. */
export const exportsOf = cached(({ program }: Module): Export[] =>
  program.body.flatMap(exportedBy),
);

/** The specifiers of `export * from`. */
export const starExportsOf = ({ program }: Module): string[] =>
  program.body.flatMap((it) => (it.type === 'ExportAllDeclaration' ? it.source.value : []));
