export function memoized<Value, Key = string>(compute: (key: Key) => Value): (key: Key) => Value {
  const values = new Map<Key, Value>();
  return (key) => (values.has(key) ? values : values.set(key, compute(key))).get(key)!;
}

/** Like `memoized`, but it keeps no key alive, so it suits a constant of a module. */
export function cached<Key extends object, Value>(
  compute: (key: Key) => Value,
): (key: Key) => Value {
  const values = new WeakMap<Key, Value>();
  return (key) => (values.has(key) ? values : values.set(key, compute(key))).get(key)!;
}
