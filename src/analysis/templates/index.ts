// Finds the expressions in a component's template with the project's own compiler.
import { createRequire } from 'node:module';
import path from 'node:path';
import { messageOf } from '../../model/errors.ts';
import { isComponent } from '../components.ts';
import { svelteTemplateOf, type SvelteCompiler } from './svelte.ts';
import { leftOut, type Template } from './template.ts';
import { vueTemplateOf, type VueCompiler } from './vue.ts';

function loadFirst(from: string, specifiers: string[]): unknown {
  const require = createRequire(from);
  const found = specifiers.find((specifier) => {
    try {
      return require.resolve(specifier);
    } catch {
      return false;
    }
  });
  if (!found) throw new Error(`${specifiers[0]} is not installed`);
  return require(found);
}

/** Undefined for a file that is no component. */
export function templateOf(root: string, file: string, source: string): Template | undefined {
  if (!isComponent(file)) return undefined;
  const from = path.resolve(root, file);
  try {
    const template = file.endsWith('.vue')
      ? vueTemplateOf(
          source,
          loadFirst(from, ['vue/compiler-sfc', '@vue/compiler-sfc']) as VueCompiler,
        )
      : svelteTemplateOf(file, source, loadFirst(from, ['svelte/compiler']) as SvelteCompiler);
    template.expressions.sort((a, b) => a.start - b.start);
    return template;
  } catch (error) {
    // A preprocessor may well accept what the compiler alone does not.
    return leftOut(messageOf(error).split('\n')[0]!.replace(/\.$/, ''));
  }
}
