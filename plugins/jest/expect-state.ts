import type { Realm } from '../../src/worker/realm-state.ts';
import type { Registry } from './internals.ts';

interface ExpectGlobal {
  matchers: Record<string, unknown>;
  /** Since Jest 29.4. */
  customEqualityTesters?: unknown[];
  state: { snapshotState?: { save(): unknown; clear(): void }; numPassingAsserts?: number };
}

export const expectGlobalOf = (realm: Realm): ExpectGlobal | undefined =>
  Reflect.get(realm, Symbol.for('$$jest-matchers-object'));

function rememberProperties(object: object): () => void {
  const properties = Object.getOwnPropertyDescriptors(object);
  return () => {
    for (const key of Reflect.ownKeys(object))
      if (!Object.hasOwn(properties, key)) Reflect.deleteProperty(object, key);
    Object.defineProperties(object, properties);
  };
}

function exportsOf<Exports>(internal: Registry, name: string): Exports {
  const entry = `/${name}/build/index.js`;
  const found = [...internal].find(([file]) => file.replaceAll('\\', '/').endsWith(entry));
  if (!found) throw new Error(`This version of Jest lacks a package that flipmut needs: ${name}`);
  return found[1].exports as Exports;
}

/** `expect` is kept from run to run, but not what tests add to it. */
export class ExpectState {
  readonly #realm: Realm;
  #getSerializers: () => unknown[] = () => [];
  #resets: (() => void)[] | undefined;

  constructor(realm: Realm) {
    this.#realm = realm;
  }

  /** Call it once jest-circus has loaded, and before it starts. */
  remember(internal: Registry): void {
    if (this.#resets) return;
    const { matchers, state, customEqualityTesters } = expectGlobalOf(this.#realm)!;
    const { jestExpect } = exportsOf<{ jestExpect: { not: object } }>(internal, '@jest/expect');
    const snapshot = exportsOf<{ getSerializers(): unknown[] }>(internal, 'jest-snapshot');
    this.#getSerializers = snapshot.getSerializers;
    const serializers = [...this.#getSerializers()];
    const { suppressedErrors } = state as { suppressedErrors: unknown[] };
    this.#resets = [
      // `expect.extend` also puts asymmetric matchers on `expect` itself.
      ...[matchers, state, jestExpect, jestExpect.not].map(rememberProperties),
      () => suppressedErrors.splice(0),
      () => customEqualityTesters?.splice(0),
      () => this.#getSerializers().splice(0, Infinity, ...serializers),
    ];
  }

  /** The matchers, equality testers and serializers that are now in force. */
  extensions(): unknown[] {
    const { matchers = {}, customEqualityTesters = [] } = expectGlobalOf(this.#realm) ?? {};
    return [...Object.values(matchers), ...customEqualityTesters, ...this.#getSerializers()];
  }

  reset(): void {
    for (const reset of this.#resets ?? []) reset();
  }
}
