import type { GlobalConfig, WorkerData } from './internals.ts';

/** Whether Jest runs any number of test files in its own process. */
export const isAlwaysInBand = (config: GlobalConfig): boolean =>
  config.runInBand ||
  config.detectOpenHandles ||
  (config.maxWorkers <= 1 && config.workerIdleMemoryLimit === undefined);

/**
 * Jest also runs a few files in band once its cache shows that they are quick. A verdict must not
 * depend on that cache, so this goes by a first run, as in CI.
 */
export function inBandOf(config: GlobalConfig, testFiles: number): WorkerData['inBand'] {
  const isAlone = testFiles === 1 && config.workerIdleMemoryLimit === undefined;
  if (config.forceExit || !(isAlone || isAlwaysInBand(config))) return undefined;
  if (config.silent) return { frozenConsoleMethods: [] };
  // A verbose console writes warnings and errors past the method that Jest freezes.
  const isVerbose = config.verbose ?? testFiles === 1;
  return {
    frozenConsoleMethods: ['log', 'info', 'debug', ...(isVerbose ? [] : ['warn', 'error'])],
  };
}
