/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
// The script of the HTML report. It is inlined as text, so it can use nothing from outside itself.
// The DOM's types hold for all files once they are named here, so the linter keeps its globals out.
import type { PackedReport } from './source-view.ts';

export function enhance(pageSize: number): void {
  const find = (selector: string) => document.querySelector(selector) as HTMLInputElement;
  const findAll = (selector: string) => [...document.querySelectorAll<HTMLInputElement>(selector)];
  const { title } = document;

  const cards = findAll('.finding');
  let limit = pageSize;
  function filter(): void {
    const severities = findAll('#filters :checked').map((box) => box.value);
    const text = find('#filters [type=search]').value.trim().toLowerCase();
    const onlyNew = document.querySelector('#only-new:checked');
    let count = 0;
    for (const card of cards) {
      const matches =
        severities.includes(card.dataset['severity'] ?? '') &&
        (!onlyNew || 'new' in card.dataset) &&
        (!text || card.textContent.toLowerCase().includes(text));
      card.hidden = !matches || ++count > limit;
    }
    find('#shown').textContent =
      count === 0 ? 'No finding matches.' : `Showing ${Math.min(count, limit)} of ${count}.`;
    find('#more').hidden = count <= limit;
  }

  // A report from CI is read on another machine, where the project lies elsewhere.
  function linkToEditor(): void {
    const [editor, folder] = [find('#editor select'), find('#editor input')];
    const key = `flipmut editor ${title}`;
    const relink = (): void => {
      const base = folder.value
        .trim()
        .replaceAll('\\', '/')
        .replace(/^\/|\/$/g, '');
      const start = base.split('/').map(encodeURIComponent).join('/').replaceAll('%3A', ':');
      for (const link of findAll('[data-place]'))
        link.setAttribute('href', `${editor.value}://file/${start}/${link.dataset['place']}`);
    };
    try {
      const saved = window.localStorage[key];
      if (saved) {
        [editor.value, folder.value] = JSON.parse(saved) as [string, string];
        relink();
      }
    } catch {
      // A sandboxed frame has no storage.
    }
    find('#editor').addEventListener('input', () => {
      relink();
      try {
        window.localStorage[key] = JSON.stringify([editor.value, folder.value]);
      } catch {
        // The choice then lasts as long as the page.
      }
    });
  }

  if (cards.length > 0) {
    linkToEditor();
    find('#filters').addEventListener('input', () => {
      limit = pageSize;
      filter();
    });
    find('#more').addEventListener('click', () => {
      limit += pageSize;
      filter();
    });
    filter();
  }

  // The source view is built on first use, since it takes a while for a large report.
  let app: Element | undefined;
  function createApp(): Element {
    const { report, testLists } = JSON.parse(find('#report').textContent) as PackedReport;
    for (const { mutants } of Object.values(report.files))
      for (const mutant of mutants) mutant.coveredBy = testLists[Number(mutant.coveredBy)] ?? [];
    const element = Object.assign(document.createElement('mutation-test-report-app'), { report });
    element.addEventListener('theme-changed', (event) =>
      document.documentElement.setAttribute('data-theme', (event as CustomEvent).detail.theme),
    );
    find('#source').append(element);
    return element;
  }

  function findInShadows(root: ParentNode, selector: string): Element | undefined {
    const own = root.querySelector(selector);
    if (own) return own;
    for (const { shadowRoot } of root.querySelectorAll('*')) {
      const inner = shadowRoot && findInShadows(shadowRoot, selector);
      if (inner) return inner;
    }
    return undefined;
  }

  /** The source view has no address for a mutant, so it is picked as a reader would pick it. */
  function pick(id: string, framesLeft: number): void {
    const selector = `svg[data-mutant-id="${id}"], svg[mutant-id="${id}"]`;
    const dot = findInShadows(find('#source'), selector);
    if (dot) {
      dot.scrollIntoView({ block: 'center' });
      dot.dispatchEvent(new window.MouseEvent('click', { bubbles: true }));
    } else if (framesLeft > 0) window.requestAnimationFrame(() => pick(id, framesLeft - 1));
  }

  let wanted: string | undefined;
  let overviewScroll = 0;
  find('#overview').addEventListener('click', ({ target }) => {
    wanted = (target as Element).closest('a')?.dataset['mutant'];
  });

  function route(): void {
    const showsSource = /^#(?:mutant|test)/.test(window.location.hash);
    const wasShowingSource = find('#overview').hidden;
    if (!wasShowingSource) overviewScroll = window.scrollY;
    find('#overview').hidden = showsSource;
    find('#source').hidden = !showsSource;
    find('#to-overview').setAttribute('aria-current', String(!showsSource));
    find('#to-source').setAttribute('aria-current', String(showsSource));
    if (showsSource) app ??= createApp();
    else window.requestAnimationFrame(() => (document.title = title));
    if (showsSource !== wasShowingSource) window.scrollTo(0, showsSource ? 0 : overviewScroll);
    const id = wanted;
    if (showsSource && id) window.requestAnimationFrame(() => pick(id, 60));
    wanted = undefined;
  }
  window.addEventListener('hashchange', route);
  route();
}
