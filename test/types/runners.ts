// The plugins are compiled against Vitest 4 and Jest 30. This holds what they use, and what they
// describe by hand, against the oldest and newest runners. It is type-checked, never run.
import type * as Vitest3 from '../toolchains/oldest/node_modules/vitest/dist/node.js';
import type * as Vitest5 from '../toolchains/newest/node_modules/vitest/dist/node.js';
import type * as Tasks3 from '../toolchains/oldest/node_modules/@vitest/runner/dist/index.js';
import type * as Worker5 from '../toolchains/newest/node_modules/vitest/dist/index.js';
import type { Circus, Config } from '../toolchains/oldest/node_modules/@jest/types/build/index.js';
import type { Packages, Runtime, RuntimeArguments } from '../../plugins/jest/internals.ts';
import type * as Host from '../../plugins/vitest/host-types.ts';
import type { Hooks } from '../../plugins/vitest/internals.ts';

/** Compiles only if `Real` has all these members. */
type Has<Real, Names extends keyof Real> = Pick<Real, Names>;
/** Compiles only if `Real` has each member of `Copy`, with a type that fits. */
type Describes<Copy, Real extends Copy & Record<Exclude<keyof Copy, keyof Real>, 'missing'>> = Real;

type ProjectMembers = Exclude<keyof Host.Project, 'vitenode'>;

export type OnVitest3 = [
  Has<Vitest3.Vitest, keyof Host.PublicVitest>,
  Has<Vitest3.TestProject, ProjectMembers>,
  Has<typeof Vitest3, keyof Host.VitestNode>,
  Has<Tasks3.VitestRunner, keyof Hooks>,
  Describes<Host.Vitest3Config, Vitest3.ResolvedConfig>,
];

export type OnVitest5 = [
  Has<Vitest5.Vitest, keyof Host.PublicVitest>,
  Has<Vitest5.TestProject, ProjectMembers>,
  Has<typeof Vitest5, keyof Host.VitestNode>,
  Has<Worker5.VitestTestRunner, keyof Hooks>,
  Has<Vitest5.ResolvedConfig, 'runner' | 'execArgv' | 'maxWorkers' | 'onUnhandledError'>,
];

type RuntimeClass29 = (typeof import(
  '../toolchains/oldest/node_modules/jest-runtime/build/index.js',
  {
    with: { 'resolution-mode': 'require' },
  }
))['default'];

export type OnJest29 = [
  Has<RuntimeClass29, keyof Packages['jest-runtime']['default']>,
  Has<InstanceType<RuntimeClass29>, Exclude<keyof Runtime, 'enterTestCode'>>,
  Describes<Pick<RuntimeArguments, '4' | '6'>, ConstructorParameters<RuntimeClass29>>,
  Has<Circus.TestEntry, 'errors' | 'invocations' | 'mode' | 'concurrent' | 'numPassingAsserts'>,
  Has<Circus.State, 'rootDescribeBlock' | 'unhandledErrors'>,
  Has<Config.ProjectConfig, 'runner' | 'runtime' | 'testRunner' | 'transform' | 'cacheDirectory'>,
];
