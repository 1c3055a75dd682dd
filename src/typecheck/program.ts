// What flipmut asks of a TypeScript compiler, whichever version it is.

export interface TypeProblem {
  /** An offset in the file. */
  start: number;
  code: number;
  message: string;
  /** The problem says that something is never used. */
  isUnused: boolean;
}

/** Texts that stand in for files or add new ones, by absolute path. */
export type Overlay = Map<string, string>;

/** A `tsconfig.json` with all the files that it takes in. Nothing is written to disk. */
export interface TypeProgram {
  /** Includes the libraries' files. */
  readonly files: string[];
  /** What is wrong with the config itself, if anything. */
  readonly configError: string | undefined;
  /** Makes the program use these texts, and the disk's for every other file. */
  show(overlay: Overlay): void;
  errorsIn(file: string): TypeProblem[];
  /** The types of the names that start at these offsets, written out in full. */
  typesAt(file: string, offsets: number[]): string[];
  close(): void;
}

export interface Compiler {
  version: string;
  open(config: string, overlay: Overlay): TypeProgram;
}

/** Of `DiagnosticCategory` and `TypeFormatFlags`, the same in every version. */
export const [ERROR_CATEGORY, NO_TRUNCATION] = [1, 1];

export const describeProblem = ({ code, message }: TypeProblem): string =>
  `TS${code}: ${message.split('\n')[0]}`;
