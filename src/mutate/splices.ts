import type { Node } from '@babel/types';
import { endOf, startOf } from '../analysis/path.ts';

/** Where wrappers cover the very same text, the earlier layer goes on the outside. */
export const Layer = {
  body: 0,
  statementProbe: 1,
  omission: 2,
  shortcut: 2.75,
  operand: 3,
  choice: 4,
  operator: 5,
} as const;

// The order of splices that meet at one offset.
const [CLOSE, INSERT, OPEN] = [0, 1, 2];

interface Splice {
  at: number;
  phase: number;
  rank: [number, number, number];
  text: string;
  removes: number;
}

/** Collects additions to a text in any order, and applies them so that wrappers nest. */
export class Splices {
  readonly #splices: Splice[] = [];

  wrapRange(start: number, end: number, layer: number, open: string, close: string): void {
    const order = this.#splices.length;
    this.#splices.push(
      { at: start, phase: OPEN, rank: [-end, layer, order], text: open, removes: 0 },
      { at: end, phase: CLOSE, rank: [-start, -layer, -order], text: close, removes: 0 },
    );
  }

  wrap(node: Node, layer: number, open: string, close: string): void {
    this.wrapRange(startOf(node), endOf(node), layer, open, close);
  }

  /** Inserts text between the wrappers that end here and those that start here. */
  insert(at: number, text: string, removes = 0): void {
    this.#splices.push({ at, phase: INSERT, rank: [removes, 0, 0], text, removes });
  }

  applyTo(source: string): string {
    const ordered = this.#splices.toSorted(
      (a, b) =>
        a.at - b.at ||
        a.phase - b.phase ||
        a.rank[0] - b.rank[0] ||
        a.rank[1] - b.rank[1] ||
        a.rank[2] - b.rank[2],
    );
    const parts: string[] = [];
    let copied = 0;
    for (const { at, text, removes } of ordered) {
      parts.push(source.slice(copied, at), text);
      copied = Math.max(copied, at + removes);
    }
    return parts.join('') + source.slice(copied);
  }
}
