import fs from 'node:fs';
import path from 'node:path';
import type { Suite } from '../scenario/suite.ts';

const TEST_FOLDER = /(?:^|\/)(?:__tests__|tests?|specs?)(?:\/|$)/;
const MARK = '.gaps';

/** `cart.gaps2.test.ts` after `cart.gaps.test.ts`, and that after `cart.test.ts`. */
export function nextName(file: string): string {
  const name = path.posix
    .basename(file)
    .replace(
      /\.gaps(\d*)(?=[._-])|(?=(?:\.\w+)??[._-](?:test|spec)\.|\.\w+$)/,
      (mark, count?: string) => (mark ? `${MARK}${Number(count || 1) + 1}` : MARK),
    );
  return path.posix.join(path.posix.dirname(file), name);
}

/** Where the tests for a source belong, from the root. That is never a file that a person made. */
export function destinationOf(
  root: string,
  source: string,
  { name, style }: Pick<Suite, 'name' | 'style'>,
): string {
  const { prefix, suffix } = style.naming;
  const own = path.posix.dirname(name);
  // Tests that are in no folder of their own lie beside their sources, unless they lie at the root.
  const isBeside =
    own !== '.' && !TEST_FOLDER.test(own) && source.startsWith(`${own.split('/')[0]}/`);
  const stem = path.basename(source, path.extname(source));
  const file = path.posix.join(isBeside ? path.posix.dirname(source) : own, prefix + stem + suffix);
  const twin = file.endsWith('x') ? file.slice(0, -1) : `${file}x`;
  const isTaken = [file, twin].some((name) => fs.existsSync(path.join(root, name)));
  return isTaken ? path.posix.join(path.posix.dirname(file), prefix + stem + MARK + suffix) : file;
}
