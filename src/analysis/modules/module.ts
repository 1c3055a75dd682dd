// A parsed file in which every node knows its place, so that checks can pass plain nodes around.
import type { Comment, Function as FunctionNode, Node, Program } from '@babel/types';
import { parse } from '../parse.ts';
import { endOf, isFunction, ownNodesIn, rootPath, startOf, walk, type Path } from '../path.ts';
import { textOf } from '../text.ts';

const PATH = Symbol('path');
const MODULE = Symbol('module');
type Placed = Node & { [PATH]: Path; [MODULE]: Module };

export interface ModuleOptions {
  /** The file is code under test, as opposed to a test, a helper or a fixture. */
  isImplementation?: boolean;
  /** Finds the module that an import names. */
  resolve?(specifier: string): Module | undefined;
}

export class Module {
  readonly file: string;
  readonly source: string;
  readonly program: Program;
  readonly comments: Comment[];
  /** Parents come before their children. */
  readonly nodes: Node[] = [];
  readonly isImplementation: boolean;
  readonly resolve: (specifier: string) => Module | undefined;

  /** Throws the parser's error on bad syntax. */
  constructor(file: string, source: string, options: ModuleOptions = {}) {
    this.file = file;
    this.source = file.endsWith('.json') ? `module.exports = ${source}` : source;
    const { program, comments } = parse(file, this.source);
    this.program = program;
    this.comments = comments ?? [];
    this.isImplementation = options.isImplementation ?? false;
    this.resolve = options.resolve ?? (() => undefined);
    walk(rootPath(program), (path) => {
      (path.node as Placed)[PATH] = path;
      (path.node as Placed)[MODULE] = this;
      this.nodes.push(path.node);
    });
  }
}

export const pathOf = (node: Node): Path => (node as Placed)[PATH];
export const moduleOf = (node: Node): Module => (node as Placed)[MODULE];
export const parentOf = (node: Node): Node | undefined => pathOf(node).parent?.node;
/** The parent's property that holds the node. */
export const keyOf = (node: Node): string => pathOf(node).key;
export const sourceOf = (node: Node): string => textOf(moduleOf(node).source, node);
export const lineOf = (node: Node): number => node.loc!.start.line;
export const placeOf = (node: Node): string => `${moduleOf(node).file}:${lineOf(node)}`;

export const isWithin = (node: Node, outer: Node): boolean =>
  moduleOf(node) === moduleOf(outer) &&
  startOf(outer) <= startOf(node) &&
  endOf(node) <= endOf(outer);

/** The nearest first. */
export function ancestorsOf(node: Node): Node[] {
  const ancestors: Node[] = [];
  for (let path = pathOf(node).parent; path; path = path.parent) ancestors.push(path.node);
  return ancestors;
}

export const functionAround = (node: Node): FunctionNode | undefined =>
  ancestorsOf(node).find((ancestor) => isFunction(ancestor));

/** The expressions that a function returns. */
export const returnedBy = (owner: FunctionNode): Node[] =>
  owner.body.type === 'BlockStatement'
    ? ownNodesIn(owner).flatMap((node) =>
        node.type === 'ReturnStatement' && node.argument ? [node.argument] : [],
      )
    : [owner.body];

/** One line of source, short enough for a sentence. */
export function briefly(code: Node | string): string {
  const text = (typeof code === 'string' ? code : sourceOf(code)).replace(/\s+/g, ' ');
  return text.length > 60 ? `${text.slice(0, 59)}…` : text;
}
