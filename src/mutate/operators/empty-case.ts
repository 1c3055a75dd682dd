import type { SwitchCase } from '@babel/types';
import { boundNames, isNamed } from '../../analysis/nodes.ts';
import { contains } from '../../analysis/path.ts';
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
  *SwitchCase(node, site) {
    if (node.consequent.length === 0 || site.parent?.type !== 'SwitchStatement') return;
    const { cases } = site.parent;
    if (declaresForOtherCases(node, cases)) return;
    const onlyBreaks = node.consequent.every((it) => it.type === 'BreakStatement' && !it.label);
    yield {
      ...site.omit(node.test ? `case ${site.textOf(node.test)}:` : 'default:'),
      stryker: 'ConditionalExpression',
      equivalent: onlyBreaks && cases.at(-1) === node,
    };
  },
};
