// Observed values, each with the source text that an assertion would expect for it.
import { INSTANCE, isMarked, isObject, OPAQUE, valueOf, type Data } from '../../../worker/data.ts';
import { accessorOf, CODE, propertyText, type Report } from '../worker/protocol.ts';

export interface ValueSnapshot {
  /** `unseen` lies beyond the limits or varies between runs, and differs from nothing. */
  type: 'primitive' | 'array' | 'record' | 'collection' | 'object' | 'function' | 'unseen';
  /** Source text that `toEqual` accepts for the value, if there is any. */
  text?: string;
  /** By accessor, such as `.total` or `[0]`. */
  parts?: Map<string, ValueSnapshot>;
  /** For a value that varies, the class to which it always belongs. */
  maker?: string;
}

/** A `Report`, with snapshots for its values. */
export interface Observation extends Pick<Report, 'ending' | 'errorClass' | 'statusKey' | 'page'> {
  value: ValueSnapshot;
  variables: Map<string, ValueSnapshot>;
  calls: Map<string, ValueSnapshot[][]>;
}

export const UNSEEN: ValueSnapshot = { type: 'unseen' };
export const UNDEFINED: ValueSnapshot = { type: 'primitive', text: 'undefined' };

function primitiveOf(data: Data): ValueSnapshot {
  if (typeof data !== 'string' || !isMarked(data))
    return { type: 'primitive', text: JSON.stringify(data) };
  if (data === OPAQUE) return UNSEEN;
  if (data.startsWith(CODE)) return { type: 'primitive', text: data.slice(CODE.length) };
  const value = valueOf(data);
  return typeof value === 'string' ? UNSEEN : { type: 'primitive', text: String(value) };
}

const listOf = (texts: (string | undefined)[]): string | undefined =>
  texts.includes(undefined) ? undefined : texts.join(', ');

export function snapshotOf(data: Data): ValueSnapshot {
  if (!isObject(data)) return primitiveOf(data);
  if (Array.isArray(data)) {
    const items = data.map(snapshotOf);
    const parts = new Map([['.length', snapshotOf(data.length)]]);
    for (const [index, item] of items.entries()) parts.set(`[${index}]`, item);
    const list = listOf(items.map(({ text }) => text));
    return { type: 'array', parts, text: list === undefined ? undefined : `[${list}]` };
  }
  const { [INSTANCE]: kind, ...rest } = data;
  const fields = Object.entries(rest).map(([key, part]) => ({ key, part: snapshotOf(part) }));
  const parts = new Map(fields.map(({ key, part }) => [accessorOf(key), part]));
  if (kind === 'function') return { type: 'function', parts };
  if (kind === 'Map' || kind === 'Set') {
    const items = parts.get('.items')?.text;
    parts.delete('.items');
    return {
      type: 'collection',
      parts,
      text: items && `new ${kind}(${items === '[]' ? '' : items})`,
    };
  }
  if (kind !== undefined) return { type: 'object', parts };
  // To `toEqual`, a property that is undefined is the same as none.
  const defined = fields.filter(({ part }) => part.text !== 'undefined');
  const list = listOf(defined.map(({ key, part }) => part.text && propertyText(key, part.text)));
  if (list !== undefined) return { type: 'record', parts, text: list ? `{ ${list} }` : '{}' };
  return { type: 'record', parts: new Map([...parts].filter(([key]) => !/^\.[_$]/.test(key))) };
}

export const observationOf = (report: Report): Observation => ({
  ...report,
  value: snapshotOf(report.value),
  variables: new Map(report.variables.map(([name, data]) => [name, snapshotOf(data)])),
  calls: new Map(
    report.calls.map(([mock, lists]) => [mock, lists.map((args) => args.map(snapshotOf))]),
  ),
});

export const at = (value: ValueSnapshot | undefined, path: string[]): ValueSnapshot =>
  path.reduce(
    (part: ValueSnapshot, key) =>
      part.type === 'unseen' ? part : (part.parts?.get(key) ?? UNDEFINED),
    value ?? UNDEFINED,
  );

export function messageIn(thrown: ValueSnapshot): string | undefined {
  const { text } = thrown.parts?.get('.message') ?? thrown;
  return text?.startsWith('"') ? (JSON.parse(text) as string) : undefined;
}

/** The status code, where the result is an HTTP response. */
export const statusIn = ({ statusKey, value }: Observation): string | undefined =>
  statusKey && at(value, [`.${statusKey}`]).text;
