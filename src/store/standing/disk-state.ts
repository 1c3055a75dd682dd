// The project's files as they are on disk, each read once and without asking a runner.
import fs from 'node:fs';
import path from 'node:path';
import { digestOf } from '../../analysis/digest.ts';
import { isFile } from '../../analysis/files.ts';
import { Fingerprint } from '../../analysis/fingerprint.ts';
import { specifiersIn } from '../../analysis/imports.ts';
import { createResolver } from '../../analysis/resolve.ts';
import { Lines } from '../../analysis/text.ts';
import { memoized } from '../../model/memoized.ts';
import type { Mutant } from '../../model/mutant.ts';
import { relativeTo } from '../../model/paths.ts';

export class DiskState {
  readonly root: string;

  constructor(root: string) {
    this.root = root;
  }

  /** Undefined if there is no such file. */
  readonly textOf = memoized((file): string | undefined => {
    const absolute = path.join(this.root, file);
    return isFile(absolute) ? fs.readFileSync(absolute, 'utf8') : undefined;
  });

  readonly #resolve = createResolver();

  /** The project's files that a file imports, if it has this text. */
  importsIn(file: string, text: string): string[] {
    const folder = path.dirname(path.join(this.root, file));
    return specifiersIn(text)
      .flatMap((specifier) => this.#resolve(folder, specifier) ?? [])
      .map((imported) => relativeTo(this.root, imported));
  }

  readonly importsOf = memoized((file) => this.importsIn(file, this.textOf(file) ?? ''));

  readonly digestOf = memoized((file) => digestOf(this.textOf(file) ?? ''));

  digestsOf(files: string[]): Record<string, string> {
    return Object.fromEntries(files.map((file) => [file, this.digestOf(file)]));
  }

  changedAmong(digests: Record<string, string> = {}): string[] {
    return Object.keys(digests).filter((file) => this.digestOf(file) !== digests[file]);
  }
}

/** Returns a function that gives the hash of the outermost function around a mutant. */
export function surroundingsIn(file: string, source: string) {
  const [print, lines] = [new Fingerprint(file, source), new Lines(source)];
  return ({ location }: Pick<Mutant, 'location'>) =>
    print.hashOf(print.partAt(lines.offsetAt(location.start)));
}
