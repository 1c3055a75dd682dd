import fs from 'node:fs';
import path from 'node:path';
import type { Node } from '@babel/types';
import { calleeName, dottedName, writtenName } from '../../src/analysis/nodes.ts';
import { parse } from '../../src/analysis/parse.ts';
import { contains, isFunction, pathsIn, type Path } from '../../src/analysis/path.ts';
import { cached } from '../../src/model/memoized.ts';
import type { Project, Specification } from './host-types.ts';
import { localEnvironmentOf } from './support-files.ts';

/** A rethrown error is no check of the teardown's own. */
const isCheck = (node: Node): boolean =>
  (node.type === 'ThrowStatement' && node.argument.type !== 'Identifier') ||
  (node.type === 'AssignmentExpression' && dottedName(node.left) === 'process.exitCode') ||
  /^(?:assert|expect)\b/.test(calleeName(node));

/** It has that name, or a set-up function returns it. */
function isTeardown({ node, parent, key }: Path): boolean {
  if (!isFunction(node)) return false;
  const names = [node, parent!.node].flatMap((each) => [each, 'id' in each && each.id]);
  return (
    parent!.node.type === 'ReturnStatement' ||
    key === 'body' ||
    names.some((name) => name && writtenName(name) === 'teardown')
  );
}

function hasCheckingTeardown(file: string): boolean {
  try {
    const paths = pathsIn(parse(file, fs.readFileSync(file, 'utf8')));
    return paths.some((each) => isTeardown(each) && contains(each.node, isCheck));
  } catch {
    return false; // Vitest will say what is wrong with it.
  }
}

/** Warm workers share one teardown among many mutants, so it could not notice any of them. */
const checkingTeardownOf = cached((project: Project): string | undefined =>
  [project.config.globalSetup, localEnvironmentOf(project) ?? []].flat().find(hasCheckingTeardown),
);

/** Why a forked worker with Vite's module runner would not run the file as the project does. */
export function reasonForPlainRuns(
  { pool, project }: Specification,
  root: Project,
): string | undefined {
  if (pool === 'browser') return 'it runs in a browser';
  if (project.config.experimental?.viteModuleRunner === false)
    return `"viteModuleRunner: false" leaves its modules to Node`;
  // In a vm pool `instanceof` and the built-ins behave otherwise.
  if (pool !== 'forks' && pool !== 'threads')
    return `it runs in the pool "${pool}", not in "forks" or "threads"`;
  const checking = checkingTeardownOf(project) ?? checkingTeardownOf(root);
  return checking && `the teardown in ${path.basename(checking)} makes checks of its own`;
}
