/** In order of priority: an edit that two categories make belongs to the earlier one. */
export const CATEGORIES = [
  'exception',
  'conditional',
  'return',
  'boundary',
  'relational',
  'logical',
  'arithmetic',
  'deletion',
  'value',
] as const;
export type Category = (typeof CATEGORIES)[number];

export const NOISE_KINDS = ['logging', 'error-message', 'equivalent'] as const;
export type NoiseKind = (typeof NOISE_KINDS)[number];

/** Lines and columns start at 1. */
export interface Position {
  line: number;
  column: number;
}

/** The end is exclusive. */
export interface Location {
  start: Position;
  end: Position;
}

/** Replaces the text between two offsets. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

export interface Mutant {
  /** Survives edits elsewhere in the file. */
  id: string;
  /** Relative to the project's root, with forward slashes. */
  file: string;
  operator: string;
  category: Category;
  location: Location;
  replacement: string;
  /** The enclosing functions and classes, such as `Cart.total`; empty at the top level. */
  functionName: string;
}

/** A node of Babel's syntax tree. */
export interface SyntaxNode {
  type: string;
  // oxlint-disable-next-line no-explicit-any
  [property: string]: any;
}

/** What the `ignoreMutant` option is asked about. */
export interface ProposedMutant extends Omit<Mutant, 'id'> {
  /** The text that `replacement` replaces. */
  original: string;
  /** The whole file's text. */
  source: string;
  /** The expression, statement or block that is changed. */
  node: SyntaxNode;
  /** From the node's parent up to the program. */
  ancestors: SyntaxNode[];
}

/** Returns `true` or a reason for a mutant that is to be ignored. */
export type IgnoreRule = (mutant: ProposedMutant) => boolean | string | null | undefined;

/** A mutant with what the engine needs to know about it. */
export interface PlacedMutant extends Mutant {
  /** The number that turns the mutant on in instrumented code. */
  index: number;
  edit: Edit;
  /** The mutant's code is left as written, so it is judged by loading the file with the edit made. */
  isEdit?: boolean;
  /** A compiler works with the mutant's code itself, and may copy it to other files. */
  readByCompiler?: 'in its file' | 'across files';
  /** Why the mutant is not run. */
  ignored?: string;
  /** A person has marked the mutant as equivalent. */
  isMarked?: boolean;
  /** The packages and lasting globals in which the mutated statement may leave state. */
  setsUp: string[];
}

export function applyEdit(source: string, { start, end, text }: Edit): string {
  return source.slice(0, start) + text + source.slice(end);
}
