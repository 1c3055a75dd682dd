// `test` only asks whether there is a match, and `/a+/` has one exactly where `/a/` has.
import { RegExpParser } from '@eslint-community/regexpp';
import { isCall, propertyName } from '../../../analysis/nodes.ts';
import type { Proof } from './proof.ts';

export const regexEdge: Proof = ({ path: { node, key, parent }, edit }, { source }) => {
  if (node.type !== 'RegExpLiteral' || key !== 'object') return undefined;
  const isTested = parent?.key === 'callee' && isCall(parent.parent?.node);
  if (!isTested || propertyName(parent.node) !== 'test') return undefined;
  const { pattern, flags } = node;
  // `y` anchors the start, `v` has classes of longer strings, and `RegExp.$1` shows the match.
  if (/[yv]/.test(flags) || /\bRegExp[.[]/.test(source)) return undefined;
  const { alternatives } = new RegExpParser().parsePattern(pattern, 0, pattern.length, {
    unicode: flags.includes('u'),
  });
  const isDropped = alternatives
    .flatMap(({ elements }) => [elements[0], elements.at(-1)])
    .some(
      (edge) =>
        edge?.type === 'Quantifier' &&
        edge.min === 1 &&
        edge.element.type.startsWith('Character') &&
        // `\0+1` without its `+` is another escape.
        !/^\\[\dxuk]|^\{/.test(edge.raw) &&
        edit.text.trim() ===
          `/${pattern.slice(0, edge.element.end)}${pattern.slice(edge.end)}/${flags}`,
    );
  return isDropped ? 'one repeat is enough for `test` to find a match' : undefined;
};
