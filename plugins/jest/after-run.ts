import { guarded } from '../../src/cli/guarded.ts';
import { findRunnerPackage } from '../../src/config/plugins.ts';
import { findRoot } from '../../src/config/project.ts';
import { runMutation } from '../../src/commands/run.ts';
import { intercept } from '../../src/worker/patch.ts';
import { openJest } from './host.ts';
import { requireJest } from './internals.ts';
import { plugin } from './plugin.ts';
import { nameContexts, testProjectsOf, type JestProject } from './load.ts';

/** Jest calls its summary reporter last, so to print after it flipmut runs from within it. */
export class AfterRun {
  error: Error | undefined;
  readonly #jestFolder = findRunnerPackage(plugin, findRoot(process.cwd())).folder;
  #hasSummary = false;
  #pending: (() => Promise<void>) | undefined;

  constructor() {
    const { prototype } = requireJest('@jest/reporters', this.#jestFolder).SummaryReporter;
    intercept(prototype, 'onRunStart', (start, args) => {
      this.#hasSummary = true;
      return start(...args);
    });
    intercept(prototype, 'onRunComplete', async (summarize, args) => {
      await summarize(...args);
      const pending = this.#pending;
      this.#pending = undefined;
      await pending?.();
    });
  }

  async mutateAfterSummary(ran: Omit<JestProject, 'names'>): Promise<void> {
    const configs = ran.contexts.map(({ config }) => config);
    const kept = testProjectsOf(configs, this.#jestFolder);
    const contexts = ran.contexts.filter(({ config }) => kept.includes(config));
    const project = {
      ...ran,
      contexts,
      names: nameContexts(contexts, configs),
      tests: ran.tests.filter(({ context }) => contexts.includes(context)),
    };
    if (this.#hasSummary) this.#pending = () => this.#mutate(project);
    else await this.#mutate(project);
  }

  async #mutate(project: JestProject): Promise<void> {
    const nodeFlags = process.execArgv.filter((flag) => flag.startsWith('--experimental-'));
    const exitCode = await guarded(async (signal) => {
      const request = {
        cwd: process.cwd(),
        options: {},
        filters: [],
        runnerArgs: process.argv.slice(2),
      };
      return (
        await runMutation(
          { ...request, openRunner: (runner) => openJest({ ...runner, nodeFlags }, project) },
          signal,
        )
      ).exitCode;
    });
    if (exitCode === 0) return;
    this.error = new Error(`flipmut ended with exit code ${exitCode}`);
    // Jest sets its own code in an exit listener, so ours is set after all listeners.
    intercept(process, 'emit', (emit, args) => {
      const hadListeners = emit(...args);
      if (args[0] === 'exit') process.exitCode = exitCode;
      return hadListeners;
    });
  }
}
