// Also loaded in browsers, so Node's modules are looked up and not imported.
import type { Context } from 'node:vm';
import { SWITCH } from '../model/switch-name.ts';
import { Fuel } from './fuel.ts';
import type { Recorder } from './recorder.ts';

const { getOwnPropertyDescriptor, getPrototypeOf, is } = Object;
const node = globalThis.process as Partial<NodeJS.Process> | undefined;
const isProxy = node?.getBuiltinModule?.('node:util').types.isProxy ?? (() => true);

/**
 * These methods use nothing private and nothing of this module, so their text works in any context.
 * In a hot loop they use the recorder's fields, since its methods would be calls into another context.
 */
const HOT_METHODS = ['on', 'skips', 'count', 'enter', 'begin', 'loop'] as const;

// Operands are whatever the code under test has; `number` only satisfies the compiler.
function compute(left: number, right: number, operator: string): unknown {
  // prettier-ignore
  switch (operator) {
    case '===': return left === right;
    case '!==': return left !== right;
    case '+': return left + right;
    case '-': return left - right;
    case '<': return left < right;
    case '>': return left > right;
    case '<=': return left <= right;
    case '>=': return left >= right;
    case '*': return left * right;
    case '/': return left / right;
    case '%': return left % right;
    case '**': return left ** right;
    // oxlint-disable-next-line eqeqeq
    case '==': return left == right;
    // oxlint-disable-next-line eqeqeq
    default: return left != right;
  }
}

const isObject = (value: unknown): value is object =>
  (typeof value === 'object' && value !== null) || typeof value === 'function';

/** No operator runs code for two numbers or two strings. */
const areAlike = (left: unknown, right: unknown): boolean =>
  typeof left === 'number'
    ? typeof right === 'number'
    : typeof left === 'string' && typeof right === 'string';

function runsCodeWhenRead(object: unknown, key: unknown): boolean {
  if (isObject(key)) return true;
  for (let holder = object; isObject(holder); holder = getPrototypeOf(holder)) {
    if (isProxy(holder)) return true;
    const descriptor = getOwnPropertyDescriptor(holder, key as PropertyKey);
    if (descriptor) return descriptor.get !== undefined;
  }
  return false;
}

/** All that instrumented code calls. Exactly one mutant is on, or none. */
export class Switch {
  active = -1;
  reached = false;
  recorder: Recorder | undefined = undefined;
  readonly fuel = new Fuel();
  /** Rises whenever recorded code does more than read plain data. */
  effects = 0;
  task: ((offer: unknown) => Promise<void>) | undefined = undefined;
  /** Marks by probe the functions that the test file has entered, and hears of each new one. */
  entered: Uint8Array = new Uint8Array();
  onFirstEntry: (probe: number) => void = () => {};
  /** Set by a worker that can see every use of a regex. */
  watchRegex: ((regex: RegExp, flags: string, variants: (number | string)[]) => void) | undefined;
  #held: unknown;
  #from: unknown;
  #compute = compute;
  /** Whether the mutants of the condition under way are still being checked. */
  #isWatching = false;

  /** Makes the switch visible in a context, or by default in the current one. */
  installIn(context?: Context): void {
    const vm = process.getBuiltinModule('node:vm');
    const run = (code: string): unknown =>
      context ? vm.runInContext(code, context) : vm.runInThisContext(code);
    // A script-scope variable is faster to read than a global, and tests cannot see or remove it.
    const install = run(`let ${SWITCH}; (value) => { ${SWITCH} = value; }`);
    (install as (value: Switch) => void)(this);
    // Compiled in the context, so that `1n + 1` throws that context's own TypeError.
    this.#compute = run(`(${compute.toString()})`) as typeof compute;
    // V8 inlines no call into another context, and these are made in every round of a hot loop.
    for (const name of context ? HOT_METHODS : []) {
      const method = Switch.prototype[name];
      if ((getPrototypeOf(this) as Switch)[name] === method)
        Object.assign(this, run(`({ ${method.toString()} })`));
    }
  }

  on(mutant: number): boolean {
    if (mutant === this.active) return (this.reached = true);
    const { recorder } = this;
    if (recorder !== undefined && recorder.reaches[mutant]! <= recorder.maxChecks)
      recorder.reach(mutant);
    return false;
  }

  /** Whether an expression that holds the mutants from `first` to `last` can run as it is written. */
  skips(first: number, last: number): boolean {
    const { recorder } = this;
    if (recorder !== undefined)
      return recorder.rounds[first]! < 0 || recorder.countRound(first, last);
    // A suspect's exit conditions must be seen.
    return (this.active < first || this.active > last) && !this.fuel.suspect;
  }

  count(probe: number): void {
    if (this.recorder !== undefined) this.recorder.counts[probe]!++;
  }

