const MAX_LENGTH = 60;
const LAST_WORD = /[\p{L}\p{N}\p{M}_$]+$/u;

/** Cuts between words. A word that is too long by itself is left out whole. */
export function shortened(text: string, limit: number): string {
  const characters = Array.from(text.slice(0, 2 * limit + 2));
  if (characters.length <= limit) return text;
  const [kept, next] = [characters.slice(0, limit - 1).join(''), characters[limit - 1]!];
  const whole = LAST_WORD.test(next) ? kept.replace(LAST_WORD, '') : kept;
  const space = `${kept}${next}`.lastIndexOf(' ');
  return `${space > limit / 2 ? kept.slice(0, space) : whole.trimEnd()}…`;
}

/** Code for use in a sentence: short, on one line, and between the only backticks that it has. */
export function quote(code: string): string {
  const line = shortened(code.trim(), 20 * MAX_LENGTH).replace(/\s+/g, ' ');
  const isOneName = /^[\w$.]+$/.test(line);
  return `\`${shortened(line, isOneName ? 3 * MAX_LENGTH : MAX_LENGTH).replaceAll('`', "'")}\``;
}
