// What a file means as code: its tokens, without comments or spacing. The bodies of its outermost
// functions are hashed apart, because a body that never runs cannot affect a test.
import type { File } from '@babel/types';
import { isTypeScript, parse } from './parse.ts';
import { endOf, isFunction, rootPath, startOf, walk } from './path.ts';
import { digestOf } from './digest.ts';

const SCRIPT = /\.[cm]?[jt]sx?$/;
/** Comments that a compiler or test runner acts on. */
const PRAGMA = /@(?:jsx|jest-|vitest-|vite-|module-tag|flow)/;

/** The number of the part that lies outside all function bodies. */
export const OUTLINE = -1;

interface Token {
  type: unknown;
  start: number;
  end: number;
  loc: { start: { line: number }; end: { line: number } };
}

export interface Body {
  start: number;
  end: number;
  hash: string;
}

/** The number of sorted items that start at or before an offset. */
function countUpTo(items: { start: number }[], offset: number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle]!.start <= offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

function parsed(file: string, text: string): File | undefined {
  try {
    return SCRIPT.test(file) ? parse(file, text, { tokens: true }) : undefined;
  } catch {
    return undefined;
  }
}

export class Fingerprint {
  readonly outline: string;
  readonly bodies: Body[] = [];
  readonly whole: string;
  /** Each token's place within its part. */
  readonly #places: { start: number; place: number }[] = [];

  constructor(file: string, text: string) {
    const ast = parsed(file, text);
    this.outline = ast ? this.#hashParts(ast, text, isTypeScript(file)) : digestOf(text);
    this.whole = digestOf([this.outline, ...this.bodies.map(({ hash }) => hash)].join());
  }

  partAt(offset: number): number {
    const index = countUpTo(this.bodies, offset) - 1;
    return index >= 0 && offset < this.bodies[index]!.end ? index : OUTLINE;
  }

  hashOf(part: number): string | undefined {
    return part === OUTLINE ? this.outline : this.bodies[part]?.hash;
  }

  /** A position within a part that comments, spacing and other parts do not move. */
  placeAt(offset: number): number {
    return this.#places[countUpTo(this.#places, offset) - 1]?.place ?? offset;
  }

  #hashParts({ program, tokens }: File, text: string, dropsUnusedImports: boolean): string {
    walk(rootPath(program), ({ node }) => {
      if (isFunction(node))
        this.bodies.push({ start: startOf(node.body), end: endOf(node), hash: '' });
      return !isFunction(node);
    });
    this.bodies.sort((a, b) => a.start - b.start);
    const outline: string[] = [];
    const bodies = this.bodies.map((): string[] => []);
    let line = Infinity;
    for (const { type, start, end, loc } of tokens as Token[]) {
      const token = text.slice(start, end);
      const isComment = typeof type === 'string';
      if (isComment && PRAGMA.test(token)) outline.push(token);
      if (isComment || token === '') continue;
      const part = this.partAt(start);
      if (bodies[part]?.length === 0) outline.push('{…}');
      // A line break can end a statement.
      const place = (bodies[part] ?? outline).push((loc.start.line > line ? '\n' : '') + token);
      this.#places.push({ start, place });
      line = loc.end.line;
    }
    this.bodies.forEach((body, part) => (body.hash = digestOf(bodies[part]!.join(' '))));
    // TypeScript leaves out an import that nothing uses, and with it the module's side effects.
    const used = new Set(dropsUnusedImports ? bodies.flat().map((token) => token.trim()) : []);
    const imports = program.body.flatMap((statement) =>
      statement.type === 'ImportDeclaration' ? statement.specifiers : [],
    );
    return digestOf([...outline, ...imports.map(({ local }) => used.has(local.name))].join(' '));
  }
}
