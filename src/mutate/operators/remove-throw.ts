import type { Operator } from './operator.ts';

export const removeThrow: Operator = {
  name: 'remove-throw',
  category: 'exception',
  *ThrowStatement({ argument }, site) {
    yield {
      ...site.omit(),
      stryker: argument.type === 'NewExpression' ? 'CallExpression' : undefined,
    };
  },
};
