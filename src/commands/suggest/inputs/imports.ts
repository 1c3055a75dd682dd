import path from 'node:path';
import type { Node, Program } from '@babel/types';
import { relativeTo } from '../../../model/paths.ts';
import { isNamed, propertyName } from '../../../analysis/nodes.ts';

export interface Import {
  local: string;
  /** An export's name, `default`, or `*` for the whole module. */
  imported: string;
  specifier: string;
  by: 'import' | 'require';
}

const nameOf = (node: Node): string | undefined =>
  node.type === 'Identifier' ? node.name : node.type === 'StringLiteral' ? node.value : undefined;

const requiredBy = (node: Node | null | undefined): string | undefined =>
  node?.type === 'CallExpression' &&
  isNamed(node.callee, 'require') &&
  node.arguments[0]?.type === 'StringLiteral'
    ? node.arguments[0].value
    : undefined;

/** The names that one top-level statement takes from another module, types included. */
export function importsIn(statement: Node): Import[] {
  if (statement.type === 'ImportDeclaration') {
    return statement.specifiers.map((node) => ({
      local: node.local.name,
      imported:
        node.type === 'ImportSpecifier'
          ? nameOf(node.imported)!
          : node.type === 'ImportDefaultSpecifier'
            ? 'default'
            : '*',
      specifier: statement.source.value,
      by: 'import',
    }));
  }
  if (statement.type !== 'VariableDeclaration') return [];
  return statement.declarations.flatMap(({ id, init }): Import[] => {
    const member = init?.type === 'MemberExpression' ? init : undefined;
    const specifier = requiredBy(member?.object ?? init);
    if (specifier === undefined) return [];
    const by = 'require';
    if (id.type === 'Identifier')
      return [{ local: id.name, imported: propertyName(member) ?? '*', specifier, by }];
    if (id.type !== 'ObjectPattern' || member) return [];
    return id.properties.flatMap((property): Import[] => {
      const isPlain = property.type === 'ObjectProperty' && !property.computed;
      const [imported, local] = isPlain ? [nameOf(property.key), nameOf(property.value)] : [];
      return imported && local ? [{ local, imported, specifier, by }] : [];
    });
  });
}

export const importsOfFile = (program: Program): Import[] => program.body.flatMap(importsIn);

export const isRelative = (specifier: string): boolean => /^\.\.?(?:\/|$)/.test(specifier);

export const isSameImport = (a: Import, b: Import): boolean =>
  a.imported === b.imported && a.specifier === b.specifier;

export function specifierOf(file: string, folder: string): string {
  const relative = relativeTo(folder, file);
  return isRelative(relative) ? relative : `./${relative}`;
}

/** The same module, as a file in another folder names it. */
export const moved = (specifier: string, from: string, to: string): string =>
  from === to || !isRelative(specifier)
    ? specifier
    : specifierOf(path.resolve(from, specifier), to);

/** One statement for each module, as far as the syntax allows. */
export function importStatements(imports: Import[]): string[] {
  const groups = new Map<string, Import[]>();
  for (const item of imports) {
    const standsAlone =
      item.imported === '*' || (item.imported === 'default' && item.by === 'import');
    const key = `${item.by} ${item.specifier} ${standsAlone ? item.local : ''}`;
    const group = groups.get(key) ?? [];
    if (!group.some(({ local }) => local === item.local)) groups.set(key, [...group, item]);
  }
  const statements: string[] = [];
  for (const group of groups.values()) {
    const { by, specifier, imported, local } = group[0]!;
    const source = JSON.stringify(specifier);
    const list = (items: Import[]): string => {
      const names = items.map((item) =>
        item.local === item.imported
          ? item.local
          : `${item.imported}${by === 'import' ? ' as' : ':'} ${item.local}`,
      );
      return `{ ${names.toSorted().join(', ')} }`;
    };
    if (by === 'require')
      statements.push(`const ${imported === '*' ? local : list(group)} = require(${source});`);
    else if (imported === '*') statements.push(`import * as ${local} from ${source};`);
    else {
      const namedKey = `${by} ${specifier} `;
      const named = groups.get(namedKey);
      const first = [...groups].find(
        ([key, [item]]) => key.startsWith(namedKey) && item!.imported === 'default',
      )?.[1];
      // `import a, { b }` is written once, with the default.
      if (group === named && first) continue;
      const parts = group === named ? [] : [local];
      if (named && (group === named || group === first)) parts.push(list(named));
      statements.push(`import ${parts.join(', ')} from ${source};`);
    }
  }
  return statements;
}
