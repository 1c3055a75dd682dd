import { rememberDom } from './dom-state.ts';
import { RealmState, type KeptChanges, type Realm } from './realm-state.ts';

/** The world that a test file runs in, and the way back to how it was before any file ran. */
export class Sandbox {
  readonly #state: RealmState;
  readonly #resetDom: () => void;
  #dependenciesLoading = 0;

  /** `others` are further objects whose properties are put back, such as the runner's own. */
  constructor(realm: Realm, others: object[] = []) {
    this.#resetDom = rememberDom(realm, () => this.isLoadingDependency);
    this.#state = new RealmState(realm, others);
  }

  get isLoadingDependency(): boolean {
    return this.#dependenciesLoading > 0;
  }

  /**
   * Marks the start of a dependency's one and only load, and returns the function that ends it.
   * What it changes is kept until the dependencies are reloaded, or else for good.
   */
  beginDependency(keeps?: 'for good'): () => KeptChanges | undefined {
    const before = this.isLoadingDependency ? undefined : this.#state.snapshot();
    this.#dependenciesLoading++;
    return () => {
      this.#dependenciesLoading--;
      return before && this.#state.keepChangesSince(before, keeps === 'for good');
    };
  }

  reset(dependencies: 'kept' | 'reloaded'): void {
    if (dependencies === 'reloaded') this.#state.forgetKeptChanges();
    this.#state.restore();
    this.#resetDom();
  }
}
