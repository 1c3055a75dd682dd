// What a plain run changes in the configs that Jest has read.
import fs from 'node:fs';
import path from 'node:path';
import { digestOf } from '../../../src/analysis/digest.ts';
import { isAlwaysInBand } from '../in-band.ts';
import type { GlobalConfig, ProjectConfig } from '../internals.ts';
import { hasStockEnvironment, namesOf, runsTests, withTests } from '../projects.ts';

export const SETTINGS_VARIABLE = 'FLIPMUT_JEST_PLAIN';

export interface PlainSettings {
  scratchDirectory: string;
  /** The command names the test files. */
  hasFiles: boolean;
  project?: string;
  /** The arguments that the project itself gives to Jest. */
  ownArguments: string[];
}

export interface Configs {
  globalConfig: GlobalConfig;
  configs: ProjectConfig[];
}

export function adjustConfigs(read: Configs, settings: PlainSettings): Configs {
  const names = namesOf(read.configs);
  const named = read.configs.filter((_, index) => names[index] === settings.project);
  const configs = withTests(named.length > 0 ? named : read.configs, (config) => {
    const answer = path.join(settings.scratchDirectory, `runner-${digestOf(config.runner)}`);
    if (fs.existsSync(answer)) return fs.readFileSync(answer, 'utf8') !== 'false';
    const doesRun = runsTests(config, process.argv[1]!);
    fs.writeFileSync(answer, String(doesRun));
    return doesRun;
  });
  // Jest bails by ending the process, with no teardown.
  const mustTearDown =
    read.globalConfig.globalTeardown ||
    configs.some((config) => config.globalTeardown || !hasStockEnvironment(config));
  const globalConfig = {
    ...read.globalConfig,
    // Jest may run a part of the suite in band, where a late log or an open handle would fail it.
    ...(settings.hasFiles && !isAlwaysInBand(read.globalConfig) && { forceExit: true }),
    ...(mustTearDown && { bail: 0 }),
    ...(settings.hasFiles && { shard: undefined, onlyChanged: false, onlyFailures: false }),
  };
  return { ...read, configs, globalConfig: Object.freeze(globalConfig) };
}
