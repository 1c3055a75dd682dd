import type { RunnerRequest } from '../../src/model/plugin.ts';

/**
 * Matchers colour their messages where Jest runs in a terminal, and tests assert on those. Jest
 * hands the terminal's support to its own workers with this variable.
 */
export function colourVariables({ runnerArgs }: RunnerRequest): Record<string, string> {
  if ('FORCE_COLOR' in process.env) return {};
  const flag = runnerArgs.findLast((word) => /^--(?:no-)?colors?(?:=|$)/.test(word));
  const hasColours = flag
    ? !/^--no-|=false$/.test(flag)
    : [process.stdout, process.stderr].some((stream) => stream.isTTY && stream.hasColors());
  return hasColours ? { FORCE_COLOR: '1' } : {};
}
