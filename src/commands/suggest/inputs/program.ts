// The search's unit: a few statements of test code that end in the call whose outcome is observed.
import type { Expression, Node, Program as Root, Statement } from '@babel/types';
import type { Edit } from '../../../model/mutant.ts';
import { boundNames, isCall, isTypeWrapper } from '../../../analysis/nodes.ts';
import { parse } from '../../../analysis/parse.ts';
import {
  endOf,
  isFunction,
  ownNodesIn,
  rootPath,
  startOf,
  walk,
  type Path,
} from '../../../analysis/path.ts';
import { applyEdits, textOf } from '../../../analysis/text.ts';
import type { Import } from '../../../analysis/imports.ts';
import { freeNames } from '../../../analysis/bindings.ts';
import { isTypeOnly } from './names.ts';

const MAX_LENGTH = 1500;

export const parseSnippet = (text: string, name = 'snippet.ts'): Root =>
  parse(name, text, { sourceType: 'module', createParenthesizedExpressions: true }).program;

/** The edits that take a node's own type syntax away. */
export function typeEditsAt(node: Node, text: string): Edit[] {
  if (isTypeOnly(node)) {
    // The `?` of an optional parameter stands in front of its annotation.
    const start = startOf(node) - Number(text[startOf(node) - 1] === '?');
    return [{ start, end: endOf(node), text: '' }];
  }
  if (!isTypeWrapper(node)) return [];
  return [
    { start: startOf(node), end: startOf(node.expression), text: '' },
    { start: endOf(node.expression), end: endOf(node), text: '' },
  ];
}

export type CallOrNew = Extract<Node, { type: `${'Call' | 'OptionalCall' | 'New'}Expression` }>;

export const isCallOrNew = (node: Node): node is CallOrNew =>
  isCall(node) || node.type === 'NewExpression';

export const positionIn = (call: CallOrNew, argument: Node): number =>
  (call.arguments as Node[]).indexOf(argument);

export class Program {
  readonly text: string;
  readonly imports: Import[];
  /** How often a value was swapped for one of another kind on the way here. */
  readonly oddness: number;
  readonly setUp: Statement[];
  readonly subject: Expression;
  /** Everything but types, parents first. */
  readonly paths: Path[] = [];
  readonly #typeEdits: Edit[] = [];

  /** Undefined for text that is not a program. Of `imports`, the first with each name counts. */
  static from(text: string, imports: Import[], oddness = 0): Program | undefined {
    if (text.length > MAX_LENGTH) return undefined;
    try {
      const root = parseSnippet(text);
      if (root.body.at(-1)?.type !== 'ExpressionStatement') return undefined;
      const program = new Program(text, root, imports, oddness);
      const { subject } = program;
      const awaits = ownNodesIn(subject).some(({ type }) => type === 'AwaitExpression');
      return awaits && !isFunction(subject) ? undefined : program;
    } catch {
      return undefined;
    }
  }

  private constructor(text: string, root: Root, imports: Import[], oddness: number) {
    this.text = text;
    this.oddness = oddness;
    this.setUp = root.body.slice(0, -1);
    this.subject = (root.body.at(-1) as { expression: Expression }).expression;
    const free = freeNames(root);
    this.imports = imports.filter(({ local }) => free.delete(local));
    walk(rootPath(root), (path) => {
      this.#typeEdits.push(...typeEditsAt(path.node, text));
      return !isTypeOnly(path.node) && this.paths.push(path) > 0;
    });
  }

  get variables(): string[] {
    return this.setUp.flatMap((statement) =>
      statement.type === 'VariableDeclaration' ? boundNames(statement) : [],
    );
  }

  /** A program that calls nothing could only repeat a constant. */
  get callsSomething(): boolean {
    return this.paths.some(({ node }) => isCallOrNew(node));
  }

  textOf(node: Node): string {
    return textOf(this.text, node);
  }

  edited(edits: Edit[], imports: Import[] = [], oddness = 0): Program | undefined {
    const all = [...this.imports, ...imports];
    return Program.from(applyEdits(this.text, edits), all, this.oddness + oddness);
  }

  /** As plain JavaScript that tells `$run` how the last call ended. */
  instrumented(): string {
    const [start, end] = [startOf(this.subject), endOf(this.subject)];
    const opening = `;$run.variables = () => ({${this.variables.join()}}); let $result; try { $result = (`;
    const closing = `) } catch (error) { return $run.end('throws', error) } return $run.end('returns', $result)`;
    return applyEdits(this.text, [
      { start, end: start, text: opening },
      ...this.#typeEdits,
      { start: end, end, text: closing },
    ]);
  }
}
