// All that a review can read without running anything.
import type { Function as FunctionNode, Node } from '@babel/types';
import { specifiersIn } from '../../analysis/imports.ts';
import { cached } from '../../model/memoized.ts';
import type { LineRange } from '../../workspace/scope/files.ts';
import type { Requirement } from './alignment/requirement.ts';
import { moduleOf, type Module } from '../../analysis/modules/module.ts';
import { ModuleLoader } from './code/module-loader.ts';
import { examplesIn, type AssertedCall } from './tests/examples.ts';

export type UnparsedFile = { file: string; error: string; isTest: boolean };

export interface Subject {
  root: string;
  sources: Module[];
  tests: Module[];
  /** What the tests import that is no implementation. */
  helpers: Module[];
  /** The runner's set-up files and all that they and the tests import. */
  support: Module[];
  /** The files with all that they import, directly or not. */
  importedBy(files: string[]): Module[];
  syntaxErrors: UnparsedFile[];
  examples: Map<FunctionNode, AssertedCall[]>;
  requirement: Requirement | undefined;
  /** The node is in a file under review and, with `--since`, has changed. */
  isInScope(node: Node): boolean;
}

export interface SubjectRequest {
  root: string;
  /** Relative to the root. */
  sourceFiles: string[];
  testFiles: string[];
  setupFiles?: string[];
  /** More sources, which are implementation whatever their names suggest. */
  productFiles?: string[];
  requirement?: Requirement;
  /** The lines to review of each file. By default, all of them. */
  linesOf?(file: string): LineRange[];
}

const importsOf = cached((module: Module): Module[] =>
  specifiersIn(module.source).flatMap((specifier) => module.resolve(specifier) ?? []),
);

export function readSubject(request: SubjectRequest): Subject {
  const { root, sourceFiles, testFiles, requirement, linesOf } = request;
  const { setupFiles = [], productFiles = [] } = request;
  const loader = new ModuleLoader(root, sourceFiles, testFiles, productFiles);
  const load = (files: string[]): Module[] =>
    [...new Set(files)].flatMap((file) => loader.load(file) ?? []);
  const [sources, tests] = [load([...sourceFiles, ...productFiles]), load(testFiles)];
  const reviewed = new Set([...sources, ...tests]);
  // Before anything else is loaded: a file that is not under review may be in any state.
  const syntaxErrors = [...loader.syntaxErrors].map(([file, error]) => ({
    file,
    error,
    isTest: !sourceFiles.includes(file) && !productFiles.includes(file),
  }));
  const importedBy = (files: string[]): Module[] => {
    const found = new Set(load(files));
    for (const module of found) for (const other of importsOf(module)) found.add(other);
    return [...found];
  };
  const support = importedBy([...testFiles, ...setupFiles]);
  return {
    root,
    sources,
    tests,
    helpers: importedBy(testFiles).filter((each) => !each.isImplementation && !reviewed.has(each)),
    support,
    importedBy,
    syntaxErrors,
    examples: examplesIn(tests, sources),
    requirement,
    isInScope(node) {
      const { start, end } = node.loc!;
      const ranges = linesOf?.(moduleOf(node).file);
      return (
        reviewed.has(moduleOf(node)) &&
        (ranges?.some(([first, last]) => first <= end.line && start.line <= last) ?? true)
      );
    },
  };
}
