// Preloaded into the processes of Jest's plain command, whatever Jest's version.
import { intercept } from '../../../src/worker/patch.ts';
import { takeRendezvous } from '../../../src/worker/rerun/driver.ts';
import type { ProjectConfig } from '../internals.ts';
import { adaptPackages, withExports, type Exports } from '../packages.ts';
import { namesOf } from '../projects.ts';
import { rerunConfigs } from '../rerun/driver.ts';
import { ignoreTypeErrors } from '../ts-jest.ts';
import { adjustConfigs, SETTINGS_VARIABLE, type Configs, type PlainSettings } from './configs.ts';
import { markRealm } from './test-file.ts';

const settings = process.env[SETTINGS_VARIABLE];

/** Jest's functions became asynchronous one by one. */
const mapResult = <Value>(
  result: Value | Promise<Value>,
  map: (value: Value) => unknown,
): unknown => (result instanceof Promise ? result.then(map) : map(result));

function adjustingConfigs(original: Exports): object {
  const { readConfigs } = original;
  if (!settings || !readConfigs) return original;
  return withExports(original, {
    readConfigs(...args: unknown[]) {
      // A Jest that a test starts is not the one that was meant, but one that a wrapper starts is.
      delete process.env[SETTINGS_VARIABLE];
      const parsed = JSON.parse(settings) as PlainSettings;
      // Jest has read its arguments. A config or a test that reads them too must not meet flipmut's.
      process.argv.splice(2, Infinity, ...parsed.ownArguments);
      return mapResult<Configs>(readConfigs(...args), (read) => {
        // Jest runs a few files in band, which the whole suite would run in workers with no arguments.
        if (read.globalConfig.maxWorkers > 1) process.argv.splice(2);
        const adjusted = adjustConfigs(read, parsed);
        const rendezvous = takeRendezvous();
        if (!rendezvous) return adjusted;
        const names = namesOf(read.configs);
        const nameOf = (config: ProjectConfig): string => names[read.configs.indexOf(config)] ?? '';
        return rerunConfigs(adjusted, nameOf, rendezvous);
      });
    },
  });
}

/** Jest makes one Runtime for each test file. Up to Jest 26 the class is the whole export. */
function markingRealms(original: Exports): object {
  const Runtime: unknown = original['default'] ?? original;
  if (typeof Runtime !== 'function') return original;
  const marking = new Proxy(Runtime, {
    construct(Class, args, subclass) {
      const testFile = args.find((argument) => typeof argument === 'string');
      const realm = (args[1] as { global?: object } | undefined)?.global;
      if (realm) markRealm(realm, testFile);
      const runtime = Reflect.construct(Class, args, subclass) as Exports;
      if (!runtime['teardown']) return runtime;
      markRealm(globalThis, testFile);
      intercept(runtime, 'teardown', (tearDown) => {
        markRealm(globalThis, undefined);
        return tearDown();
      });
      return runtime;
    },
  });
  return original['default'] ? withExports(original, { default: marking }) : marking;
}

adaptPackages({
  'jest-config': adjustingConfigs,
  'jest-runtime': markingRealms,
});
ignoreTypeErrors();
