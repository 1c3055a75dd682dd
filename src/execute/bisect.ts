// Finds the code that must stay as it is written for a test file to pass.
import path from 'node:path';
import type { InstrumentedFile } from '../mutate/instrument.ts';

/** By absolute path: the regions of a source, or none for a file that only gets fuel. */
export type AsWritten = Map<string, string[]>;

/** Runs the test file with these texts in place of the usual ones. */
export type Attempt = (
  texts: Map<string, string>,
) => Promise<{ passes: boolean; modules: string[] }>;

/** The items that cannot be added to a passing state. Halving finds k of n in about k log n tries. */
async function culpritsAmong<Item>(
  items: Item[],
  passesWithout: (left: Item[]) => Promise<boolean>,
): Promise<Item[]> {
  const left = new Set(items);
  const sift = async (suspects: Item[], isKnownToFail: boolean): Promise<boolean> => {
    const rest = [...left].filter((item) => !suspects.includes(item));
    if (!isKnownToFail && (await passesWithout(rest))) {
      for (const item of suspects) left.delete(item);
      return true;
    }
    if (suspects.length > 1) {
      const half = suspects.length >> 1;
      await sift(suspects.slice(half), await sift(suspects.slice(0, half), false));
    }
    return false;
  };
  await sift(items, false);
  return [...left];
}

/** By file, and then by function. Undefined if the test file fails with no instrumented text at all. */
export async function bisect(
  root: string,
  sources: InstrumentedFile[],
  textOf: (file: string) => string,
  attempt: Attempt,
): Promise<AsWritten | undefined> {
  const byPath = new Map(sources.map((source) => [path.join(root, source.file), source]));
  const original = (files: Iterable<string>): Map<string, string> =>
    new Map([...files].map((file) => [file, textOf(file)]));
  // A load that fails hides the modules after it, which may get fuel too.
  const bare = new Set(byPath.keys());
  let run: Awaited<ReturnType<Attempt>>;
  for (let known = -1; known < bare.size;) {
    known = bare.size;
    run = await attempt(original(bare));
    for (const module of run.modules) bare.add(module);
    if (run.passes) break;
  }
  if (!run!.passes) return undefined;

  // A compiler may also take values from a source that never loads.
  const loaded = new Set(run!.modules);
  const suspects = [...bare].toSorted((a, b) => Number(loaded.has(a)) - Number(loaded.has(b)));
  const texts = original(
    await culpritsAmong(suspects, async (left) => (await attempt(original(left))).passes),
  );
  const found: AsWritten = new Map();
  for (const file of texts.keys()) {
    const source = byPath.get(file);
    const passesWithout = async (regions: string[]): Promise<boolean> =>
      (await attempt(new Map(texts).set(file, source!.codeWithout(regions)))).passes;
    const all = source?.regions() ?? [];
    const regions = source ? await culpritsAmong(all, passesWithout) : [];
    // The test file passes now, though nothing was changed: the text was not the cause.
    if (source && regions.length === 0) continue;
    found.set(file, regions);
    if (source && regions.length < all.length) texts.set(file, source.codeWithout(regions));
  }
  return found.size > 0 ? found : undefined;
}
