// The parts of an observed value that an assertion can rely on.
import { differs } from '../worker/differences.ts';
import { UNDEFINED, UNSEEN, type ValueSnapshot } from '../worker/snapshot.ts';

export const at = (value: ValueSnapshot | undefined, path: string[]): ValueSnapshot =>
  path.reduce(
    (part: ValueSnapshot, key) =>
      part.type === 'unseen' ? part : (part.parts?.get(key) ?? UNDEFINED),
    value ?? UNDEFINED,
  );

/** Where a value varies, the class to which it always belongs. */
export type Steady = ValueSnapshot & { maker?: string };

const makerOf = ({ text = '' }: ValueSnapshot): string | undefined =>
  text.startsWith('new Date')
    ? 'Date'
    : text.startsWith('"')
      ? 'String'
      : /^-?\d/.test(text)
        ? 'Number'
        : undefined;

/** Without the parts that differ from one run of the original to the next. */
export function steady(own: ValueSnapshot, again: ValueSnapshot | undefined): Steady {
  if (again && !differs(own, again, true)) return own;
  if (!again?.parts || !own.parts || own.type !== again.type)
    return { ...UNSEEN, maker: makerOf(own) };
  const parts = [...own.parts].map(
    ([key, part]) => [key, steady(part, again.parts!.get(key))] as const,
  );
  return { type: own.type, parts: new Map(parts) };
}
