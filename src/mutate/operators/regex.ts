import { RegExpParser, visitRegExpAST } from '@eslint-community/regexpp';
import { applyEdit, type Edit } from '../../model/mutant.ts';
import { isNamed } from '../../analysis/nodes.ts';
import type { Operator } from './operator.ts';

const swapCase = (letter: string): string =>
  letter === letter.toLowerCase() ? letter.toUpperCase() : letter.toLowerCase();

function editsOf(pattern: string, flags: string): Edit[] {
  const edits: Edit[] = [];
  const put = (start: number, length: number, text: string): void =>
    void edits.push({ start, end: start + length, text });
  const modes = { unicode: flags.includes('u'), unicodeSets: flags.includes('v') };
  visitRegExpAST(new RegExpParser().parsePattern(pattern, 0, pattern.length, modes), {
    onAssertionEnter(node) {
      if (node.kind === 'start' || node.kind === 'end') put(node.start, 1, '');
      if (node.kind === 'lookahead') put(node.start + 2, 1, node.negate ? '=' : '!');
      if (node.kind === 'lookbehind') put(node.start + 3, 1, node.negate ? '=' : '!');
    },
    onQuantifierEnter: ({ element, end }) => put(element.end, end - element.end, ''),
    onCharacterClassEnter: ({ start, negate }) => put(start + 1, negate ? 1 : 0, negate ? '' : '^'),
    onCharacterSetEnter({ kind, start, raw }) {
      if (kind !== 'any') put(start + 1, 1, swapCase(raw.charAt(1)));
    },
  });
  return edits;
}

function isValid(pattern: string, flags: string): boolean {
  try {
    return pattern !== '' && Boolean(new RegExp(pattern, flags));
  } catch {
    return false;
  }
}

function variantsOf(pattern: string, flags: string): string[] {
  if (!isValid(pattern, flags)) return [];
  return editsOf(pattern, flags)
    .map((edit) => applyEdit(pattern, edit))
    .filter((variant) => isValid(variant, flags));
}

export const regex: Operator = {
  name: 'regex',
  category: 'value',
  *RegExpLiteral({ pattern, flags }, site) {
    for (const variant of variantsOf(pattern, flags))
      yield { ...site.replace(`/${variant}/${flags}`), stryker: 'Regex' };
  },
  *StringLiteral(node, site) {
    if (site.parent?.type !== 'NewExpression' || !isNamed(site.parent.callee, 'RegExp')) return;
    const [pattern, flags] = site.parent.arguments;
    if (pattern !== node) return;
    for (const variant of variantsOf(
      node.value,
      flags?.type === 'StringLiteral' ? flags.value : '',
    ))
      yield { ...site.replace(JSON.stringify(variant)), stryker: 'Regex' };
  },
};
