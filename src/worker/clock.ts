import { intercept } from './patch.ts';

/** The real time, whatever tests or skipped waits do to the clocks. */
export const realNow: () => number = performance.now.bind(performance);

/** Moves every clock of the process ahead, by the time that skipped waits would have taken. */
export class Clock {
  #monotonicLead = 0;
  #dateLead = 0;
  onDateRead = (): void => {};
  readonly #onRead: () => void;

  constructor(onRead = (): void => {}) {
    this.#onRead = onRead;
    intercept(performance, 'now', (now) => (onRead(), now() as number) + this.#monotonicLead);
    intercept(
      process,
      'uptime',
      (uptime) => (onRead(), uptime() as number) + this.#monotonicLead / 1000,
    );
    const realNanoseconds = process.hrtime.bigint;
    const nanoseconds = (): bigint =>
      (onRead(), realNanoseconds()) + BigInt(this.#monotonicLead) * 1_000_000n;
    const hrtime = ([seconds, nanos] = [0, 0]): [number, number] => {
      const elapsed = nanoseconds() - BigInt(seconds) * 1_000_000_000n - BigInt(nanos);
      return [Number(elapsed / 1_000_000_000n), Number(elapsed % 1_000_000_000n)];
    };
    process.hrtime = Object.assign(hrtime, { bigint: nanoseconds });
    this.steerDateOf(globalThis);
  }

  steerDateOf(realm: { Date: DateConstructor }): void {
    const RealDate = realm.Date;
    const realDateNow = RealDate.now;
    const now = (): number => (this.#onRead(), this.onDateRead(), realDateNow()) + this.#dateLead;
    RealDate.now = now;
    const steered: DateConstructor = new Proxy(RealDate, {
      // V8 makes an object far more slowly for a proxy, and both have the same prototype.
      construct: (target, args, subclass) =>
        Reflect.construct(
          target,
          args.length > 0 ? args : [now()],
          subclass === steered ? target : subclass,
        ),
      apply: () => new RealDate(now()).toString(),
    });
    realm.Date = RealDate.prototype.constructor = steered;
  }

  advance(milliseconds: number): void {
    this.#monotonicLead += milliseconds;
    this.#dateLead += milliseconds;
  }

  /** The date is shared with the world outside, so it is put right between test files. */
  resetDate(): void {
    this.#dateLead = 0;
  }
}
