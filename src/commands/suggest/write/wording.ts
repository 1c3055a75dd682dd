// Values and changes in the words of a test's title.
const MAX_VALUE = 56;

/** A value that is short enough for a title, on one line. */
export function shown(text: string): string | undefined {
  const line = text.replace(/\s*\n\s*/g, ' ').replace(/^'([^"]*)'$/, '"$1"');
  const [, year, month, day] = /^new Date\((\d+), (\d+), (\d+)\)$/.exec(line) ?? [];
  if (year) return `${year}-${String(Number(month) + 1).padStart(2, '0')}-${day!.padStart(2, '0')}`;
  // A string with quotes of its own reads better without more.
  if (/^"[^\\]*(?:\\"[^\\]*)+"$/.test(line) && line.length <= MAX_VALUE)
    return JSON.parse(line) as string;
  const plain =
    /^new Date\("(.*)"\)$/.exec(line)?.[1]?.replace(/T00:00:00(?:\.000)?Z$/, '') ?? line;
  return plain.length <= MAX_VALUE && !/^[{<]|^\[.*[{[]|=>|^new |^function|\\/.test(plain)
    ? plain
    : undefined;
}

function describe(text: string): { verb: string; rest: string } | undefined {
  const length = /^"a"\.repeat\((\d+)\)$/.exec(text)?.[1];
  const count = /^Array\((\d+)\)/.exec(text)?.[1];
  if (length) return { verb: 'is', rest: `${length} characters long` };
  if (count) return { verb: 'has', rest: `${count} items` };
  if (/^(?:""|''|\[\]|\{\})$/.test(text)) return { verb: 'is', rest: 'empty' };
  if (/^" +"$/.test(text)) return { verb: 'is', rest: 'blank' };
  if (/^" .* "$/.test(text)) return { verb: 'has', rest: 'spaces around it' };
  const kind = /=>|^function|\.fn\(/.test(text)
    ? 'a function'
    : text.startsWith('[')
      ? 'a list'
      : undefined;
  const rest = shown(text) ?? kind;
  return rest === undefined ? undefined : { verb: 'is', rest };
}

/** A name that ends in `()` is that of a function, and the value is what it gives. */
export function clauseFor(name: string, text: string | undefined): string {
  if (name.endsWith('()')) {
    const result =
      text === undefined || /^(?:null|undefined)$/.test(text) ? 'nothing' : shown(text);
    return result ? `when ${name.slice(0, -2)} returns ${result}` : '';
  }
  if (text === undefined || text === 'undefined') return `without ${name || 'an argument'}`;
  const words = describe(text);
  if (name) return words ? `when ${name} ${words.verb} ${words.rest}` : `when ${name} is given`;
  const value = shown(text);
  return words?.rest === 'empty'
    ? 'for an empty value'
    : value
      ? `for ${value}`
      : words
        ? `when the value ${words.verb} ${words.rest}`
        : '';
}

export const times = (count: number): string => ['', 'once', 'twice'][count] ?? `${count} times`;
