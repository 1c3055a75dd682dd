// The code that a loop's tests run beyond the files that the loop names.
import path from 'node:path';
import type { Node } from '@babel/types';
import { readText } from '../../../analysis/files.ts';
import { isSourceFile } from '../../../analysis/parse.ts';
import { isFunction } from '../../../analysis/path.ts';
import { filesImportedBy } from '../../../analysis/resolve.ts';
import { relativeTo } from '../../../model/paths.ts';
import { isDeclaration, isTestMaterial } from '../../../workspace/scope/names.ts';
import { HELPER } from '../code/module-loader.ts';
import { functionAround, moduleOf } from '../../../analysis/modules/module.ts';

const HELPS_TESTS = /\bexpect\s*[(.]|\b(?:vi|jest)\.\w|['"](?:vitest|@jest\/globals)['"]/;

/** What the sources import, whatever its name, and what the tests import that is no helper. */
export function importedCode(root: string, sources: string[], tests: string[]): string[] {
  const textOf = (file: string): string => readText(path.join(root, file));
  const importsOf = (file: string): string[] =>
    filesImportedBy(path.join(root, file), textOf(file))
      .map((imported) => relativeTo(root, imported))
      .filter((name) => isSourceFile(name) && !isDeclaration(name) && !name.startsWith('../'));
  const closureOf = (files: string[]): string[] => {
    const found = new Set(files);
    for (const file of found) for (const other of importsOf(file)) found.add(other);
    return [...found].filter((file) => !tests.includes(file));
  };
  const isHelper = (file: string): boolean =>
    isTestMaterial(file) || HELPER.test(file) || HELPS_TESTS.test(textOf(file));
  return closureOf([...sources, ...closureOf(tests).filter((file) => !isHelper(file))]);
}

/** Patterns for `mutate` that name the functions which ran in these files. */
export const rangesThatRan = (files: string[], reached: Set<Node>): string[] =>
  [...reached]
    .filter(
      (node) => isFunction(node) && !functionAround(node) && files.includes(moduleOf(node).file),
    )
    .map((node) => `${moduleOf(node).file}:${node.loc!.start.line}-${node.loc!.end.line}`);
