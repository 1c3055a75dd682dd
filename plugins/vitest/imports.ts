import fs from 'node:fs';
import path from 'node:path';
import type { Project } from './host-types.ts';

/** A built-in or an installed package, as Vite writes it in a module's dependencies. */
const PACKAGE = /^(?:\/@id\/)?(?:node:|@?\w)|[\\/]node_modules[\\/]/;

/** The files that a module imports once the project's plugins have transformed it. */
export async function importsOf(
  { vite, vitenode, config }: Project,
  module: string,
  text: string,
): Promise<string[] | undefined> {
  // Vite does not see what Node loads.
  if (/\brequire\s*\(/.test(text)) return undefined;
  const environment = config.environment?.endsWith('dom') ? 'client' : 'ssr';
  const transformer = vitenode ?? vite.environments?.[environment];
  const { deps, dynamicDeps = [] } =
    (await transformer?.transformRequest(module.replaceAll(path.sep, '/'))) ?? {};
  const files = deps?.concat(dynamicDeps).flatMap((url) => {
    const [name = ''] = url.split('?');
    if (PACKAGE.test(name) && !name.includes('virtual:')) return [];
    return name.startsWith('/@fs/')
      ? path.resolve(name.slice('/@fs'.length).replace(/^\/(?=\w:)/, ''))
      : path.join(vite.config.root, name);
  });
  return files?.every((file) => fs.existsSync(file)) ? files : undefined;
}
