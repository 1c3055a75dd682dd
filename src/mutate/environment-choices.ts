// The code that chooses between environments. A mutant there could send the tests' own clean-up to
// the development database on the same server, which no guard can tell from the tests' database.
import type { Node } from '@babel/types';
import { dottedName, isComparison, isCondition } from '../analysis/nodes.ts';
import { parse } from '../analysis/parse.ts';
import {
  closest,
  contains,
  endOf,
  isFunction,
  pathsIn,
  startOf,
  type Path,
} from '../analysis/path.ts';
import type { PlacedMutant } from '../model/mutant.ts';
import type { InstrumentedFile } from './instrument.ts';

const isTestWord = (node: Node): boolean => node.type === 'StringLiteral' && node.value === 'test';

const readsEnvironment = (node: Node): boolean =>
  ['process.env', 'import.meta.env'].includes(dottedName(node) ?? '') ||
  (node.type === 'Identifier' && node.name === 'NODE_ENV') ||
  (isComparison(node) && [node.left, node.right].some(isTestWord));

/** The name and value of a variable or function. A new object is no choice, whatever it is given. */
function definitionOf(node: Node): [name: string, value: Node][] {
  if (node.type === 'FunctionDeclaration' && node.id && node.body.body.length === 1)
    return [[node.id.name, node.body]];
  if (node.type !== 'VariableDeclarator' || !node.init || node.init.type === 'NewExpression')
    return [];
  const { id, init } = node;
  if (isFunction(init) && init.body.type === 'BlockStatement' && init.body.body.length > 1)
    return [];
  return pathsIn(id).flatMap((path) =>
    path.node.type === 'Identifier' ? [[path.node.name, init]] : [],
  );
}

const isChoosing = (path: Path): boolean => {
  const parent = path.parent?.node;
  if (parent?.type === 'LogicalExpression') return path.key === 'left';
  if (path.key === 'property') return parent?.type === 'MemberExpression' && parent.computed;
  return isCondition(path) || path.key === 'discriminant';
};

const isStatement = ({ node }: Path): boolean =>
  node.type.endsWith('Statement') ||
  node.type === 'VariableDeclarator' ||
  node.type === 'ClassProperty';

/** The mutants in or around a statement that reads the environment, or chooses by what was read. */
export function environmentChoicesIn(sources: InstrumentedFile[]): Set<PlacedMutant> {
  const files = sources.map((source) => ({
    source,
    paths: pathsIn(parse(source.file, source.source).program),
  }));
  // By name across all sources, since such values are mostly exported from one settings module.
  const derived = new Set(
    files
      .flatMap(({ paths }) => paths.flatMap(({ node }) => definitionOf(node)))
      .flatMap(([name, value]) => (contains(value, readsEnvironment) ? name : [])),
  );
  const isDerived = (node: Node): boolean => node.type === 'Identifier' && derived.has(node.name);
  return new Set(
    files.flatMap(({ source, paths }) => {
      const choices = paths
        .filter(
          (path) =>
            readsEnvironment(path.node) || (isChoosing(path) && contains(path.node, isDerived)),
        )
        .map((path) => {
          const statement = closest(path, isStatement) ?? path;
          // After `if (isTest) return a;`, the rest of the function is the other choice.
          const returns = contains(statement.node, ({ type }) => type === 'ReturnStatement');
          return ((returns && closest(statement, ({ node }) => isFunction(node))) || statement)
            .node;
        });
      return source.mutants.filter(({ edit }) =>
        choices.some((choice) => edit.start < endOf(choice) && startOf(choice) < edit.end),
      );
    }),
  );
}
