const MAX_LENGTH = 60;

/** Code for use in a sentence: short, on one line, and between the only backticks that it has. */
export function quote(code: string): string {
  const line = code
    .slice(0, 10 * MAX_LENGTH)
    .replace(/\s+/g, ' ')
    .replaceAll('`', "'")
    .trim();
  const characters = [...line];
  const isLong = characters.length > MAX_LENGTH;
  return `\`${isLong ? `${characters.slice(0, MAX_LENGTH - 1).join('')}…` : line}\``;
}
