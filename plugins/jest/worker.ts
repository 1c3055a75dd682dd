// The entry point of a Jest worker process.
import type { WorkerSetup } from '../../src/model/run.ts';
import { currentRuntime, type Adapter } from '../../src/worker/worker.ts';
import { watchStockEnvironments } from './custom-environment.ts';
import type { WorkerData } from './internals.ts';
import { cacheCompiledModules, type ModuleInputs } from './loading.ts';
import { watchHandles } from './node-realm.ts';
import { selfTest } from './self-test.ts';
import { Session } from './session.ts';
import { compileGivenText, ignoreTypeErrors, skipDeclarations } from './ts-jest.ts';

const worker = currentRuntime();
const UNWATCHED: ModuleInputs = { note() {}, noteModule() {}, beginCompiling: () => () => {} };

async function testSelf(setup: WorkerSetup): Promise<void> {
  const { log: waiting } = worker;
  let session: Session | undefined;
  try {
    await selfTest(setup.runnerData as WorkerData, setup.scratchDirectory, (runnerData) => {
      const own = (session = new Session({ ...setup, runnerData }, UNWATCHED));
      return (log) => own.run((worker.log = log));
    });
  } finally {
    worker.log = waiting;
    await session?.close();
  }
}

function createAdapter(setup: WorkerSetup): Adapter {
  const { hasTeardown, needsSelfTest } = setup.runnerData as WorkerData;
  ignoreTypeErrors();
  skipDeclarations();
  compileGivenText();
  cacheCompiledModules();
  watchStockEnvironments();
  const hasOpenHandles = watchHandles();
  const session = new Session(setup, worker.inputs);
  let tested: Promise<void> | undefined;
  return {
    async run(log) {
      if (needsSelfTest) await (tested ??= testSelf(setup));
      await session.run(log);
    },
    update: (next) => session.update(next),
    isUsedUp: () => session.isUsedUp || hasOpenHandles(),
    close: hasTeardown ? () => session.close() : undefined,
  };
}

const [path = '', project = ''] = process.argv.splice(2);
void worker.serve({ path, project }, createAdapter);
