// What code would see of its surroundings if no test runner were there.

/** Only a runner sets these variables and globals. */
export const RUNNER_NAME =
  /^(?:(?:VITEST|JEST|NODE_TEST|npm_lifecycle|__vitest|__coverage__)\w*|TEST|jest|vi|vitest|expect|describe|it|test)$/;
/** The parts of `process` and of the global object that may give a runner away. */
export const TELLING_PART = /^(?:process|globalThis|global|env|argv|execArgv|title|send)$/;
/** In a path, a stack or a command line. */
export const MENTION =
  /vitest|jest|jsdom|tinypool|\.(?:test|spec)(?=\.|$)|__tests__|(?<=^|[\\/])(?:tests?|spec)(?=[\\/])/gi;

const isHidden = (key: string, value: unknown): boolean =>
  RUNNER_NAME.test(key) ||
  key === 'send' ||
  (/(?:ENV|MODE)$/.test(key) && /^test(?:ing)?$/.test(String(value)));

/** With `hides` off, an object is wrapped all the same, so that a control run shows what wrapping breaks. */
export function inProduction(value: unknown, hides: boolean): unknown {
  if (typeof value === 'string') return hides ? value.replace(MENTION, 'main') : value;
  if (Array.isArray(value)) return value.map((item) => inProduction(item, hides));
  if (typeof value !== 'object' || value === null) return value;
  const lacks = (key: string | symbol): boolean =>
    hides && (typeof key === 'symbol' ? /jest/.test(String(key)) : isHidden(key, ownOf(key)));
  const ownOf = (key: string): unknown => Object.getOwnPropertyDescriptor(value, key)?.value;
  const get = (_: object, key: string | symbol): unknown => {
    const part: unknown = lacks(key) ? undefined : Reflect.get(value, key);
    if (typeof part === 'function' && !part.prototype) return part.bind(value);
    return TELLING_PART.test(String(key)) ? inProduction(part, hides) : part;
  };
  // An empty target, since a proxy may not hide what its target has fixed.
  return new Proxy(
    {},
    {
      get,
      set: (_, key, part) => Reflect.set(value, key, part),
      deleteProperty: (_, key) => Reflect.deleteProperty(value, key),
      has: (_, key) => !lacks(key) && key in value,
      ownKeys: () => Reflect.ownKeys(value).filter((key) => !lacks(key)),
      getOwnPropertyDescriptor(_, key) {
        const own = lacks(key) ? undefined : Reflect.getOwnPropertyDescriptor(value, key);
        return own && { ...own, configurable: true };
      },
    },
  );
}
