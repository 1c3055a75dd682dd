// Vue's compiler accepts some code only in one exact form, which an embedded mutant would break.
import type { Node } from '@babel/types';
import { scriptBlocksOf } from '../../analysis/components.ts';
import { boundNames, calleeName, isNamed, withoutTypes } from '../../analysis/nodes.ts';
import { contains, endOf, nodesIn, startOf } from '../../analysis/path.ts';
import type { Filter, ParsedFile } from './filter.ts';

const HOISTED_MACRO = /^(?:define(?:Props|Emits|Options|Model)|withDefaults)$/;

/** Vue moves these macros out of `setup`, along with their defaults and the literals they name. */
function hoistedDeclaratorsIn({ file, source, paths }: ParsedFile): Node[] {
  const setup = scriptBlocksOf(file, source).find(({ attributes }) => attributes.has('setup'));
  const program = paths[0]?.node;
  if (!setup || program?.type !== 'Program') return [];
  const declarators = paths
    .flatMap(({ node, parent }) =>
      node.type === 'VariableDeclarator' && parent?.parent?.node === program ? [node] : [],
    )
    .filter((node) => setup.start <= startOf(node) && endOf(node) <= setup.end);
  const macros: Node[] = [
    ...declarators.filter(({ init }) => HOISTED_MACRO.test(calleeName(init))),
    ...program.body.filter(
      (it) => it.type === 'ExpressionStatement' && HOISTED_MACRO.test(calleeName(it.expression)),
    ),
  ];
  const isInMacro = (name: string): boolean =>
    macros.some((macro) => contains(macro, (node) => isNamed(node, name)));
  return declarators.filter((declarator) => {
    const { id, init } = declarator;
    const isLiteral = init && !contains(withoutTypes(init), ({ type }) => type === 'Identifier');
    return macros.includes(declarator) || (isLiteral && boundNames(id).some(isInMacro));
  });
}

export const vueCompiler: Filter = (parsed) => {
  if (!parsed.file.endsWith('.vue')) return undefined;
  const hoisted = new Set(hoistedDeclaratorsIn(parsed).flatMap(nodesIn));
  return {
    keepsAsWritten: (node) => hoisted.has(node),
    reasonToIgnore({ path: { node, parent } }) {
      if (hoisted.has(node)) return "Vue's compiler reads it as part of a macro";
      // Vue cuts off all that stands before this value, an opening parenthesis too.
      const isExported = parent?.node.type === 'ExportDefaultDeclaration';
      return isExported ? "Vue's compiler rewrites the default export" : undefined;
    },
  };
};
