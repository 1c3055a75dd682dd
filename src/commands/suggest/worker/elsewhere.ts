// A test must also pass on another day, in another place and with other luck. Each `enter` function
// returns the function that undoes it.
import { intercept } from '../../../worker/patch.ts';

const OTHER_TIME_ZONE = 'Pacific/Chatham';
/** Another year, month, day of the month, day of the week and hour. */
const LATER_MILLISECONDS = (400 * 24 + 5) * 3_600_000;

export function enterOtherTimeZone(): () => void {
  const { TZ } = process.env;
  process.env['TZ'] = OTHER_TIME_ZONE;
  return () => {
    if (TZ === undefined) delete process.env['TZ'];
    else process.env['TZ'] = TZ;
  };
}

export function enterOtherDay(realm: { Date: DateConstructor }): () => void {
  const { Date: Today } = realm;
  // The test file has set a clock of its own.
  if ('clock' in Today || 'isFake' in Today) return () => {};
  const now = (): number => Today.now() + LATER_MILLISECONDS;
  realm.Date = new Proxy(Today, {
    construct: (target, args, subclass) =>
      Reflect.construct(target, args.length > 0 ? args : [now()], subclass) as object,
    get: (target, key) => (key === 'now' ? now : Reflect.get(target, key)),
  });
  return () => void (realm.Date = Today);
}

/** The share of the range from 0 to 1, at its low or its high end, that random numbers are kept to. */
const LUCK_WIDTH = 1 / 32;
const steered = new WeakSet<object>();
let lowestRandom: number | undefined;

/** Called before a test file's set-up, so that a spy of its own comes on top. */
export function steerRandom({ Math: math }: { Math: Math }): void {
  if (steered.has(math.random)) return;
  intercept(math, 'random', (random) =>
    lowestRandom === undefined ? random() : lowestRandom + (random() as number) * LUCK_WIDTH,
  );
  steered.add(math.random);
}

/** Two tosses of a coin agree half of the time. With opposite luck they never do. */
export function enterLuck(end: 'low' | 'high'): () => void {
  lowestRandom = end === 'low' ? 0 : 1 - LUCK_WIDTH;
  return () => void (lowestRandom = undefined);
}
