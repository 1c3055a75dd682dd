import { spawnSync } from 'node:child_process';
import path from 'node:path';
import type { Options } from '../../src/config/options.ts';
import { sortArguments } from '../../src/config/suites/arguments.ts';
import { flags } from './flags.ts';

export type { Options };

const PROGRAM = path.join(import.meta.dirname, '../../src/cli/bin.js');

interface JestConfig {
  watch?: boolean;
  watchAll?: boolean;
  onlyChanged?: boolean;
}

/** Runs flipmut on these test files, or on those that Jest's arguments select. Returns its exit code. */
function mutate(files: string[] | undefined): number {
  const { config, filters, flags: kept } = sortArguments(process.argv.slice(2), flags);
  const nodeFlags = process.execArgv.filter((flag) => flag.startsWith('--experimental-'));
  const own = ['run', '--runner=jest', '--test-script=none', '--no-watch'];
  if (config) own.push(`--config=${config}`);
  const args = [...nodeFlags, PROGRAM, ...own, ...(files ?? filters), '--', ...kept.flat()];
  if (files) args.push('--runTestsByPath');
  const env = { ...process.env, FLIPMUT: '' };
  return spawnSync(process.execPath, args, { env, stdio: 'inherit' }).status ?? 1;
}

/** Runs mutation testing after `FLIPMUT=1 jest`. Without that variable it does nothing. */
export default class FlipmutReporter {
  readonly #config: JestConfig;
  readonly #files: string[] = [];

  /** The options are read from the config later, like those of every other way in. */
  constructor(config: JestConfig, _options?: Options) {
    this.#config = config;
  }

  onTestFileResult(test: { path: string }): void {
    this.#files.push(test.path);
  }

  onRunComplete(): void {
    if (/^(?:0|false|)$/i.test(process.env['FLIPMUT'] ?? '')) return;
    const { watch, watchAll, onlyChanged } = this.#config;
    // Only Jest knows which files `--onlyChanged` and `--changedSince` have chosen.
    const files = onlyChanged ? this.#files : undefined;
    if (files?.length === 0) return;
    if (watch || watchAll) return void mutate(files);
    // By then Jest has printed its summary and undone its global set-up, which flipmut does anew.
    process.once('exit', () => {
      const exitCode = mutate(files);
      if (exitCode !== 0) process.exit(exitCode);
    });
  }
}
