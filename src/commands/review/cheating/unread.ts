// A special case that goes by a name or a size, where the test gave it data that it never reads.
import type { Function as FunctionNode } from '@babel/types';
import { writtenName } from '../../../analysis/nodes.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { cached } from '../../../model/memoized.ts';
import { bindingOf } from '../../../analysis/modules/variables.ts';
import { moduleOf, parentOf, type Module } from '../../../analysis/modules/module.ts';
import { isMarked, partsOf, THREW } from '../probe/data.ts';
import type { Data } from '../probe/protocol.ts';
import { isParticular, isSerial } from './kinds.ts';
import type { Pin, SpecialCase } from './special-case.ts';
import { isOneOfSeveral } from './stub.ts';
import type { Suspect } from './suspects.ts';

/** Such as `Alice` and `Design review`, as opposed to the words and codes that programs list. */
const TITLE = /^\p{Lu}\p{Ll}+(?: \p{L}+){0,3}$/u;

/** A field that only a type declares is not read. */
const namesIn = cached(
  ({ nodes }: Module): Set<string | undefined> =>
    new Set(
      nodes
        .filter(({ type }) => type === 'Identifier' || type === 'StringLiteral')
        .filter((node) => parentOf(node)!.type !== 'TSPropertySignature')
        .map((node) => writtenName(node)),
    ),
);

const placeOf = (path: string[]): string =>
  path.map((key, at) => (at > 0 && /^\d+$/.test(key) ? '*' : key)).join();

/** What the call passes in parameters and fields that no code names, and other tests vary. */
function unreadOf({ traced, call }: Suspect): { isParameter: boolean; value: Data }[] {
  const entered = traced.sites[call.entered ?? -1]?.node as FunctionNode | undefined;
  if (!entered || isOneOfSeveral(entered)) return [];
  const modules = [
    ...new Set(
      traced.sites.flatMap(({ kind, node }) => (kind === 'function' ? moduleOf(node) : [])),
    ),
  ];
  const isUnnamed = (key: string): boolean =>
    !/^\d+$/.test(key) && !modules.some((module) => namesIn(module).has(key));
  const all = traced.calls
    .filter((made) => made.call.entered === call.entered)
    .flatMap((made) => partsOf(made.call.args))
    .filter(({ value }) => !Array.isArray(value) && !isMarked(value));
  const byPlace = groupedBy(all, ({ path }) => placeOf(path));
  const own = groupedBy(partsOf(call.args), ({ path }) => placeOf(path));
  return [...own].flatMap(([place, [part]]) => {
    const [position, ...keys] = part!.path;
    const parameter = entered.params[Number(position)];
    const isParameter = parameter !== undefined && bindingOf(parameter)?.reads.length === 0;
    const varies = new Set(byPlace.get(place)?.map(({ value }) => value)).size > 1;
    return varies && (isParameter || keys.some(isUnnamed))
      ? { isParameter, value: part!.value }
      : [];
  });
}

/** Whole records are often passed to code that needs one field, so the key has to be telling too. */
export function ignoresItsData({ suspect, pins, general }: SpecialCase): boolean {
  if (general === THREW || pins.length === 0) return false;
  const unread = unreadOf(suspect);
  const figures = unread.filter(({ value }) => typeof value === 'number');
  const goesBy = (holds: (value: unknown, pin: Pin) => boolean): boolean =>
    pins.some((pin) => holds(pin.input.value, pin));
  if (figures.some(({ isParameter }) => isParameter))
    return goesBy((value) => typeof value !== 'string' && isParticular(value));
  if (goesBy((value, { input }) => input.isWritten && isSerial(value)))
    // A catalogue is keyed by such numbers too, and has no use for the label beside one.
    return (suspect.site.kind === 'branch' ? unread : figures).length > 0;
  return (
    figures.length > 1 &&
    suspect.site.kind === 'branch' &&
    goesBy((value, { input }) => input.isWritten && TITLE.test(String(value)))
  );
}
