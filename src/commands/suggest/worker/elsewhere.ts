// A test must also pass on another day and in another place. Each function returns its undo.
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
