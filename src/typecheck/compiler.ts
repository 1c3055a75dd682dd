import { createRequire } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { openClassic, type ClassicTypeScript } from './classic.ts';
import { openNative, type NativeTypeScript } from './native.ts';
import type { Compiler } from './program.ts';

/** The project's own TypeScript. */
export async function loadCompiler(root: string): Promise<Compiler> {
  const require = createRequire(path.join(root, 'package.json'));
  const main = require('typescript') as ClassicTypeScript;
  const { version } = main;
  if (typeof main.createProgram === 'function')
    return { version, open: (config, overlay) => openClassic(main, config, overlay) };
  const api = version.startsWith('7.0.') ? 'typescript/unstable/sync' : 'typescript/sync';
  const native = (await import(pathToFileURL(require.resolve(api)).href)) as NativeTypeScript;
  return { version, open: (config, overlay) => openNative(native, config, overlay) };
}
