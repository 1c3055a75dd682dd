import type { BlockStatement, Node } from '@babel/types';
import type { FileCoverageData, Range } from 'istanbul-lib-coverage';
import type { Position } from '../model/mutant.ts';
import { SWITCH } from '../model/switch-name.ts';
import { isInStatementList } from '../analysis/nodes.ts';
import { endOf, isFunction, startOf, type Path } from '../analysis/path.ts';
import type { Lines } from '../analysis/text.ts';
import { Layer, type Splices } from './splices.ts';
import { declaredName } from './surroundings.ts';

const COUNTED_STATEMENT =
  /^(?:(?:Expression|Return|Throw|If|Switch|Try|For|ForIn|ForOf|While|DoWhile|Break|Continue|Labeled)Statement|VariableDeclaration)$/;

/** An Istanbul coverage map whose keys are the numbers of its probes. */
export type CoverageMap = Pick<FileCoverageData, 'statementMap' | 'fnMap'>;

/** Istanbul counts columns from 0. */
export function rangeOf(lines: Lines, start: number, end: number): Range {
  const fromZero = ({ line, column }: Position): Position => ({ line, column: column - 1 });
  return { start: fromZero(lines.positionAt(start)), end: fromZero(lines.positionAt(end)) };
}

/** Puts code at the start of a block, behind any `"use strict"`. */
export function prepend(splices: Splices, block: BlockStatement, code: string): void {
  const directive = block.directives.at(-1);
  if (directive) splices.insert(endOf(directive), `;${code}`);
  else splices.insert(startOf(block) + 1, code);
}

/** Adds statement and function counters. A function's counter also burns fuel. */
export function addCoverageProbes(
  paths: Path[],
  splices: Splices,
  lines: Lines,
  nextProbe: () => number,
): CoverageMap {
  const map: CoverageMap = { statementMap: {}, fnMap: {} };
  const countStatement = (node: Node): string => {
    const probe = nextProbe();
    map.statementMap[probe] = rangeOf(lines, startOf(node), endOf(node));
    return `${SWITCH}.count(${probe})`;
  };

  for (const path of paths) {
    const { node, parent, key } = path;
    if (isFunction(node)) {
      const probe = nextProbe();
      const loc = rangeOf(lines, startOf(node), endOf(node));
      const name = declaredName(path) ?? '(anonymous)';
      map.fnMap[probe] = { name, loc, decl: loc, line: loc.start.line };
      const enter = `${SWITCH}.enter(${probe})`;
      if (node.body.type === 'BlockStatement') prepend(splices, node.body, `${enter};`);
      else splices.wrap(node.body, Layer.body, `(${enter},${countStatement(node.body)},`, ')');
    } else if (parent && COUNTED_STATEMENT.test(node.type)) {
      if (key === 'init' || key === 'left' || parent.node.type === 'LabeledStatement') continue;
      const whole = key === 'declaration' ? parent : path;
      const count = countStatement(node);
      if (isInStatementList(whole)) splices.wrap(whole.node, Layer.statementProbe, `${count};`, '');
      // Braces around each `else if` would nest a long chain as deep as it is long.
      else if (node.type === 'IfStatement') splices.wrap(node.test, Layer.body, `(${count},`, ')');
      else splices.wrap(node, Layer.statementProbe, `{${count};`, '}');
    }
  }
  return map;
}
