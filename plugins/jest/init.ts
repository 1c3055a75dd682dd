import path from 'node:path';
import type { Node, ObjectExpression } from '@babel/types';
import { FlipmutError } from '../../src/model/errors.ts';
import { configObjectOf, quoteOf } from '../../src/commands/init/config-object.ts';
import { propertyOf, withItem, withoutItem } from '../../src/commands/init/object-edits.ts';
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

/** In `package.json` the config is the value of `jest`. */
function locate(
  file: string,
  source: string,
): { outer: ObjectExpression | undefined; config: ObjectExpression | undefined } {
  const { object } = configObjectOf(file, source);
  if (path.basename(file) !== 'package.json') return { outer: undefined, config: object };
  const value = object && propertyOf(object, 'jest')?.value;
  return { outer: object, config: value?.type === 'ObjectExpression' ? value : undefined };
}

function addReporter(file: string, source: string): string {
  if (source.includes(SPECIFIER)) return source;
  const isJson = file.endsWith('.json');
  const quoted = (text: string): string =>
    isJson ? `"${text}"` : quoteOf(source) + text + quoteOf(source);
  const property = `${isJson ? quoted('reporters') : 'reporters'}: [${quoted('default')}, ${quoted(SPECIFIER)}]`;
  const { outer, config } = locate(file, source);
  if (outer && !propertyOf(outer, 'jest'))
    return withItem(source, outer, `"jest": { ${property} }`);
  const reporters = config && propertyOf(config, 'reporters')?.value;
  if (config && !reporters) return withItem(source, config, property);
  if (reporters?.type === 'ArrayExpression') return withItem(source, reporters, quoted(SPECIFIER));
  throw new FlipmutError(
    `Its reporters are defined elsewhere. Add "${SPECIFIER}" to them yourself.`,
  );
}

function removeReporter(file: string, source: string): string {
  const { outer, config } = locate(file, source);
  const property = config && propertyOf(config, 'reporters');
  const list = property?.value;
  const ours =
    list?.type === 'ArrayExpression' &&
    list.elements.find((element) => isEntryFor(element, SPECIFIER));
  if (!config || !property || !ours) return source;
  const [first, , third] = list.elements;
  const isOnlyOurs = first?.type === 'StringLiteral' && first.value === 'default' && !third;
  if (!isOnlyOurs) return withoutItem(source, list, ours);
  if (outer && config.properties.length === 1)
    return withoutItem(source, outer, propertyOf(outer, 'jest')!);
  return withoutItem(source, config, property);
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
