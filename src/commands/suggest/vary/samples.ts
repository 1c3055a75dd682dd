// The plainest values of a type, as source text.
import type { Shape } from '../../../analysis/types/shape.ts';
import type { Change } from '../scenario/scenario.ts';
import { propertyText } from '../worker/protocol.ts';

const MAX_DEPTH = 3;

export interface Candidate extends Omit<Change, 'key' | 'name' | 'clause'> {
  text: string;
  /** For a title, where that says more than the value: such as `repeats "bold"`. */
  predicate?: string;
}

export const candidates = (oddness: number, texts: (string | undefined | false)[]): Candidate[] =>
  texts.flatMap((text) => (text ? { text, oddness } : []));

/** One value of each common kind, with the words for it. */
export const KINDS = new Map([
  ['3', 'a number'],
  ['"text"', 'a string'],
  ['{}', 'an object'],
  ['[]', 'a list'],
  ['true', 'a boolean'],
  ['() => {}', 'a function'],
]);

/** `name` is that of the field or parameter. Without `guess`, an unknown type has no samples. */
export function samplesFor(
  shape: Shape | undefined,
  name: string,
  guess?: 'any value',
  depth = 0,
): string[] {
  const inner = (part: Shape, own = name): string[] => samplesFor(part, own, guess, depth + 1);
  if (!shape || depth > MAX_DEPTH) return [];
  switch (shape.kind) {
    case 'union':
      return [...new Set(shape.of.flatMap((it) => samplesFor(it, name, guess, depth)))];
    case 'exactly':
      return shape.text === 'undefined' ? [] : [shape.text];
    case 'boolean':
      return ['true', 'false'];
    case 'number':
      return ['3'];
    case 'string':
      return [JSON.stringify(name.replace(/\W.*/, '') || 'text')];
    case 'date':
      return ['new Date(2020, 0, 15)'];
    case 'array':
      return [...inner(shape.of).slice(0, 2), ''].map((it) => `[${it}]`);
    case 'object': {
      const fields = shape.fields.filter(({ isOptional }) => !isOptional);
      const texts = fields.map(
        (it) => inner(it.shape, it.name).map((text) => propertyText(it.name, text))[0],
      );
      return texts.includes(undefined) ? [] : [texts[0] ? `{ ${texts.join(', ')} }` : '{}'];
    }
    case 'function': {
      const results = samplesFor(shape.of, name, undefined, depth + 1).slice(0, 2);
      const bodies = results.map((it) => (it.startsWith('{') ? `(${it})` : it));
      return (bodies.length > 0 || !guess ? bodies : ['{}']).map((it) => `() => ${it}`);
    }
    case 'instance':
      return [];
    default:
      return guess ? [...KINDS.keys()] : [];
  }
}
