import type { SwitchCase, SwitchStatement } from '@babel/types';
import { boundNames, isNamed } from '../../analysis/nodes.ts';
import { contains, type Path } from '../../analysis/path.ts';
import { omitCaseBody } from './changes.ts';
import type { Operator } from './operator.ts';

function declaresForOtherCases(own: SwitchCase, cases: SwitchCase[]): boolean {
  return own.consequent
    .filter((node) => node.type !== 'VariableDeclaration' || node.kind !== 'var')
    .flatMap(boundNames)
    .some((name) =>
      cases.some((other) => other !== own && contains(other, (node) => isNamed(node, name))),
    );
}

export const emptyCase: Operator = {
  name: 'empty-case',
  category: 'conditional',
  *mutate(path, source) {
    const { node } = path;
    if (node.type !== 'SwitchCase' || node.consequent.length === 0) return;
    const { cases } = path.parent!.node as SwitchStatement;
    if (declaresForOtherCases(node, cases)) return;
    const onlyBreaks = node.consequent.every((it) => it.type === 'BreakStatement' && !it.label);
    yield {
      ...omitCaseBody(path as Path<SwitchCase>, source),
      stryker: 'ConditionalExpression',
      equivalent: onlyBreaks && cases.at(-1) === node,
    };
  },
};
