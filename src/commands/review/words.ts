/** The words of a sentence or a name, in lower case: `parseURLPath` gives parse, url and path. */
export const wordsOf = (text: string): string[] =>
  text
    .replace(/(\p{Ll}|\d)(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})/gu, '$1$3 $2$4')
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];

export const wordSet = (list: string): Set<string> => new Set(list.trim().split(/\s+/));
