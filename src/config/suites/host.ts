// The entry point of a suite's host: a process with the suite's folder, variables and Node flags,
// in which its runner is open.
import { FlipmutError, messageOf } from '../../model/errors.ts';
import type { RunnerName, RunnerRequest } from '../../model/plugin.ts';
import type { Runner, WarmWorkers } from '../../model/runner.ts';
import type { TestFile } from '../../model/test-file.ts';
import { loadPlugin } from '../load-plugin.ts';
import {
  descriptionOf,
  observedOf,
  type HostCall,
  type HostReply,
  type Observed,
  type Text,
} from './host-protocol.ts';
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

const methods = {
  async open(name: RunnerName, request: RunnerRequest) {
    runner = await openOrPlain(await loadPlugin(name), request);
    return descriptionOf(runner);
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
      method === 'prepare' || method === 'failuresOf'
        ? JSON.stringify(observedOf(runner))
        : lastObserved;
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
