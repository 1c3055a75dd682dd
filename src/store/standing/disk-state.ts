// Whether sources and tests are still as they were judged. It asks no runner.
import fs from 'node:fs';
import path from 'node:path';
import { digestOf } from '../../analysis/digest.ts';
import { isFile } from '../../analysis/files.ts';
import { Fingerprint } from '../../analysis/fingerprint.ts';
import { Lines } from '../../analysis/text.ts';
import { memoized } from '../../model/memoized.ts';
import type { Mutant } from '../../model/mutant.ts';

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

  readonly digestOf = memoized((file) => digestOf(this.textOf(file) ?? ''));

  digestsOf(files: string[]): Record<string, string> {
    return Object.fromEntries(files.map((file) => [file, this.digestOf(file)]));
  }

  changedAmong(digests: Record<string, string> = {}): string[] {
    return Object.keys(digests).filter((file) => this.digestOf(file) !== digests[file]);
  }
}

/** Returns a function that gives the hash of the outermost function around a mutant. */
export function surroundingsIn(
  file: string,
  source: string,
): (mutant: Pick<Mutant, 'location'>) => string {
  const [print, lines] = [new Fingerprint(file, source), new Lines(source)];
  return ({ location }) => print.hashOf(print.partAt(lines.offsetAt(location.start)))!;
}
