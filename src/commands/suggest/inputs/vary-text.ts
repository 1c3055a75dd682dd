import type { Values } from './values.ts';

const MAX_LENGTH = 120;
const EXTRAS = ['x', '1', '0', ' ', '.', '-', ',', '/'];

/** Words, and the separators between them. Every second item is a separator. */
export const tokensOf = (text: string): string[] => text.split(/(\s*[,;/|]\s*|\s+)/);

/** A string a little different from this one. `borrow` gives a string from another program. */
export function varyString(text: string, values: Values, borrow: () => string | undefined): string {
  const { random } = values;
  const tokens = tokensOf(text);
  const wordIn = (list: string[]): number => 2 * random.below((list.length + 1) / 2);
  const at = wordIn(tokens);
  const separator = tokens.length > 1 && random.chance(0.3) ? tokens[at + 1] || tokens[1]! : ' ';
  const word = (): string => {
    const other = random.chance(0.6) ? tokensOf(borrow() ?? text) : [values.string()];
    return other[wordIn(other)]!;
  };
  const withToken = (token: string): string => tokens.with(at, token).join('');
  const own = tokens[at]!;
  const varied = random.weighted<() => string>([
    [4, () => values.string()],
    [1.5, () => borrow() ?? ''],
    [3, () => withToken(word())],
    [3, () => withToken(random.chance(0.6) ? own + separator + word() : word() + separator + own)],
    [1.5, () => text + separator + word()],
    [1.5, () => withToken(own + separator + own)],
    [1, () => text + separator + (borrow() ?? text)],
    [2, () => tokens.toSpliced(Math.max(at - 1, 0), 2).join('')],
    [1, () => tokens.with(at, tokens[0]!).with(0, own).join('')],
    [
      1,
      () => withToken(random.chance(0.5) ? own + random.pick(EXTRAS) : random.pick(EXTRAS) + own),
    ],
    [0.5, () => withToken(random.chance(0.5) ? own + values.string() : values.string() + own)],
    [1, () => withToken(own.replace(/-?[\d.]+/, String(values.number())))],
    [0.5, () => withToken(own === own.toUpperCase() ? own.toLowerCase() : own.toUpperCase())],
    [0.5, () => (random.chance(0.5) ? text.slice(1) : text.slice(0, -1))],
    [0.5, () => ` ${text} `],
    [0.5, () => 'a'.repeat(Math.max(0, Math.min(values.number(), MAX_LENGTH)))],
    [0.4, () => ''],
  ])();
  return varied.slice(0, MAX_LENGTH);
}
