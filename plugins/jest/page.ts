// What a test file can do to Jest's jsdom environment that putting the page back does not undo.
import { intercept, type AnyFunction } from '../../src/worker/patch.ts';

interface Window {
  addEventListener?: AnyFunction;
  removeEventListener?: AnyFunction;
  customElements?: object;
  document?: object;
}

export function onCustomElement(realm: object, listener: () => void): void {
  const { customElements } = realm as Window;
  if (!customElements) return;
  intercept(Object.getPrototypeOf(customElements), 'define', (define, args) => {
    listener();
    return define(...args);
  });
}

/**
 * Jest reports an error in an event handler only while the calls that add and remove an `error`
 * listener balance. Returns a function that balances them, but for those that dependencies made.
 */
export function countErrorListeners(
  realm: object,
  isDependency: () => boolean,
): (dependencies: 'kept' | 'reloaded') => void {
  const window = realm as Window;
  if (!window.document || !window.addEventListener) return () => {};
  const { addEventListener, removeEventListener } = window;
  let [count, ofDependencies] = [0, 0];
  for (const [method, step] of [
    ['addEventListener', 1],
    ['removeEventListener', -1],
  ] as const) {
    intercept(window, method, (call, args) => {
      if (args[0] === 'error') {
        count += step;
        if (isDependency()) ofDependencies += step;
      }
      return call(...args);
    });
  }
  return (dependencies) => {
    if (dependencies === 'reloaded') ofDependencies = 0;
    for (; count < ofDependencies; count++) addEventListener.call(window, 'error', null);
    for (; count > ofDependencies; count--) removeEventListener!.call(window, 'error', null);
  };
}
