// A regex mutant changes nothing in a test where it matches each text just as the original does.
// A recorded run tries the mutants' patterns beside the original, wherever that is passed to.
// Any other use of the original counts as a change.
import type { Recorder } from './recorder.ts';

const { apply, defineProperty, get, getPrototypeOf } = Reflect;
const RealRegExp = RegExp;
const { exec } = RegExp.prototype;

/** With these limits no pattern that is free of nested repeats can take long. */
const MAX_TEXT_LENGTH = 200;
const MAX_MATCHES = 5000;

type Match = RegExpExecArray | null;

function areSame(a: Match, b: Match): boolean {
  if (!a || !b) return a === b;
  if (a.index !== b.index) return false;
  for (let group = 0; group < a.length; group++) if (a[group] !== b[group]) return false;
  return true;
}

/** `variants` holds each mutant's number followed by its pattern. */
export function watchRegex(
  regex: RegExp,
  flags: string,
  variants: (number | string)[],
  currentRecorder: () => Recorder | undefined,
): void {
  const mutants: [number, RegExp][] = [];
  for (let at = 0; at < variants.length; at += 2)
    mutants.push([variants[at] as number, new RealRegExp(variants[at + 1] as string, flags)]);
  for (const [mutant] of mutants) {
    currentRecorder()?.harmless(mutant);
    currentRecorder()?.lasting.add(mutant);
  }
  const doubtAll = (change?: number): void => {
    for (const [mutant] of mutants) currentRecorder()?.doubt(mutant, change);
  };
  const inherited = (key: PropertyKey): never => get(getPrototypeOf(regex)!, key, regex) as never;
  const define = (key: PropertyKey, read: () => unknown): unknown =>
    defineProperty(regex, key, {
      configurable: true,
      get: read,
      set(value: unknown) {
        doubtAll();
        defineProperty(regex, key, { value, writable: true });
      },
    });

  // Node's own modules match past `exec`, but every match turns `lastIndex` into a number.
  let isWatchedMatch = false;
  const trap = { valueOf: (): number => (isWatchedMatch || doubtAll(), 0) };
  Object.assign(regex, { lastIndex: trap });

  let matches = 0;
  // `test`, `match`, `replace` and `search` all go through this.
  function watchedExec(this: RegExp, text: unknown): Match {
    const recorder = currentRecorder();
    if (!recorder) return apply(inherited('exec'), this, [text]);
    const isCheap =
      typeof text === 'string' && text.length <= MAX_TEXT_LENGTH && matches++ < MAX_MATCHES;
    if (!isCheap) doubtAll();
    const open = mutants.filter(([mutant]) => !recorder.isDoubted(mutant));
    // The variants go first, so that `RegExp.$1` is the original's.
    const theirs = open.map(([, variant]): Match => apply(exec, variant, [text]));
    isWatchedMatch = true;
    const match: Match = apply(inherited('exec'), this, [text]);
    isWatchedMatch = false;
    open.forEach(([mutant], at) => areSame(match, theirs[at]!) || recorder.doubt(mutant));
    return match;
  }
  define('exec', () => watchedExec);
  // Printing, comparing, `split` and `matchAll` use the pattern in ways that are out of sight.
  for (const key of ['source', 'constructor']) define(key, () => (doubtAll(), inherited(key)));
  // `new RegExp(regex)` looks this method up but does not call it.
  define(Symbol.match, () => {
    doubtAll();
    let isCalled = false;
    return function (this: RegExp, text: unknown): unknown {
      if (!isCalled) doubtAll(-1);
      isCalled = true;
      return apply(inherited(Symbol.match), this, [text]);
    };
  });
}
