type Reset = () => void;

function attempt(action: () => void): void {
  try {
    action();
  } catch {
    // Not every DOM has every part, and storage throws on an opaque origin.
  }
}

function resetForElement(element: Element, withContent: boolean): Reset {
  const html = element.innerHTML;
  const attributes = element
    .getAttributeNames()
    .map((name) => ({ name, value: element.getAttribute(name) }));
  return () => {
    if (withContent) element.innerHTML = html;
    for (const name of element.getAttributeNames()) element.removeAttribute(name);
    for (const { name, value } of attributes) element.setAttribute(name, value ?? '');
  };
}

function watchListeners(target: EventTarget, onAdd: (remove: Reset) => void): void {
  const own = Object.hasOwn(target, 'addEventListener') ? target.addEventListener : undefined;
  Object.defineProperty(target, 'addEventListener', {
    configurable: true,
    writable: true,
    value(...args: Parameters<EventTarget['addEventListener']>): void {
      (own ?? (Object.getPrototypeOf(target) as EventTarget).addEventListener).apply(target, args);
      onAdd(() => target.removeEventListener(...args));
    },
  });
}

/**
 * Returns a function that puts the page back as it is now, or does nothing where there is no DOM.
 * `onListener` is given the way to remove each listener that is added to the page.
 */
export function rememberDom(realm: object, onListener: (remove: Reset) => void): Reset {
  const window = realm as Window;
  const { document } = window;
  if (!document?.body) return () => {};
  const { href } = window.location;
  let lastFrame = 0;
  for (const target of [window, document, document.documentElement, document.body])
    watchListeners(target, onListener);
  const resets: Reset[] = [
    resetForElement(document.documentElement, false),
    resetForElement(document.head, true),
    resetForElement(document.body, true),
    () => window.localStorage.clear(),
    () => window.sessionStorage.clear(),
    () => window.history.replaceState(null, '', href),
    () => {
      for (const cookie of document.cookie.split('; ').filter(Boolean)) {
        document.cookie = `${cookie.split('=')[0]}=; max-age=0; path=/`;
      }
    },
    () => {
      const newest = window.requestAnimationFrame(() => {});
      if (typeof newest !== 'number') return window.cancelAnimationFrame(newest);
      while (lastFrame < newest) window.cancelAnimationFrame(++lastFrame);
    },
  ];
  return () => resets.forEach(attempt);
}
