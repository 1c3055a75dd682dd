// What passes between flipmut and the host of a suite. All of it is JSON.
import { globSync } from 'tinyglobby';
import { digestOf } from '../../analysis/digest.ts';
import type { Runner, WarmWorkers } from '../../model/runner.ts';

type WarmFacts = Pick<WarmWorkers, 'tiers' | 'startsSlowly' | 'inlinesEnums' | 'cacheDirectories'>;

export interface Text {
  source: string;
  code: string;
}

/** The parts of a runner that grow as it works. */
export const observedOf = ({ setup, warm }: Runner) => ({
  setupFiles: setup.files(),
  inputs: setup.inputs(),
  bypassed: warm?.bypassedSources() ?? [],
});
export type Observed = ReturnType<typeof observedOf>;

function coverageOf({ coverage, root }: Runner) {
  if (!coverage) return undefined;
  const options = { cwd: root, absolute: true, ignore: ['**/node_modules/**'] };
  const files = globSync('**/*.{js,jsx,ts,tsx,mjs,cjs,mts,cts,vue,svelte}', options);
  const { origin, includes, excludes } = coverage;
  return { origin, included: includes && files.filter(includes), excluded: files.filter(excludes) };
}

/** An open runner as data. */
export function descriptionOf(runner: Runner) {
  const { testFiles, warm } = runner;
  return {
    testFiles,
    openError: testFiles[0]?.openError?.message,
    supportFiles: [...runner.supportFiles],
    embeddedOptions: runner.embeddedOptions,
    maxWorkers: runner.maxWorkers,
    // The facts may hold the values of variables.
    facts: digestOf(JSON.stringify(runner.setup.facts)),
    coverage: coverageOf(runner),
    warm: warm && { ...(warm as WarmFacts), hasTearDown: warm.tearDown !== undefined },
    observed: observedOf(runner),
  };
}
export type Description = ReturnType<typeof descriptionOf>;

export interface HostCall {
  id: number;
  method: 'open' | 'importsOf' | 'prepare' | 'launch' | 'failuresOf' | 'tearDown';
  args: unknown[];
}

export interface HostReply {
  id: number;
  result?: unknown;
  error?: string;
  observed?: Observed;
}
