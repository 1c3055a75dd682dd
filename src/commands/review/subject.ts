// All that a review can read without running anything.
import type { Function as FunctionNode, Node } from '@babel/types';
import type { LineRange } from '../../workspace/scope/files.ts';
import type { Requirement } from './alignment/requirement.ts';
import { moduleOf, type Module } from './code/module.ts';
import { ModuleLoader } from './code/module-loader.ts';
import { examplesIn, type AssertedCall } from './tests/examples.ts';

export interface Subject {
  sources: Module[];
  tests: Module[];
  /** The files that could not be parsed, and why. */
  syntaxErrors: { file: string; error: string; isTest: boolean }[];
  examples: Map<FunctionNode, AssertedCall[]>;
  requirement: Requirement | undefined;
  /** It is in a file under review and, with `--since`, has changed. */
  isInScope(node: Node): boolean;
}

export interface SubjectRequest {
  root: string;
  /** Relative to the root. */
  sourceFiles: string[];
  testFiles: string[];
  requirement?: Requirement;
  /** The lines to review of each file. By default, all of them. */
  linesOf?(file: string): LineRange[];
}

export function readSubject({
  root,
  sourceFiles,
  testFiles,
  requirement,
  linesOf,
}: SubjectRequest): Subject {
  const loader = new ModuleLoader(root, sourceFiles, testFiles);
  const load = (files: string[]): Module[] =>
    [...new Set(files)].flatMap((file) => loader.load(file) ?? []);
  const [sources, tests] = [load(sourceFiles), load(testFiles)];
  const reviewed = new Set([...sources, ...tests]);
  return {
    sources,
    tests,
    syntaxErrors: [...loader.syntaxErrors].map(([file, error]) => ({
      file,
      error,
      isTest: !sourceFiles.includes(file),
    })),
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
