import type { Comment, Node } from '@babel/types';
import type { Path } from '../../analysis/path.ts';
import type { Lines } from '../../analysis/text.ts';
import type { NoiseKind } from '../../model/mutant.ts';
import type { Candidate } from '../candidates.ts';
import type { Surroundings } from '../surroundings.ts';

export interface ParsedFile {
  file: string;
  source: string;
  lines: Lines;
  comments: Comment[];
  /** The code that may be mutated: the program first, and parents before their children. */
  paths: Path[];
}

/** What one filter says of one file. */
export interface FileFilter {
  /** Why the mutant is reported as ignored instead of being run, if it is. */
  reasonToIgnore(candidate: Candidate, surroundings: Surroundings): string | undefined;
  /** Code that is kept as written gets no coverage probes and no fuel either. */
  keepsAsWritten?(node: Node): boolean;
  /** Mutants that are ignored for this kind of noise run again with `--include-noise`. */
  noise?: NoiseKind;
  warnings?: string[];
}

/** Returns nothing for a file that does not concern it. */
export type Filter = (file: ParsedFile) => FileFilter | undefined;
