export function memoized<T>(compute: (key: string) => T): (key: string) => T {
  const values = new Map<string, T>();
  return (key) => (values.has(key) ? values : values.set(key, compute(key))).get(key)!;
}
