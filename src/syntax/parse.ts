import { createRequire } from 'node:module';
import path from 'node:path';
import type { ParserOptions, ParserPlugin } from '@babel/parser';
import type { File } from '@babel/types';

// Loaded on first use: a worker that meets no loop never pays for the parser.
const loadParser = (): typeof import('@babel/parser') =>
  createRequire(import.meta.url)('@babel/parser');

export const SOURCE_EXTENSIONS = ['js', 'jsx', 'mjs', 'cjs', 'ts', 'tsx', 'mts', 'cts'];

export const isSourceFile = (file: string): boolean =>
  SOURCE_EXTENSIONS.includes(path.extname(file).slice(1));

export const isTypeScript = (file: string): boolean => /\.[cm]?tsx?$/.test(file);

function dialectsOf(file: string): ParserPlugin[][] {
  const languages: ParserPlugin[][] = !isTypeScript(file)
    ? [['jsx'], ['jsx', 'flow']]
    : [file.endsWith('x') ? ['typescript', 'jsx'] : ['typescript']];
  return (['decorators-legacy', 'decorators'] as const).flatMap((decorators) =>
    languages.map((language): ParserPlugin[] => [
      ...language,
      decorators,
      'decoratorAutoAccessors',
      'deprecatedImportAssert',
      'explicitResourceManagement',
      'exportDefaultFrom',
    ]),
  );
}

/** Parses with the first dialect that fits, or throws the first dialect's error. */
export function parse(file: string, source: string, options: ParserOptions = {}): File {
  const errors: unknown[] = [];
  for (const plugins of dialectsOf(file)) {
    try {
      return loadParser().parse(source, {
        sourceType: 'unambiguous',
        allowReturnOutsideFunction: true,
        allowUndeclaredExports: true,
        attachComment: false,
        plugins,
        ...options,
      });
    } catch (error) {
      if (error instanceof RangeError) throw error;
      errors.push(error);
    }
  }
  throw errors[0];
}
