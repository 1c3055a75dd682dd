import { createRequire } from 'node:module';
import path from 'node:path';
import type { ParserOptions, ParserPlugin } from '@babel/parser';
import type { File } from '@babel/types';
import { COMPONENT_EXTENSIONS, extensionOf, isComponent, scriptBlocksOf } from './components.ts';
import { hasFlowTypeArguments } from './flow.ts';

// Loaded on first use: a worker that meets no loop never pays for the parser.
const loadParser = (): typeof import('@babel/parser') =>
  createRequire(import.meta.url)('@babel/parser');

const SCRIPT_EXTENSIONS = ['js', 'jsx', 'mjs', 'cjs', 'ts', 'tsx', 'mts', 'cts'];
export const SOURCE_EXTENSIONS = [...SCRIPT_EXTENSIONS, ...COMPONENT_EXTENSIONS];

export const isSourceFile = (file: string): boolean =>
  SOURCE_EXTENSIONS.includes(path.extname(file).slice(1));

export const isTypeScript = (file: string): boolean => /\.[cm]?tsx?$/.test(file);

function languagesOf(file: string, source: string): ParserPlugin[][] {
  if (/\.d\.[cm]?ts$/.test(file)) return [[['typescript', { dts: true }]]];
  if (isTypeScript(file)) return [file.endsWith('x') ? ['typescript', 'jsx'] : ['typescript']];
  return hasFlowTypeArguments(file, source)
    ? [['jsx', ['flow', { all: true }]], ['jsx']]
    : [['jsx'], ['jsx', 'flow']];
}

function dialectsOf(file: string, source: string): ParserPlugin[][] {
  const languages = languagesOf(file, source);
  return (['decorators-legacy', 'decorators'] as const).flatMap((decorators) =>
    languages.map((language): ParserPlugin[] => [
      ...language,
      decorators,
      'decoratorAutoAccessors',
      'deprecatedImportAssert',
      'explicitResourceManagement',
      'exportDefaultFrom',
    ]),
  );
}

/** Parses with the first dialect that fits, or throws the first dialect's error. */
function parseScript(file: string, source: string, options: ParserOptions): File {
  // A byte order mark in front of `#!` is a syntax error. A comment in its place moves nothing.
  const text = source.replace(/^\uFEFF#!/, '// ');
  const errors: unknown[] = [];
  for (const plugins of dialectsOf(file, text)) {
    try {
      return loadParser().parse(text, {
        sourceType: 'unambiguous',
        allowReturnOutsideFunction: true,
        allowUndeclaredExports: true,
        attachComment: false,
        plugins,
        ...options,
      });
    } catch (error) {
      if (error instanceof RangeError) throw error;
      errors.push(error);
    }
  }
  throw errors[0];
}

/** The name under which a piece of this file's code parses by itself, such as `Cart.vue.ts`. */
export function scriptNameOf(file: string, source: string): string {
  if (!isComponent(file)) return file;
  const extensions = scriptBlocksOf(file, source).map(extensionOf);
  return `${file}.${extensions.find((extension) => extension !== 'js') ?? 'js'}`;
}

/** Each block is parsed alone, since two may declare the same name. Blanks keep its offsets. */
function parseComponent(file: string, source: string, options: ParserOptions): File {
  const name = scriptNameOf(file, source);
  const blank = source.replace(/[^\r\n]/g, ' ');
  const parseModule = (text: string): File =>
    parseScript(name, text, { sourceType: 'module', ...options });
  const whole = parseModule(blank);
  for (const { start, end } of scriptBlocksOf(file, source)) {
    const { program, comments } = parseModule(blank.slice(0, start) + source.slice(start, end));
    whole.program.body.push(...program.body);
    whole.comments?.push(...(comments ?? []));
  }
  return whole;
}

/** A component parses as one program of its script blocks, with the whole file's offsets. */
export const parse = (file: string, source: string, options: ParserOptions = {}): File =>
  (isComponent(file) ? parseComponent : parseScript)(file, source, options);
