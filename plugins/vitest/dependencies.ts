import { isBuiltin } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { intercept } from '../../src/worker/patch.ts';
import type { Sandbox } from '../../src/worker/sandbox.ts';
import type { Internals, ModuleSystem } from './internals.ts';

/**
 * Node evaluates a dependency once per process, however often the test file is reloaded. So what
 * it does to globals is kept, and the hooks that it registers, such as Testing Library's cleanup,
 * are registered again each time it is imported. Returns a function to call before each reload.
 */
export function watchDependencies(
  modules: ModuleSystem,
  internals: Internals,
  sandbox: Sandbox,
  onImport: (file: string) => void,
): () => void {
  const hooksById = new Map<string, unknown[][]>();
  const registered = new Set<string>();

  intercept(...modules.externalImport, async (load, args) => {
    const id = String(args[0]);
    if (isBuiltin(id)) return load(...args);
    onImport(id.startsWith('file:') ? fileURLToPath(id) : path.normalize(id));
    const isFirstInFile = !registered.has(id);
    registered.add(id);
    const known = hooksById.get(id);
    if (known) {
      if (isFirstInFile) for (const hook of known) internals.getCurrentSuite().on(...hook);
      return load(...args);
    }

    const hooks: unknown[][] = [];
    hooksById.set(id, hooks);
    const suite = internals.getCurrentSuite();
    const { on } = suite;
    suite.on = (...hook) => {
      hooks.push(hook);
      return on(...hook);
    };
    const endDependency = sandbox.beginDependency();
    try {
      return await load(...args);
    } finally {
      endDependency();
      suite.on = on;
    }
  });
  return () => registered.clear();
}
