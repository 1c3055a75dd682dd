// Finds mutants in the syntax tree again, since a result holds only their positions.
import type { Program } from '@babel/types';
import type { JudgedMutant } from '../../model/result.ts';
import { isDetected, isUndetected } from '../../model/verdict.ts';
import { parse } from '../../analysis/parse.ts';
import { endOf, rootPath, startOf, walk, type Path } from '../../analysis/path.ts';
import { programWithTemplate } from '../../analysis/templates/program.ts';
import { Lines } from '../../analysis/text.ts';

export interface Span {
  start: number;
  end: number;
}

/** A mutant with its place in the syntax tree. */
export interface Site extends Span {
  mutant: JudgedMutant;
  /** The smallest node that holds the whole edit. */
  path: Path;
}

export const spanOf = ({ node }: Path): Span => ({ start: startOf(node), end: endOf(node) });

/** Answers which of many spans lie within another. */
export class SpanIndex<Item extends Span = Span> {
  readonly #items: Item[];

  constructor(items: Item[]) {
    this.#items = items.toSorted((a, b) => a.start - b.start);
  }

  *within({ start, end }: Span): Generator<Item> {
    let [low, high] = [0, this.#items.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#items[middle]!.start < start) low = middle + 1;
      else high = middle;
    }
    for (let item; (item = this.#items[low]) && item.start < end; low++)
      if (item.end <= end) yield item;
  }

  hasAnyWithin(span: Span): boolean {
    return !this.within(span).next().done;
  }
}

function programOf(file: string, source: string, root?: string): Program {
  try {
    return root ? programWithTemplate(root, file, source) : parse(file, source).program;
  } catch {
    // The verdicts are still worth reporting: without a tree, each mutant is its own finding.
    return parse('empty.js', '').program;
  }
}

export function sitesOf(
  file: string,
  source: string,
  mutants: JudgedMutant[],
  projectRoot?: string,
): { program: Program; undetected: Site[]; reached: SpanIndex<Site> } {
  const program = programOf(file, source, projectRoot);
  const root = rootPath(program);
  const lines = new Lines(source);
  const sites = mutants.map((mutant) => {
    const { start, end } = mutant.location;
    return { mutant, start: lines.offsetAt(start), end: lines.offsetAt(end), path: root };
  });
  const undetected = sites.filter(({ mutant }) => isUndetected(mutant.status));
  const index = new SpanIndex(undetected);
  walk(root, (path) => {
    const inside = [...index.within(spanOf(path))];
    for (const site of inside) site.path = path;
    return inside.length > 0;
  });
  const reached = sites.filter(
    ({ mutant: { status } }) =>
      isDetected(status) || status === 'Survived' || status === 'RuntimeError',
  );
  return { program, undetected, reached: new SpanIndex(reached) };
}
