/** `parseJWTHeader` becomes "parse jwt header", so that patterns can match whole words. */
export const wordsOf = (name: string): string =>
  name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .replace(/([A-Z])([A-Z][a-z])/g, '$1 $2')
    .toLowerCase()
    .replace(/[^\p{L}\d]+/gu, ' ')
    .trim();

/** Matches any of the alternatives as a run of whole words. */
export const anyOf = (...alternatives: string[]): RegExp =>
  new RegExp(`(?<![^ ])(?:${alternatives.join('|')})(?![^ ])`);
