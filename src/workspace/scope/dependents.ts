import { groupedBy } from '../../model/grouped-by.ts';
import { Layout } from './layout.ts';

/** The modules that import the changed ones, directly or through others. Paths are relative. */
export function dependentsOf(root: string, changed: string[], modules: Set<string>): string[] {
  if (changed.length === 0) return [];
  const layout = new Layout(root, [...modules]);
  const edges = [...modules].flatMap((from) => layout.importsOf(from).map((to) => ({ from, to })));
  const importers = groupedBy(edges, ({ to }) => to);
  const found = new Set(changed);
  for (const file of found) for (const { from } of importers.get(file) ?? []) found.add(from);
  return [...found].slice(changed.length).toSorted();
}
