import type { Node, Program } from '@babel/types';
import { boundNames, isMember, isNamed, withoutTypes } from './nodes.ts';

/** Maps each top-level name that comes from another module to that module's specifier. */
export function importsOf(program: Program): Map<string, string> {
  const imports = new Map<string, string>();
  const moduleOf = (value: Node): string | undefined => {
    const node = withoutTypes(value);
    if (isMember(node)) return moduleOf(node.object);
    if (node.type === 'Identifier') return imports.get(node.name);
    if (node.type !== 'CallExpression' || !isNamed(node.callee, 'require')) return undefined;
    return node.arguments[0]?.type === 'StringLiteral' ? node.arguments[0].value : undefined;
  };
  for (const statement of program.body) {
    if (statement.type === 'ImportDeclaration') {
      for (const { local } of statement.specifiers) imports.set(local.name, statement.source.value);
    } else if (statement.type === 'VariableDeclaration') {
      for (const { id, init } of statement.declarations) {
        const specifier = init && moduleOf(init);
        if (specifier) for (const name of boundNames(id)) imports.set(name, specifier);
      }
    }
  }
  return imports;
}
