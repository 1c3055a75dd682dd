// Reads `import` declarations and `require` calls.
import type { Node, Program, VariableDeclarator } from '@babel/types';
import {
  bare,
  boundNames,
  isMember,
  isNamed,
  propertyName,
  withoutTypes,
  writtenName,
} from './nodes.ts';

const SPECIFIER = /\b(?:from|import|require)\s*\(?\s*['"]([^'"\n]+)['"]/g;

export interface Import {
  local: string;
  /** An export's name, `default`, or `*` for the whole module. */
  imported: string;
  specifier: string;
  by: 'import' | 'require';
}

/** A quick scan for when whole trees are read. It may also match inside comments and strings. */
export const specifiersIn = (text: string): string[] =>
  [...text.matchAll(SPECIFIER)].map(([, specifier]) => specifier!);

/** `x` for `require('x')` or `import('x')`. */
export function specifierLoadedBy(node: Node): string | undefined {
  if (node.type !== 'CallExpression') return undefined;
  const [first] = node.arguments;
  const isLoad = isNamed(node.callee, 'require') || node.callee.type === 'Import';
  return isLoad && first?.type === 'StringLiteral' ? first.value : undefined;
}

const specifierRequiredBy = (node: Node): string | undefined =>
  'callee' in node && node.callee.type !== 'Import' ? specifierLoadedBy(node) : undefined;

function importsInDeclarator({ id, init }: VariableDeclarator, isLoose: boolean): Import[] {
  if (!init) return [];
  const load = isMember(init) ? init.object : init;
  const specifier = isLoose ? specifierLoadedBy(bare(load)) : specifierRequiredBy(load);
  if (specifier === undefined) return [];
  const properties = id.type === 'ObjectPattern' ? id.properties : [];
  return boundNames(id).flatMap((local): Import[] => {
    const property = properties.find((it) => 'value' in it && isNamed(it.value, local));
    const key = property && writtenName(property);
    const isPlain = id.type === 'Identifier' || (key !== undefined && load === init);
    const imported = key ?? propertyName(init) ?? '*';
    return isPlain || isLoose ? [{ local, imported, specifier, by: 'require' }] : [];
  });
}

/**
 * The names that one statement takes from other modules, types included. `isLoose` adds those that
 * could not be written again from an `Import` alone: awaited, cast, nested or with a default.
 */
export function importsIn(statement: Node, { isLoose = false } = {}): Import[] {
  if (statement.type === 'VariableDeclaration')
    return statement.declarations.flatMap((it) => importsInDeclarator(it, isLoose));
  if (statement.type !== 'ImportDeclaration') return [];
  return statement.specifiers.map((node) => {
    const whole = node.type === 'ImportDefaultSpecifier' ? 'default' : '*';
    const imported = node.type === 'ImportSpecifier' ? writtenName(node.imported)! : whole;
    return { local: node.local.name, imported, specifier: statement.source.value, by: 'import' };
  });
}

export const importsOfFile = ({ body }: Program): Import[] => body.flatMap((it) => importsIn(it));

/** The specifier behind each top-level name that is imported, or is a part of something imported. */
export function importsOf(program: Program): Map<string, string> {
  const specifiers = new Map<string, string>();
  const specifierOf = (value: Node): string | undefined => {
    const node = withoutTypes(value);
    if (isMember(node)) return specifierOf(node.object);
    return node.type === 'Identifier' ? specifiers.get(node.name) : specifierRequiredBy(node);
  };
  for (const statement of program.body) {
    for (const { local, specifier } of importsIn(statement)) specifiers.set(local, specifier);
    if (statement.type !== 'VariableDeclaration') continue;
    for (const { id, init } of statement.declarations) {
      const specifier = init && specifierOf(init);
      if (specifier) for (const name of boundNames(id)) specifiers.set(name, specifier);
    }
  }
  return specifiers;
}
