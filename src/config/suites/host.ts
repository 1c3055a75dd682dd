// The entry point of a suite's host: a process with the suite's folder, variables and Node flags,
// in which its runner is open.
import { globSync } from 'tinyglobby';
import { digestOf } from '../../analysis/digest.ts';
import { FlipmutError, messageOf } from '../../model/errors.ts';
import type { RunnerName, RunnerRequest } from '../../model/plugin.ts';
import type { Runner, WarmWorkers } from '../../model/runner.ts';
import type { TestFile } from '../../model/test-file.ts';
import { loadPlugin } from '../load-plugin.ts';
import type { Description, HostCall, HostReply, Observed, Text } from './host-protocol.ts';
import { openOrPlain } from './plain-runner.ts';

let runner: Runner;
const texts = new Map<string, Text>();
let lastObserved = '';

function warmWorkers(): WarmWorkers {
  if (!runner.warm) throw new FlipmutError(runner.testFiles[0]?.stepDown?.reason ?? 'no workers');
  return runner.warm;
}

/** A runner knows its test files by identity. */
function ownFile({ path, project }: TestFile): TestFile {
  const file = runner.testFiles.find((each) => each.path === path && each.project === project);
  if (!file) throw new FlipmutError(`${runner.plugin.title} no longer finds ${path}.`);
  return file;
}

const observed = (): Observed => ({
  setupFiles: runner.setup.files(),
  inputs: runner.setup.inputs(),
  bypassed: runner.warm?.bypassedSources() ?? [],
});

function coverageOf({ coverage, root }: Runner): Description['coverage'] {
  if (!coverage) return undefined;
  const options = { cwd: root, absolute: true, ignore: ['**/node_modules/**'] };
  const files = globSync('**/*.{js,jsx,ts,tsx,mjs,cjs,mts,cts,vue,svelte}', options);
  const { origin, includes, excludes } = coverage;
  return { origin, included: includes && files.filter(includes), excluded: files.filter(excludes) };
}

const methods = {
  async open(name: RunnerName, request: RunnerRequest): Promise<Description> {
    runner = await openOrPlain(await loadPlugin(name), request);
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
      warm: warm && { ...warm, hasTearDown: warm.tearDown !== undefined },
      observed: observed(),
    };
  },
  importsOf: async (module: string, text: string, file: TestFile, isThorough: boolean) =>
    runner.importsOf?.(module, text, ownFile(file), isThorough),
  /** `news` holds only the texts that differ from those of the last call. */
  prepare(news: [string, Text | null][], changedFiles: string[] | null, concurrency: number) {
    for (const [file, text] of news) {
      if (text) texts.set(file, text);
      else texts.delete(file);
    }
    return warmWorkers().prepare(new Map(texts), changedFiles ?? undefined, concurrency);
  },
  launch: (file: TestFile, preload: string, slot: number) =>
    warmWorkers().launch(ownFile(file), preload, slot),
  failuresOf: (...[file, outcome]: Parameters<WarmWorkers['failuresOf']>) =>
    warmWorkers().failuresOf(ownFile(file), outcome),
  tearDown: async () => runner.warm?.tearDown?.(),
};

export type HostMethods = typeof methods;

async function answer({ id, method, args }: HostCall): Promise<HostReply> {
  try {
    const result = await (methods[method] as (...given: unknown[]) => Promise<unknown>)(...args);
    // Most calls are quick and many, and only these see the runner read or load more.
    const now =
      method === 'prepare' || method === 'failuresOf' ? JSON.stringify(observed()) : lastObserved;
    const hasNews = now !== lastObserved;
    lastObserved = now;
    return { id, result, observed: hasNews ? (JSON.parse(now) as Observed) : undefined };
  } catch (error) {
    return { id, error: messageOf(error) };
  }
}

// The project's code must not take this process for a worker of its own tools.
const send = process.send?.bind(process);
process.send = undefined;
// Ctrl-C reaches the whole process group, and flipmut decides when its hosts end.
process.on('SIGINT', () => {});
process.on('message', async (call: HostCall) =>
  send?.(await answer(call), undefined, {}, () => {}),
);
process.on('disconnect', () => void Promise.resolve(runner?.close()).finally(() => process.exit()));
