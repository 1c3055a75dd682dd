// What the search and its workers say to each other.

export interface ModuleRequest {
  specifier: string;
  by: 'import' | 'require';
  /** No test loads it, so it may be a script that acts as it loads. */
  isUntested: boolean;
}

/** A program as plain JavaScript: the body of an async function of `$modules`, `$mock` and `$run`. */
export interface Runnable {
  code: string;
  modules: ModuleRequest[];
}

export interface EvaluationRequest {
  programs: Runnable[];
  /** The mutants, by index, to try with every program that reaches them. */
  targets: number[];
  /** Those among them to try even if only the loading of a module reaches them. */
  focus: number[];
  /** A program that kills nothing is reported only if it has a feature beyond these. */
  known?: number[];
  /** Every run gets newly loaded modules. */
  fresh?: boolean;
  /** The names of members that are declared private or protected. */
  hidden: string[];
}

export type Ending = 'returns' | 'throws' | 'resolves' | 'rejects';

/** Something that holds on the original, and can be asserted. */
export interface Fact {
  /** `name` is a variable of the program, or a method of the console. */
  on: { kind: 'result' } | { kind: 'error' } | { kind: 'variable' | 'console'; name: string };
  /** Accessors such as `.issues` and `[0]`. */
  path: string[];
  /** The value as source text. */
  expected: string;
  /** `strict` tells a missing property from an undefined one; `whole` a message from a longer one. */
  match: 'equal' | 'strict' | 'typeof' | 'whole';
  /** Within a value that is asserted whole, the part that matters. */
  detail?: { path: string[]; expected: string };
}

export interface Kill {
  mutant: number;
  fact: Fact;
  /** The mutant only shows by never ending. */
  hangs: boolean;
}

/** A value on which a longer program could make a further call. */
export interface Receiver {
  /** A variable, or undefined for the result. */
  variable: string | undefined;
  path: string;
  methods: [name: string, arity: number][];
  /** Present if the value itself can be called. */
  arity?: number;
  isIterator: boolean;
}

export interface Evaluation {
  position: number;
  ending: Ending;
  /** What to assert of an error where no kill depends on it. */
  error: Fact | undefined;
  probes: number[];
  reached: number[];
  infected: number[];
  features: number[];
  kills: Kill[];
  receivers: Receiver[];
  /** It logs, waits, or yields a value such as NaN that suggests a senseless input. */
  isAwkward: boolean;
}

export interface Reply {
  evaluations: Evaluation[];
  /** Per mutant, the number of programs that were compared with and without it. */
  compared: Record<number, number>;
  /** Per mutant, why a program that reached it could not be used. */
  obstacles: Record<number, string>;
}

/** What a stand-in test file hands over, so that modules load as they do for the real tests. */
export interface Harness {
  realm: typeof globalThis;
  resetModules(): void;
  load(request: ModuleRequest): unknown;
}
