import type { Realm } from '../../src/worker/realm-state.ts';
import {
  changesIn,
  itemsOf,
  propertiesOf,
  putBack,
  Saved,
  valueOf,
  areSame,
} from '../../src/worker/saved.ts';
import type { Registry } from './internals.ts';

interface ExpectGlobal {
  matchers: Record<string, unknown>;
  /** Since Jest 29.4. */
  customEqualityTesters?: unknown[];
  state: { snapshotState?: { save(): unknown; clear(): void }; numPassingAsserts?: number };
}

export const expectGlobalOf = (realm: Realm): ExpectGlobal | undefined =>
  Reflect.get(realm, Symbol.for('$$jest-matchers-object'));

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
  #saved: Saved[] = [];

  constructor(realm: Realm) {
    this.#realm = realm;
  }

  /** Saves the state between the loading of jest-circus and its start. */
  remember(internal: Registry): void {
    if (this.#saved.length > 0) return;
    const { matchers, state, customEqualityTesters = [] } = expectGlobalOf(this.#realm)!;
    const { jestExpect } = exportsOf<{ jestExpect: { not: object } }>(internal, '@jest/expect');
    const snapshot = exportsOf<{ getSerializers(): unknown[] }>(internal, 'jest-snapshot');
    this.#getSerializers = snapshot.getSerializers;
    const { suppressedErrors } = state as { suppressedErrors: unknown[] };
    this.#saved = [
      // `expect.extend` also puts asymmetric matchers on `expect` itself.
      ...[matchers, state, jestExpect, jestExpect.not].map((object) => propertiesOf(object)),
      ...[suppressedErrors, customEqualityTesters].map(itemsOf),
      // Adding a serializer replaces the list.
      valueOf(
        () => [...this.#getSerializers()],
        (old) => this.#getSerializers().splice(0, Infinity, ...old),
        areSame,
      ),
    ].map((table) => new Saved(table));
  }

  /** The matchers, equality testers and serializers that are now in force. */
  extensions(): unknown[] {
    const { matchers = {}, customEqualityTesters = [] } = expectGlobalOf(this.#realm) ?? {};
    return [...Object.values(matchers), ...customEqualityTesters, ...this.#getSerializers()];
  }

  reset(): void {
    changesIn(this.#saved).forEach(putBack);
  }
}
