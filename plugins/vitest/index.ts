import type { Options } from '../../src/config/options.ts';
import { ACTIVE, PLUGIN_NAME } from './constants.ts';

export interface FlipmutPlugin {
  name: string;
  api: { options: Options };
  config(): Promise<void>;
}

/**
 * Holds flipmut's options in a Vitest config, and makes `vitest run -- --mutate` work. In any other
 * run it does nothing.
 */
export function flipmut(options: Options = {}): FlipmutPlugin {
  return {
    name: PLUGIN_NAME,
    api: { options },
    async config() {
      const args = process.argv.slice(2);
      const isAskedFor = args.some((argument) => /^--mutate(?:$|[=.])/.test(argument));
      if (!isAskedFor || !process.env['VITEST'] || ACTIVE in globalThis) return;
      const { runFromVitest } = await import('../../src/cli/from-vitest.ts');
      await runFromVitest(args);
    },
  };
}

export default flipmut;
