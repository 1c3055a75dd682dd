// What kind each project of a Jest config is. This holds for every version of Jest.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { ProjectConfig } from './internals.ts';

const PROBE_LIMIT_MILLISECONDS = 60_000;

/** Up to Jest 26 the default is a bare name. */
export const hasStockRunner = ({ runner }: ProjectConfig): boolean =>
  /(?:^|[\\/])jest-runner(?:$|[\\/]build[\\/])/.test(runner);

export const isStockEnvironment = (nameOrPath: string): boolean =>
  /^(?:jest-environment-)?(?:node|jsdom)$|[\\/]jest-environment-(?:node|jsdom)[\\/]build[\\/]/.test(
    nameOrPath,
  );

export const hasStockEnvironment = ({ testEnvironment }: ProjectConfig): boolean =>
  isStockEnvironment(testEnvironment);

/** Each project needs a name of its own. A lone one needs none. */
export function namesOf(configs: ProjectConfig[]): string[] {
  if (configs.length === 1) return [''];
  const names = configs.map(({ displayName }) => displayName?.name);
  return names.map((name, index) =>
    name && names.indexOf(name) === index ? name : `project ${index + 1}`,
  );
}

/** Leaves out the projects that run no tests, such as a linter's, unless that leaves none. */
export function withTests(
  configs: ProjectConfig[],
  doesRun: (config: ProjectConfig) => boolean,
): ProjectConfig[] {
  if (configs.length === 1) return configs;
  const kept = configs.filter((config) => hasStockRunner(config) || doesRun(config));
  return kept.length > 0 ? kept : configs;
}

/** Gives a project's `runner` a file of flipmut's own, and sees whether it executes that file. */
export function runsTests({ runner, transform, cwd }: ProjectConfig, jestProgram: string): boolean {
  const rootDir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'flipmut-probe-')));
  try {
    const mark = path.join(rootDir, 'executed');
    fs.writeFileSync(path.join(rootDir, 'package.json'), '{}');
    fs.writeFileSync(
      path.join(rootDir, 'probe.test.js'),
      `require('fs').writeFileSync(${JSON.stringify(mark)}, '');\n`,
    );
    const config = {
      rootDir,
      runner,
      // The runner itself may need compiling.
      transform: Object.fromEntries(
        transform.map(([pattern, file, options]) => [pattern, options ? [file, options] : file]),
      ),
      transformIgnorePatterns: ['node_modules', 'probe\\.test\\.js$'],
      testEnvironment: 'node',
      cacheDirectory: path.join(rootDir, 'cache'),
      watchman: false,
    };
    const env = Object.fromEntries(
      Object.entries(process.env).filter(([name]) => !name.startsWith('FLIPMUT')),
    );
    const { error } = spawnSync(
      process.execPath,
      [jestProgram, `--config=${JSON.stringify(config)}`, '--forceExit'],
      { cwd, env, stdio: 'ignore', timeout: PROBE_LIMIT_MILLISECONDS },
    );
    return error !== undefined || fs.existsSync(mark);
  } finally {
    fs.rmSync(rootDir, { recursive: true, force: true });
  }
}
