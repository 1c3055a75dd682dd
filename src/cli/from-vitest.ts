// Installed launchers call this function by this path, so neither may change.
import { loadPlugin } from '../config/load-plugin.ts';
import { exitWith } from './guarded.ts';
import { main } from './main.ts';

export async function runFromVitest(args: string[]): Promise<never> {
  // A Vitest that is already starting would exit on these before the report is written.
  process.removeAllListeners('SIGINT').removeAllListeners('SIGTERM');
  const { translate } = await loadPlugin('vitest');
  return exitWith(await main((await translate?.(args)) ?? args));
}
