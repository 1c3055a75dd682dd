// A quick reading of imports that needs no parser and no runner.
import fs from 'node:fs';
import path from 'node:path';
import { SOURCE_EXTENSIONS } from './parse.ts';

const SPECIFIER = /\b(?:from|import|require)\s*\(?\s*['"]([^'"\n]+)['"]/g;

export const specifiersIn = (text: string): string[] =>
  [...text.matchAll(SPECIFIER)].map(([, specifier]) => specifier!);

/** The paths that an import of `base` may mean. */
export function candidatesFor(base: string): string[] {
  const stems = [base.replace(/\.[cm]?jsx?$/, ''), `${base}/index`];
  return [
    base,
    ...stems.flatMap((stem) =>
      [...SOURCE_EXTENSIONS, 'json'].map((extension) => `${stem}.${extension}`),
    ),
  ];
}

export const isFile = (file: string): boolean => {
  try {
    return fs.statSync(file, { throwIfNoEntry: false })?.isFile() === true;
  } catch {
    return false;
  }
};

/** The files that a module's text imports by a relative path. */
export const relativeImportsOf = (file: string, text: string): string[] =>
  specifiersIn(text)
    .filter((specifier) => specifier.startsWith('.'))
    .flatMap(
      (specifier) => candidatesFor(path.resolve(path.dirname(file), specifier)).find(isFile) ?? [],
    );
