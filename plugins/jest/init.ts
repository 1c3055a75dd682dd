import path from 'node:path';
import type { Node } from '@babel/types';
import { FlipmutError } from '../../src/model/errors.ts';
import { quoteOf, settingOf } from '../../src/commands/init/config-object.ts';
import { withItem, withoutItem } from '../../src/commands/init/object-edits.ts';
import { firstExisting } from '../../src/commands/init/step.ts';
import type { InitPlan, Step } from '../../src/model/plugin.ts';

const SPECIFIER = 'flipmut/jest';
const NAMES = ['js', 'ts', 'mjs', 'cjs', 'mts', 'cts', 'json'].map(
  (extension) => `jest.config.${extension}`,
);

function isEntryFor(node: Node | null | undefined, reporter: string): boolean {
  if (node?.type === 'ArrayExpression') return isEntryFor(node.elements[0], reporter);
  return node?.type === 'StringLiteral' && node.value === reporter;
}

const reportersOf = (file: string, source: string) =>
  settingOf(file, source, 'reporters', path.basename(file) === 'package.json' ? 'jest' : undefined);

function addReporter(file: string, source: string): string {
  if (source.includes(SPECIFIER)) return source;
  const quote = file.endsWith('.json') ? '"' : quoteOf(source);
  const ours = quote + SPECIFIER + quote;
  const { value, added } = reportersOf(file, source);
  if (value?.type === 'ArrayExpression') return withItem(source, value, ours);
  const edited = !value && added(`[${quote}default${quote}, ${ours}]`);
  if (edited) return edited;
  throw new FlipmutError(
    `Its reporters are defined elsewhere. Add "${SPECIFIER}" to them yourself.`,
  );
}

function removeReporter(file: string, source: string): string {
  const { value: list, removed } = reportersOf(file, source);
  const ours =
    list?.type === 'ArrayExpression' && list.elements.find((it) => isEntryFor(it, SPECIFIER));
  if (!ours) return source;
  const [first, , third] = list.elements;
  const isOnlyOurs = first?.type === 'StringLiteral' && first.value === 'default' && !third;
  return isOnlyOurs ? removed() : withoutItem(source, list, ours);
}

export function planInit(root: string, config: string | undefined): InitPlan {
  const file = config ?? firstExisting(root, NAMES) ?? path.join(root, 'package.json');
  const step: Step = {
    file,
    what: `the ${SPECIFIER} reporter`,
    apply: (source = '{}\n') => addReporter(file, source),
    undo: (source) => source && removeReporter(file, source),
  };
  // Windows shells have no `NAME=value command`.
  const usage = process.platform === 'win32' ? 'npx flipmut' : 'FLIPMUT=1 npx jest';
  return { steps: [step], usage };
}
