import path from 'node:path';
import type { Node } from '@babel/types';
import { FlipmutError } from '../../../src/model/errors.ts';
import { applyEdit } from '../../../src/model/mutant.ts';
import { isCall, isNamed, withoutTypes } from '../../../src/analysis/nodes.ts';
import { parse } from '../../../src/analysis/parse.ts';
import { endOf, startOf } from '../../../src/analysis/path.ts';
import { replacing, textOf } from '../../../src/analysis/text.ts';
import { configObjectOf, quoteOf } from '../../../src/commands/init/config-object.ts';
import { propertyOf, withItem, withoutItem } from '../../../src/commands/init/object-edits.ts';
import { firstExisting, lineBreakOf } from '../../../src/commands/init/step.ts';
import { packageManagerOf, runCommandOf } from '../../../src/config/package-manager.ts';
import { readManifest } from '../../../src/config/project.ts';
import type { InitPlan, Step } from '../../../src/model/plugin.ts';
import { installLauncher, removeLauncher } from './launcher.ts';
import { AS_VITEST, scriptSteps } from './scripts.ts';

const SPECIFIER = 'flipmut/vitest';
const NAMES = ['vitest', 'vite'].flatMap((tool) =>
  ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs'].map((extension) => `${tool}.config.${extension}`),
);
const NEW_CONFIG = `import { flipmut } from '${SPECIFIER}';\n\nexport default { plugins: [flipmut()] };\n`;

const isPluginCall = (node: Node | null): boolean =>
  node !== null && isCall(node) && isNamed(node.callee, 'flipmut');

function withImport(file: string, source: string): string {
  const { body, sourceType, directives } = parse(file, source).program;
  const specifier = quoteOf(source) + SPECIFIER + quoteOf(source);
  const statement =
    sourceType === 'module'
      ? `import { flipmut } from ${specifier}`
      : `const { flipmut } = require(${specifier})`;
  const line = statement + (/;\s*$/m.test(source) ? ';' : '');
  const last = body.findLast(({ type }) => type === 'ImportDeclaration') ?? directives.at(-1);
  // Before everything, unless there are imports to follow: comments belong to the code below them.
  const start = last
    ? endOf(last) + source.slice(endOf(last)).search(/\r?\n|$/)
    : Number(source.startsWith('\uFEFF'));
  return applyEdit(source, {
    start,
    end: start,
    text: last ? lineBreakOf(source) + line : line + lineBreakOf(source),
  });
}

function addPlugin(file: string, source: string): string {
  if (source.includes(SPECIFIER)) return source;
  const object = configObjectOf(file, source);
  const plugins = object && propertyOf(object, 'plugins');
  if (!object || (!plugins && object.properties.some(({ type }) => type === 'SpreadElement'))) {
    throw new FlipmutError(
      `Its plugins are defined elsewhere. To keep options there, add flipmut() from "${SPECIFIER}" to them yourself.`,
    );
  }
  const list = plugins && withoutTypes(plugins.value);
  let edited: string;
  if (!plugins || !list) edited = withItem(source, object, 'plugins: [flipmut()]');
  else if (list.type === 'ArrayExpression') edited = withItem(source, list, 'flipmut()');
  else {
    const text = `${plugins.shorthand ? 'plugins: ' : ''}[${textOf(source, plugins.value)}, flipmut()].flat()`;
    edited = applyEdit(source, replacing(plugins.value, text));
  }
  return withImport(file, edited);
}

function withoutPluginCall(file: string, source: string): string {
  const object = configObjectOf(file, source);
  const plugins = object && propertyOf(object, 'plugins');
  if (!object || !plugins) return source;
  const wrapped = /^\[([^]*), flipmut\(\)\]\.flat\(\)$/.exec(textOf(source, plugins.value))?.[1];
  if (wrapped) {
    const start = startOf(wrapped === 'plugins' ? plugins : plugins.value);
    return applyEdit(source, { start, end: endOf(plugins), text: wrapped });
  }
  const list = withoutTypes(plugins.value);
  const call = list.type === 'ArrayExpression' && list.elements.find(isPluginCall);
  if (!call) return source;
  return list.elements.length > 1
    ? withoutItem(source, list, call)
    : withoutItem(source, object, plugins);
}

function removePlugin(file: string, source: string): string {
  const edited = withoutPluginCall(file, source);
  if (/\bflipmut\(/.test(edited))
    throw new FlipmutError(
      'It uses flipmut() in a way that init did not write. Remove that yourself.',
    );
  return edited.replace(/^(\uFEFF?)(?:import|const) .*['"]flipmut\/vitest['"].*\r?\n/m, '$1');
}

export function planInit(root: string, config: string | undefined): InitPlan {
  const file = config ?? firstExisting(root, NAMES) ?? path.join(root, 'vitest.config.mjs');
  const step: Step = {
    file,
    what: 'the flipmut() plugin',
    apply: (source) => (source === undefined ? NEW_CONFIG : addPlugin(file, source)),
    undo: (source) =>
      source === undefined || source === NEW_CONFIG ? undefined : removePlugin(file, source),
  };
  const manager = packageManagerOf(root);
  const finish = (undo: boolean): string | undefined =>
    (undo ? removeLauncher(root) : manager !== 'yarn' && installLauncher(root))
      ? `${undo ? 'Removed' : 'Installed'} the launcher at node_modules/.bin/vitest.`
      : undefined;
  const steps = [step, ...scriptSteps(path.join(root, 'package.json'), manager)];
  const hasFlag =
    manager === 'npm' || (readManifest(root).scripts?.['vitest'] ?? AS_VITEST) === AS_VITEST;
  const usage = `${runCommandOf(root)} ${hasFlag ? 'vitest --mutate' : 'flipmut'}`;
  return { steps, finish, usage };
}
