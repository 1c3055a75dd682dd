import fs from 'node:fs';
import path from 'node:path';

/** One thing that `init` does to one file. Undefined stands for a file that does not exist. */
export interface Step {
  file: string;
  /** What is added, in words. */
  what: string;
  /** Lines to print when it has been added. */
  details?: string[];
  apply(text: string | undefined): string | undefined;
  undo(text: string | undefined): string | undefined;
}

export const firstExisting = (root: string, names: string[]): string | undefined =>
  names.map((name) => path.join(root, name)).find((file) => fs.existsSync(file));

export const lineBreakOf = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');
