import type { RunLog } from './run-log.ts';

interface TreeNode {
  name: string;
  mode: unknown;
}

export interface TreeShape<Node> {
  /** Undefined for a test. */
  childrenOf(node: Node): Node[] | undefined;
  setChildren(suite: Node, children: Node[]): void;
}

/** A runner's collected suites and tests, which can be cut down for one run and put back. */
export class TestTree<Node extends TreeNode> {
  readonly root: Node;
  readonly #shape: TreeShape<Node>;
  readonly #collected = new Map<Node, { mode: unknown; children: Node[] | undefined }>();
  readonly #positions = new Map<Node, number>();
  readonly #names: string[] = [];

  constructor(root: Node, shape: TreeShape<Node>) {
    this.root = root;
    this.#shape = shape;
    const visit = (node: Node, prefix: string): void => {
      const children = shape.childrenOf(node);
      this.#collected.set(node, { mode: node.mode, children });
      if (!children) this.#positions.set(node, this.#names.push(prefix + node.name) - 1);
      for (const child of children ?? [])
        visit(child, node === root ? '' : `${prefix}${node.name} > `);
    };
    visit(root, '');
  }

  get nodes(): Iterable<Node> {
    return this.#collected.keys();
  }

  positionOf(test: Node): number {
    return this.#positions.get(test) ?? -1;
  }

  /** Puts the tree back as it was collected, and returns its nodes. */
  restore(): Iterable<Node> {
    for (const [node, { mode, children }] of this.#collected) {
      node.mode = mode;
      if (children) this.#shape.setChildren(node, children);
    }
    return this.nodes;
  }

  /** Leaves only the tests that the run asks for, and the suites that hold them. */
  select(log: RunLog): void {
    const chosen = log.collected(this.#names);
    if (!log.request.only) {
      for (const [test, position] of this.#positions) if (!chosen[position]) test.mode = 'skip';
      return;
    }
    const isKept = (node: Node): boolean => {
      const kept = this.#shape.childrenOf(node)?.filter(isKept);
      if (!kept) return chosen[this.positionOf(node)] === true;
      this.#shape.setChildren(node, kept);
      return kept.length > 0;
    };
    isKept(this.root);
  }
}
