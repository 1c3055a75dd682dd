// Which mutants a request names.
import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Location, Mutant, Position } from '../../model/mutant.ts';
import { isWithin, relativeTo } from '../../model/paths.ts';
import type { Params } from './protocol.ts';

const isAtMost = (a: Position, b: Position): boolean =>
  a.line < b.line || (a.line === b.line && a.column <= b.column);

const contains = (range: Location, { start, end }: Location): boolean =>
  isAtMost(range.start, start) && isAtMost(end, range.end);

/**
 * The real paths that a given one may mean. The VS Code extension gives paths from its workspace
 * folder even when it starts the server in a folder below, so in `app`, "app/" may be two folders.
 */
function readingsOf(given: string, cwd: string): string[] {
  const folders = [cwd];
  for (let above = path.dirname(cwd); !folders.includes(above); above = path.dirname(above))
    folders.push(above);
  return folders.flatMap((folder) => {
    const file = path.resolve(folder, given);
    // From a folder above, only a path that leads back down counts: "./" is never the whole disk.
    const leadsBack = file !== folder && (isWithin(cwd, file) || isWithin(file, cwd));
    return (folder === cwd || leadsBack) && fs.existsSync(file) ? fs.realpathSync.native(file) : [];
  });
}

export class Targets {
  readonly #root: string;
  /** Undefined where the request names nothing, and so means all. */
  readonly #places: { path: string; range?: Location | null }[] | undefined;
  readonly #mutants: Map<string, NonNullable<Params['mutants']>[string]['mutants']> | undefined;

  constructor({ files, mutants }: Params, root: string, cwd: string) {
    this.#root = root;
    const named = mutants ? Object.keys(mutants).map((file) => ({ path: file })) : files;
    this.#places = named?.flatMap((place) =>
      readingsOf(place.path, cwd).map((real) => ({ ...place, path: real })),
    );
    if (!mutants) return;
    this.#mutants = new Map(
      Object.entries(mutants).flatMap(([file, entry]) =>
        readingsOf(file, cwd).map((real) => [relativeTo(root, real), entry.mutants] as const),
      ),
    );
  }

  /** Takes a path from the root. */
  concerns(file: string): boolean {
    return this.#placesOf(file)?.length !== 0;
  }

  /** Whether the request names just this file, and all of it. */
  namesWhole(file: string): boolean {
    const own = path.join(this.#root, file);
    return this.#places?.some((place) => place.path === own && !place.range) ?? false;
  }

  has({ id, file, location, operator, replacement }: Mutant): boolean {
    if (!this.#mutants)
      return this.#placesOf(file)?.some(({ range }) => !range || contains(range, location)) ?? true;
    // An edit since the discovery may have changed a mutant's id or its place, but seldom both.
    return (this.#mutants.get(file) ?? []).some(
      (given) =>
        given.id === id ||
        (given.mutatorName === operator &&
          given.replacement === replacement &&
          isDeepStrictEqual(given.location, location)),
    );
  }

  #placesOf(file: string): { range?: Location | null }[] | undefined {
    const own = path.join(this.#root, file);
    return this.#places?.filter((place) => isWithin(place.path, own));
  }
}
