/** The last folder below a `node_modules`, with its scope. */
const PACKAGE = /^.*[\\/]node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/]+)/;

/** The installed package that a path or file URL lies in. */
export const packageOf = (file: string): string | undefined =>
  PACKAGE.exec(file)?.[1]?.replace('\\', '/');

const STAYS_LOADED = new RegExp(
  `^(?:${`flipmut vitest vite vite-node chai jest expect (?:@vitest|@jest|@testing-library)/.*
    jest-(?:circus|mock|snapshot|util) jsdom happy-dom typescript
    react react-dom react-is react-native react-test-renderer scheduler preact
    vue (?:@vue|@angular)/.* zone.js svelte solid-js`
    .split(/\s+/)
    .join('|')})(?:/|$)`,
);

/**
 * Whether a reload never evaluates this package again, by its name or a specifier. Runners, DOMs
 * and renderers are slow to load, must exist only once, and note things on every use. Any other
 * package is watched, so one that is missing here costs time but no verdict.
 */
export const staysLoaded = (name: string): boolean => STAYS_LOADED.test(name);
