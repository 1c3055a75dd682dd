// The type errors of files that are not on disk yet.
import path from 'node:path';
import type { Compiler, TypeProblem } from './program.ts';

export interface NewFilesQuestion {
  config: string;
  /** By absolute path. */
  texts: [file: string, text: string][];
}

/** The errors of each file, in the order given. */
export function checkNewFiles(
  compiler: Compiler,
  { config, texts }: NewFilesQuestion,
): TypeProblem[][] {
  const files = texts.map(([file]) => file);
  // The project's `include` still holds beside `files`, and with it the global declarations.
  const own = path.join(path.dirname(config), 'tsconfig.flipmut.json');
  const overlay = new Map(texts).set(own, JSON.stringify({ extends: config, files }));
  const program = compiler.open(own, overlay);
  try {
    if (program.configError) throw new Error(program.configError);
    return files.map((file) => program.errorsIn(file));
  } finally {
    program.close();
  }
}
