// What a component's markup holds, in the same terms for Vue and Svelte.

export interface Span {
  start: number;
  end: number;
}

/** What the compiler does with an expression. */
export type Role =
  | 'value'
  | 'condition'
  /** Vue calls a name or a function, and runs anything else as statements. */
  | 'handler'
  /** The expression is assigned to, as in `v-model` and `bind:`. */
  | 'target'
  /** The expression must be a call, as in `{@render}`. */
  | 'call';

/** What ends the text that an expression stands in. Only Svelte's braces know no entities. */
export type Delimiter = '"' | "'" | 'unquoted' | '}}' | '}';

export interface TemplateExpression extends Span {
  role: Role;
  delimiter: Delimiter;
  /** The code as the compiler reads it, with entities decoded. */
  text: string;
  /** For a condition, the end of the markup that is rendered only if it holds. */
  guardsUntil?: number;
  /** The compiler matches its possible values against the component's styles. */
  selectsStyles?: boolean;
}

export interface Template {
  expressions: TemplateExpression[];
  comments: (Span & { value: string })[];
  /** The compiler fixes what each expression depends on, as Svelte does without runes. */
  hasStaticDependencies?: boolean;
  /** Why its expressions could not be found. */
  leftOut?: string;
}

export const leftOut = (reason: string): Template => ({
  expressions: [],
  comments: [],
  leftOut: reason,
});
