// Values and changes in the words of a test's title.
const MAX_VALUE = 56;

/** A value that is short enough for a title, on one line. */
export function shown(text: string): string | undefined {
  const line = text.replace(/\s*\n\s*/g, ' ').replace(/^'([^"]*)'$/, '"$1"');
  const [, year, month, day] = /^new Date\((\d+), (\d+), (\d+)\)$/.exec(line) ?? [];
  if (year) return `${year}-${String(Number(month) + 1).padStart(2, '0')}-${day!.padStart(2, '0')}`;
  const plain =
    /^new Date\("(.*)"\)$/.exec(line)?.[1]?.replace(/T00:00:00(?:\.000)?Z$/, '') ?? line;
  return plain.length <= MAX_VALUE &&
    !/^\{[^}]|^<|^\[.*[{[]|=>|^new |^function|^[\w.]+\(|\\/.test(plain)
    ? plain
    : undefined;
}

/** Empty where a title cannot tell the value. A name that ends in `()` stands for what a function gives. */
export function clauseFor(name: string, text = 'undefined'): string {
  const value = /^(?:""|''|\[\]|\{\})$/.test(text) && !name.endsWith('()') ? 'empty' : shown(text);
  if (value === undefined) return '';
  if (name.endsWith('()'))
    return `when ${name.slice(0, -2)} returns ${value.replace(/^(?:null|undefined)$/, 'nothing')}`;
  if (text === 'undefined') return name ? `when ${name} is missing` : 'without an argument';
  return `when ${name || 'the input'} is ${value}`;
}

export const times = (count: number): string => ['', 'once', 'twice'][count] ?? `${count} times`;

/** `order.status` for what `findOrder()` gives. An argument's own fields need only their name. */
export function fieldLabel(holder: string, isNested: boolean, field: string): string {
  const owner = holder.replace(/\[\d+\]/g, '');
  if (!owner.endsWith('()')) return isNested && owner ? `${owner}.${field}` : field;
  const noun = /^[a-z]+([A-Z][a-z]+)(?:By\w+)?\(/.exec(owner)?.[1]?.toLowerCase();
  return noun ? `${noun}.${field}` : `${field} from ${owner.slice(0, -2)}`;
}
