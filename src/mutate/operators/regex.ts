import { RegExpParser, visitRegExpAST } from '@eslint-community/regexpp';
import { applyEdit, type Edit } from '../../model/mutant.ts';
import { isNamed } from '../../analysis/nodes.ts';
import { replace } from './changes.ts';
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
      if (kind !== 'any') put(start + 1, 1, swapCase(raw[1]!));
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
  *mutate(path, source) {
    const { node } = path;
    const parent = path.parent?.node;
    let texts: string[] = [];
    if (node.type === 'RegExpLiteral') {
      texts = variantsOf(node.pattern, node.flags).map((variant) => `/${variant}/${node.flags}`);
    } else if (node.type === 'StringLiteral' && parent?.type === 'NewExpression') {
      const [pattern, flags] = parent.arguments;
      if (!isNamed(parent.callee, 'RegExp') || pattern !== node) return;
      const variants = variantsOf(node.value, flags?.type === 'StringLiteral' ? flags.value : '');
      texts = variants.map((variant) => JSON.stringify(variant));
    }
    for (const text of texts) yield { ...replace(path, source, text), stryker: 'Regex' };
  },
};