  enter(probe: number): void {
    if (--this.fuel.left < 0) this.fuel.refill();
    if (this.entered[probe] === 0) {
      this.entered[probe] = 1;
      this.onFirstEntry(probe);
    }
    if (this.recorder === undefined) return;
    this.count(probe);
    this.effects = (this.effects + 1) | 0;
  }

  /** Comes before a loop. */
  begin(site: number): void {
    if (this.fuel.suspect) this.fuel.restart(site);
  }

  /** Comes before each round. Returns whether the loop is to show its state to `fuel.sample`. */
  loop(site: number): boolean {
    if (--this.fuel.left < 0) this.fuel.refill();
    return this.fuel.suspect && this.fuel.isDueForSample(site);
  }

  /** The left side of a loop's exit condition. */
  from<T>(value: T): T {
    if (this.fuel.suspect) this.#from = value;
    return value;
  }

  /** The right side of a loop's exit condition, or its only side. */
  to<T>(value: T, site: number, exit: number, hasFrom: boolean, isCounted: boolean): T {
    if (this.fuel.suspect)
      this.fuel.observe(site, exit, isCounted, hasFrom ? this.#from : 0, value);
    return value;
  }

  /** A binary operator, with the one or two mutants that swap it. */
  apply(
    left: number,
    right: number,
    operator: string,
    first: number,
    firstSwap: string,
    second = 0,
    secondSwap = '',
  ): unknown {
    if (this.on(first)) return this.#compute(left, right, firstSwap);
    if (second !== 0 && this.on(second)) return this.#compute(left, right, secondSwap);
    const result = this.#compute(left, right, operator);
    const { recorder } = this;
    if (recorder === undefined) return result;
    if (areAlike(left, right)) {
      if (!recorder.isChecked(first)) return result;
      recorder.compare(first, is(result, compute(left, right, firstSwap)));
      if (second) recorder.compare(second, is(result, compute(left, right, secondSwap)));
    } else if (operator !== '===' && operator !== '!==' && (isObject(left) || isObject(right))) {
      this.effects++;
    }
    return result;
  }

  /** A value that is about to be compared with a literal, which the mutant makes `other`. */
  compared(
    value: number,
    operator: string,
    literal: number,
    mutant: number,
    other: number,
  ): unknown {
    if (this.recorder?.isChecked(mutant) && mutant !== this.active) {
      const runsNoCode = operator === '===' || operator === '!==' || areAlike(value, literal);
      if (runsNoCode)
        this.recorder.compare(
          mutant,
          compute(value, literal, operator) === compute(value, other, operator),
        );
    }
    return value;
  }

  /** A regex literal, with the number and the pattern of each of its mutants. */
  regex(regex: RegExp, flags: string, ...variants: (number | string)[]): RegExp {
    if (this.recorder?.isChecked(variants[0] as number)) this.watchRegex?.(regex, flags, variants);
    return regex;
  }

  /** Whether a logical operator's left side is its result. If so, `take` returns it. */
  settles(left: unknown, operator: string, mutant: number, swap: string): boolean {
    const chosen = this.on(mutant) ? swap : operator;
    const settled =
      chosen === '&&' ? !left : chosen === '||' ? !!left : left !== null && left !== undefined;
    if (settled) this.#held = left;
    return settled;
  }

  keep(value: unknown): void {
    this.#held = value;
  }

  take(): unknown {
    const value = this.#held;
    this.#held = undefined;
    return value;
  }

  /** Comes before a condition that the mutant forces. `saw` gets what it returns. */
  watch(mutant: number): number {
    this.#isWatching = this.recorder !== undefined && this.recorder.isChecked(mutant);
    return this.effects;
  }

  /** A condition's value, with the mutants that force it true and false. */
  saw<T>(
    effectsBefore: number,
    value: T,
    forcedTrue: number,
    forcedFalse: number,
    onlyTruthCounts: number,
  ): T {
    if (this.recorder === undefined) return value;
    this.recorder.compare(value ? forcedFalse : forcedTrue, false);
    if (this.effects === effectsBefore) {
      if (onlyTruthCounts || typeof value === 'boolean') {
        this.recorder.harmless(value ? forcedTrue : forcedFalse);
      }
    }
    return value;
  }

  /** An object whose property a condition is about to read. */
  read<T>(object: T, key: unknown): T {
    if (this.recorder !== undefined && (!this.#isWatching || runsCodeWhenRead(object, key)))
      this.effects = (this.effects + 1) | 0;
    return object;
  }

  /** The value in front of a `?.` that the mutant drops. */
  present<T>(value: T, mutant: number): T {
    if (this.recorder !== undefined && value !== null && value !== undefined) {
      this.recorder.harmless(mutant);
    }
    return value;
  }
}
