import { spawnSync } from 'node:child_process';
import path from 'node:path';
import type { Options } from '../../src/config/options.ts';
import { sortArguments } from '../../src/config/suites/arguments.ts';
import { flags } from './flags.ts';

export type { Options };

const PROGRAM = path.join(import.meta.dirname, '../../src/cli/bin.js');

/** Runs flipmut on the tests that Jest's own arguments select, and returns its exit code. */
function mutate(): number {
  const { config, filters, flags: kept } = sortArguments(process.argv.slice(2), flags);
  const nodeFlags = process.execArgv.filter((flag) => flag.startsWith('--experimental-'));
  const own = ['run', '--runner=jest', '--test-script=none', '--no-watch'];
  if (config) own.push(`--config=${config}`);
  const args = [...nodeFlags, PROGRAM, ...own, ...filters, '--', ...kept.flat()];
  const env = { ...process.env, FLIPMUT: '' };
  return spawnSync(process.execPath, args, { env, stdio: 'inherit' }).status ?? 1;
}

/** Runs mutation testing after `FLIPMUT=1 jest`. Without that variable it does nothing. */
export default class FlipmutReporter {
  readonly #watches: boolean;

  /** The options are read from the config later, like those of every other way in. */
  constructor(globalConfig: { watch?: boolean; watchAll?: boolean }, _options?: Options) {
    this.#watches = Boolean(globalConfig.watch || globalConfig.watchAll);
  }

  onRunComplete(): void {
    if (/^(?:0|false|)$/i.test(process.env['FLIPMUT'] ?? '')) return;
    if (this.#watches) return void mutate();
    // By then Jest has printed its summary and undone its global set-up, which flipmut does anew.
    process.once('exit', () => {
      const exitCode = mutate();
      if (exitCode !== 0) process.exit(exitCode);
    });
  }
}
