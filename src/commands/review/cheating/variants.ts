// Other arguments for a tested call. Each sort of change exposes another sort of wrong rule. They
// keep to what all the tests have in common, so that the requirement is likely to have an answer.
import { INSTANCE, isMarked, isObject, type Data } from '../../../worker/data.ts';
import { boundsAround, names, numbersOf } from '../alignment/clauses.ts';
import { changedAt, isSame, partAt, partsOf } from '../probe/data.ts';
import { decimalsOf, isDate, neighboursOf, otherWord } from './neighbours.ts';

/** Values by the sort of change that makes them. */
type Changes = Record<string, Data[]>;

/** What a requirement sets off as a value: `gold`, "gold" or USD. */
const TERM = /(?<=[`"'])[\p{L}\d_+-]+(?=[`"'])|\b\p{Lu}{2,}\b/gu;
/** Fewer calls have things in common by chance. */
const LEAST_CALLS = 3;
const MAX_PARTS = 24;

/** The same for all the items of a list. */
export const placeOf = (path: string[]): string => path.join().replace(/,\d+\b/g, ',*');

/** Such as `Aa-0` for `Room-12`. */
const shapeOf = (text = ''): string =>
  text.replace(/(\d+)|(\p{Lu}+)|\p{Ll}+/gu, (_, digits, upper) =>
    digits ? '0' : upper ? 'A' : 'a',
  );

const reordered = <T>(all: T[]): T[][] => [[...all.slice(1), ...all.slice(0, 1)], all.toReversed()];

const haveOneSize = (all: { length: number }[]): boolean =>
  new Set(all.map(String)).size >= LEAST_CALLS && all.every((it) => it.length === all[0]?.length);

/** A rule that is fitted to some numbers is most wrong between them, and beyond them. */
function ofNumber(value: number, peers: number[], requirement: string): Changes {
  const [least, most] = [Math.min(value, ...peers), Math.max(value, ...peers)];
  const below = value === least ? value / 2 : Math.max(...peers.filter((peer) => peer < value));
  const [from = -Infinity, to = Infinity] = boundsAround([least, most], requirement);
  const isValid = (other: number) => other * (value || 1) > 0 && other >= from && other <= to;
  const alike = (all: number[]) => all.map((it) => +it.toFixed(decimalsOf(value))).filter(isValid);
  const isOpenEnded = most > Math.max(100, 10 * least) && most < 1e6 && !names(requirement, most);
  const near = numbersOf(requirement).filter((it) => it > least && it <= 2 * most);
  const limits = [...boundsAround([value], requirement).slice(1), ...near];
  return {
    next: neighboursOf(value).nearest.map(Number).toReversed().filter(isValid),
    between: alike([0.37, 0.71].map((part) => value + part * (below - value))),
    beyond: alike(value === most ? [(isOpenEnded ? 10 : 1.3) * value + 2, 2 * value + 1] : []),
    limit: alike(limits.flatMap((limit) => [limit + 1, limit])),
  };
}

/** The parts of a text are its words, or else its characters. What stands between them stays. */
function ofText(text: string, peers: string[], requirement: string): Changes {
  const [separator = ''] = /(?<=[\p{L}\d])[^\p{L}\d]+(?=[\p{L}\d])/u.exec(text) ?? [];
  const pattern = separator ? /[\p{L}\d]+/gu : /./gsu;
  const partsIn = (whole: string): string[] => whole.match(pattern) ?? [];
  const joined = ([...all]: string[]): string => text.replace(pattern, () => all.shift() ?? '');
  const isAlike = (other: string): boolean => shapeOf(other) === shapeOf(text);
  const [parts, terms] = [partsIn(text), [...(requirement.match(TERM) ?? [])]];
  const stated = terms.includes(text) ? terms.filter(isAlike) : [];
  if (new Set(peers).size > 1 && peers.every((peer) => names(requirement, peer)) && !separator)
    return { stated };
  const mixed = [parts.length >> 1, parts.length - 1, 0].map((at) => {
    const fits = (it: string): boolean => it !== parts[at] && shapeOf(it) === shapeOf(parts[at]);
    const others = peers.flatMap(partsIn).filter(fits);
    return joined(parts.with(at, others[at % others.length] ?? `${parts[at]}`));
  });
  const rearranged = { stated, mixed, shuffled: reordered(parts).map(joined).filter(isAlike) };
  const { nearest: next, others: beyond } = neighboursOf(text);
  const longer = peers.filter((peer) => !isAlike(peer)).map((peer) => text + separator + peer);
  return haveOneSize(peers) ? rearranged : { ...rearranged, next, beyond, longer };
}

/** The data with each of its numbers, texts and keys changed. */
function mapped(data: Data, change: (leaf: Data) => Data, newKey = (key: string) => key): Data {
  if (Array.isArray(data)) return data.map((item) => mapped(item, change, newKey));
  if (!isObject(data)) return isMarked(data) ? data : change(data);
  const entries = Object.entries(data).map(([key, it]) => [
    newKey(key),
    mapped(it, change, newKey),
  ]);
  // A trace has its keys in order.
  return INSTANCE in data ? data : Object.fromEntries(entries.toSorted());
}

/** The value that would come next in a list, such as `'copy 3'` after `'copy 2'`. */
const successorOf = (leaf: Data): Data =>
  neighboursOf(leaf).nearest[typeof leaf === 'number' || isDate(leaf) ? 1 : 0] ?? leaf;

/** `peers` are what the tests pass in the same place. */
function changesOf(data: Data, peers: Data[], requirement: string): Changes {
  const { nearest, others } = neighboursOf(data);
  if (typeof data === 'boolean') return { next: [!data] };
  if (nearest.length === 0 || isDate(data))
    return { next: nearest, between: others.slice(0, 1), beyond: others.slice(1) };
  if (typeof data === 'number') return ofNumber(data, peers.map(Number), requirement);
  if (!Array.isArray(data)) return ofText(`${data}`, peers.map(String), requirement);
  if (haveOneSize(peers.filter(Array.isArray))) return { reordered: reordered(data) };
  const foreign = peers.flat().filter((item) => !data.some((own) => isSame(own, item)));
  return {
    reordered: reordered(data),
    grown: [data.concat(mapped(data.slice(-1), successorOf)), [...foreign.slice(0, 2), ...data]],
    shrunk: data.length > 2 ? [data.slice(1), data.toSpliced(data.length >> 1, 1)] : [],
  };
}

/** The places where a number is below the one before it, or a row differs in length from that. */
function stepsIn(args: Data[]): string[] {
  const latest = new Map<string, Data>();
  return partsOf(args).flatMap(({ path, value }) => {
    const before = latest.get(path.slice(0, -1).join()) ?? value;
    latest.set(path.slice(0, -1).join(), value);
    const isUneven = path.length > 1 && Object(value).length !== Object(before).length;
    return (typeof value === 'number' ? value < Number(before) : isUneven) ? placeOf(path) : [];
  });
}

const keysIn = (args: Data[]): string[] =>
  partsOf(args).flatMap(({ path }) => path.filter((key) => !/^\d+$/.test(key)));

/** Data that holds something like itself may do so to any depth, so it is put in that part's place. */
function deepened(whole: Data, requirement: string): Data {
  const kindsIn = (it: Data) =>
    Object.values(it ?? {}).map((part) => `${Array.isArray(it)} ${typeof part}`);
  const fields = keysIn([whole]).filter((key) => !requirement || names(requirement, key));
  const path = partsOf(whole)
    .flatMap(({ path: way }) => way.map((_, at) => way.slice(0, at)))
    .findLast((way) => {
      const part = partAt(whole, way) ?? null;
      const isAlike = kindsIn(part).every((kind) => kindsIn(whole).includes(kind));
      return way.length > 0 && isAlike && fields.every((key) => keysIn([part]).includes(key));
    });
  return path ? (changedAt(whole, path, () => whole) as Data) : whole;
}

/** `tested` are the arguments of all calls of the function. `doubted` are constants of its code. */
export function variantsOf(args: Data[], tested: Data[][], doubted: string[], requirement: string) {
  const passed = tested.flatMap((it) => partsOf(it)).filter(({ value }) => !isMarked(value));
  const parts = partsOf(args).slice(0, MAX_PARTS);
  const changed = parts.flatMap(({ path, value }) => {
    const here = passed.filter((it) => placeOf(it.path) === placeOf(path)).map((it) => it.value);
    const peers = here.filter((peer) => typeof peer === typeof value && !isMarked(value));
    const changes = { borrowed: peers.slice(0, 4), ...changesOf(value, peers, requirement) };
    return Object.entries(changes).flatMap(([sort, values]) =>
      values.map((to) => ({ sort, path, args: changedAt(args, path, () => to) as Data[] })),
    );
  });
  // A word of the code, or a key that only some calls have, is free unless the requirement has it.
  const records = tested.map(keysIn).filter((keys) => keys.length > 0 && requirement);
  const ownKeys = keysIn(args).filter((key) => records.some((keys) => !keys.includes(key)));
  const words = [...doubted, ...ownKeys].filter((it) => it.length > 1 && !names(requirement, it));
  const renamed = words.map((word) => {
    const rename = (leaf: Data): Data =>
      typeof leaf === 'string' && !isDate(leaf) ? leaf.replaceAll(word, otherWord) : leaf;
    const to = mapped(args, rename, (key) => (key === word ? otherWord(key) : key));
    return { sort: 'renamed', path: [], args: to as Data[] };
  });
  // If no test has such a step, the values may be a start and an end, or the rows of a grid.
  const steps = tested.flatMap(stepsIn);
  const isUsual = (other: Data[]): boolean => stepsIn(other).every((it) => steps.includes(it));
  const usual = changed.filter((it) => tested.length < LEAST_CALLS || isUsual(it.args));
  const deeper = { sort: 'deeper', path: [], args: args.map((it) => deepened(it, requirement)) };
  return [deeper, ...renamed, ...usual];
}
