// The process in which Jest's global set-up and teardown run.
import { messageOf } from '../../src/model/errors.ts';
import {
  guardSetup,
  observeSetup,
  onSetupInput,
  setupInputs,
} from '../../src/store/setup-inputs.ts';
import type { AnyFunction } from '../../src/worker/patch.ts';
import type { HookNews, HookOrder } from './global-hooks.ts';
import { requireJest } from './internals.ts';

const tell = (news: Partial<HookNews> = {}): unknown =>
  process.send?.({ inputs: setupInputs(), ...news }, () => {});

async function run({ hook, root, globalConfig, configs, jestFolder }: HookOrder): Promise<void> {
  guardSetup(root);
  for (const file of new Set([...configs, globalConfig].flatMap((config) => config[hook] ?? []))) {
    const config = configs.find((candidate) => candidate[hook] === file) ?? configs[0]!;
    const { createScriptTransformer } = requireJest('@jest/transform', jestFolder);
    try {
      await observeSetup('compiling', async () => {
        const transformer = await createScriptTransformer(config);
        await transformer.requireAndTranspileModule(file, (own: AnyFunction) =>
          observeSetup('running', () => own(globalConfig, config)),
        );
      });
    } catch (error) {
      return void tell({ error: `Jest's ${hook} in ${file} failed: ${messageOf(error)}` });
    }
  }
  tell({ variables: process.env });
}

// A server that the set-up has started goes on reading while the tests run.
let report: NodeJS.Immediate | undefined;
onSetupInput(() => (report ??= setImmediate(() => ((report = undefined), tell()))));
process.on('message', (order: HookOrder) => void run(order));
process.on('disconnect', () => process.exit());
// Ctrl-C reaches this process too, and flipmut then asks for the teardown.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});
