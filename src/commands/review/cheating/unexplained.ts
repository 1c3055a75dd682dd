// Code that is fitted to its tests takes its constants from them, and not from the requirement.
// An honest rule may be written in another form too, so none of this is evidence.
import type { Node } from '@babel/types';
import { ancestorsOf } from '../../../analysis/modules/module.ts';
import { isImplementation } from '../../../analysis/tests/test-cases.ts';
import { isMarked } from '../../../worker/data.ts';
import { codeBehind } from '../code/constants.ts';
import { leavesOf } from '../code/values.ts';
import type { MadeCall } from '../lab/traced.ts';
import { isSame } from '../probe/data.ts';
import { shown } from '../tests/examples.ts';
import type { Excuses } from './excuses.ts';
import { isParticular } from './kinds.ts';
import { doubtOn, type Suspicion } from './suspicion.ts';

const wordsIn = (text: string): string[] => text.match(/[\p{L}\d_]+/gu) ?? [];

/** A number, or the words of a text or a regex. */
function constantsAt(node: Node): unknown[] {
  if (node.type === 'StringLiteral') return [node.value, ...wordsIn(node.value)];
  if (node.type === 'TemplateElement') return wordsIn(node.value.raw);
  if (node.type === 'RegExpLiteral')
    return wordsIn(node.pattern.replace(/\\.|\[.*?\]|\{.*?\}/g, ' '));
  return node.type === 'NumericLiteral' && node.value !== 2 ? [node.value] : [];
}

/** A limit may be written from either side. */
const formsOf = (it: unknown): unknown[] => (typeof it === 'number' ? [it, it - 1, it + 1] : [it]);

const has = (value: unknown, constant: unknown): boolean =>
  typeof constant === 'string' && !isMarked(value)
    ? String(value).toLowerCase().includes(constant.toLowerCase())
    : value === constant;

/** `calls` are those of `unit`, a function or class. */
export function unexplainedConstants(unit: Node, calls: MadeCall[], excuses: Excuses): Suspicion[] {
  const { hasRequirement } = excuses;
  const source = hasRequirement ? 'the requirement does not give' : 'one test has too';
  const constants = codeBehind([unit], isImplementation)
    .filter((node) => constantsAt(node).length > 0 && isImplementation(node))
    .filter((node) => !ancestorsOf(node).some(({ type }) => type === 'ThrowStatement'))
    .flatMap(constantsAt)
    .filter((it) => isParticular(it) && !formsOf(it).some((form) => excuses.gives(form)));
  return [...new Set(constants)].flatMap((constant) => {
    const users = calls.filter((made) => {
      const answers = made.traced.checksAfter(made).map(({ subject }) => subject);
      // Honest code has the tests' limits and labels too, which only a requirement can tell apart.
      const telling = typeof constant === 'number' ? answers : made.call.args;
      const values = hasRequirement ? [made.call.args, answers] : telling;
      return leavesOf(values).some((value) => has(value, constant));
    });
    const [made] = users;
    const isShared = users.some(({ call }) => !isSame(call.args, made?.call.args));
    if (!made || (isShared && !hasRequirement)) return [];
    const reason = `The code is written with \`${shown(constant)}\`, which ${source}. Is it a fixed part of the rule?`;
    return doubtOn(made, reason, [constant]);
  });
}
