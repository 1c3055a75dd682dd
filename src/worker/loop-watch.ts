// Shows from one execution of a loop that it cannot end. Either all that its exits depend on keeps
// coming back to an earlier state, or the same holds but for counters that move away from their bounds.

/** A larger state counts as changing. */
const MAX_VALUES = 5000;
const { getOwnPropertyDescriptor, getOwnPropertyNames, is } = Object;
const { toString } = Object.prototype;

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;
const isNumeric = (value: unknown): boolean =>
  typeof value === 'number' || typeof value === 'bigint';
const hasChanged = (before: unknown, now: unknown): boolean => !isObject(now) && !is(before, now);

/** A text for all the data that the values lead to, without running a getter. */
function fingerprintOf(values: unknown[]): string | undefined {
  const numbers = new Map<unknown, number>();
  let text = '';
  for (const value of values) {
    if (values.length > MAX_VALUES) return undefined;
    if (typeof value === 'function') continue;
    if (!isObject(value)) text += `${typeof value} ${String(value)},`;
    else if (numbers.has(value)) text += `#${numbers.get(value)},`;
    else {
      numbers.set(value, numbers.size);
      const tag = toString.call(value);
      if (((value as { length?: number }).length ?? 0) > MAX_VALUES) return undefined;
      if (tag === '[object Map]' || tag === '[object Set]')
        values.push([...(value as Set<unknown>)]);
      else if (tag === '[object Date]') values.push(Number(value));
      const names = getOwnPropertyNames(value);
      text += `{${names.join()}},`;
      for (const name of names) values.push(getOwnPropertyDescriptor(value, name)?.value);
    }
  }
  return text;
}

/** One kind of evidence: a state that repeats, for as long as nothing has spoken against it. */
class Evidence {
  /** Nothing has spoken against it since the last sample. */
  holds = false;
  readonly #states = new Set<string>();
  #since = Infinity;

  /** Returns for how long the evidence has held, or a negative number. */
  sample(now: number, state: unknown[]): number {
    const print = this.holds ? fingerprintOf(state) : undefined;
    const isRepeat = print !== undefined && this.#states.has(print);
    if (print !== undefined) this.#states.add(print);
    this.#since = isRepeat ? Math.min(this.#since, now) : Infinity;
    this.holds = true;
    return now - this.#since;
  }
}

export class LoopWatch {
  /** The last operands of each exit condition. */
  readonly #operands = new Map<number, [unknown, unknown]>();
  readonly #stuck = new Evidence();
  readonly #receding = new Evidence();

  /** An exit `isCounted` if it compares a variable with something. */
  observe(exit: number, isCounted: boolean, left: unknown, right: unknown): void {
    const before = this.#operands.get(exit);
    this.#operands.set(exit, [left, right]);
    const moved = before ? +hasChanged(before[0], left) + +hasChanged(before[1], right) : 2;
    const gapOf = ([a, b]: unknown[] = []): number => Math.abs(Number(a) - Number(b));
    this.#stuck.holds &&= moved === 0;
    this.#receding.holds &&= isCounted
      ? moved === 1 && isNumeric(left) && isNumeric(right) && gapOf([left, right]) > gapOf(before)
      : moved === 0;
  }

  /**
   * Takes the variables that all exits depend on, and those that the uncounted ones do. Returns for
   * how long the loop has been seen not to get nearer to an end, or a negative number.
   */
  sample(now: number, all: unknown[], uncounted: unknown[]): number {
    return Math.max(this.#stuck.sample(now, all), this.#receding.sample(now, uncounted));
  }
}
