// Yarn 2 and later never run `node_modules/.bin`, and `pnpm add` writes it anew without running
// `prepare`. Both prefer a script to a program of the same name, so a script can be the launcher.
import path from 'node:path';
import type { ObjectExpression } from '@babel/types';
import { configObjectOf } from '../../../src/commands/init/config-object.ts';
import { propertyOf, withItem, withoutItem } from '../../../src/commands/init/object-edits.ts';
import { readManifest } from '../../../src/config/project.ts';
import type { Step } from '../../../src/model/plugin.ts';

const COMMAND = 'flipmut --as-vitest';

export const hasOwnVitestScript = (root: string): boolean =>
  (readManifest(root).scripts?.['vitest'] ?? COMMAND) !== COMMAND;

/** Unless it is wanted, the step only undoes: the project may have changed its package manager. */
export function vitestScriptStep(root: string, isWanted: boolean): Step {
  const file = path.join(root, 'package.json');
  const locate = (source: string) => {
    const manifest = configObjectOf(file, source).object!;
    const scripts = propertyOf(manifest, 'scripts')?.value as ObjectExpression | undefined;
    return { manifest, scripts, own: scripts && propertyOf(scripts, 'vitest') };
  };
  return {
    file,
    what: 'a "vitest" script that knows --mutate',
    apply(source) {
      if (!isWanted || source === undefined) return source;
      const { manifest, scripts, own } = locate(source);
      const entry = `"vitest": "${COMMAND}"`;
      if (!scripts) return withItem(source, manifest, `"scripts": { ${entry} }`);
      return own ? source : withItem(source, scripts, entry);
    },
    undo(source) {
      if (source === undefined) return source;
      const { manifest, scripts, own } = locate(source);
      if (!scripts || !own || hasOwnVitestScript(root)) return source;
      return scripts.properties.length > 1
        ? withoutItem(source, scripts, own)
        : withoutItem(source, manifest, propertyOf(manifest, 'scripts')!);
    },
  };
}
