import type { Options } from '../../src/config/options.ts';
import type { GlobalConfig, TestContext } from './internals.ts';

export type { Options };

interface JestTest {
  path: string;
  context: TestContext;
}

/** Runs mutation testing after `FLIPMUT=1 jest`. Without that variable it does nothing. */
export default class FlipmutReporter {
  readonly #globalConfig: GlobalConfig;
  readonly #isOn = !/^(?:0|false|)$/i.test(process.env['FLIPMUT'] ?? '');
  readonly #tests: JestTest[] = [];
  #session: import('./after-run.ts').AfterRun | undefined;

  /** The options are read from the config later, like those of every other way in. */
  constructor(globalConfig: unknown, _options?: Options) {
    this.#globalConfig = globalConfig as GlobalConfig;
  }

  async onRunStart(): Promise<void> {
    if (!this.#isOn) return;
    const { AfterRun } = await import('./after-run.ts');
    this.#session = new AfterRun();
  }

  onTestFileResult(test: unknown, result: { skipped?: boolean }): void {
    if (this.#isOn && !result.skipped) this.#tests.push(test as JestTest);
  }

  async onRunComplete(contexts: Iterable<unknown>): Promise<void> {
    const project = {
      globalConfig: this.#globalConfig,
      contexts: [...contexts] as TestContext[],
      tests: this.#tests,
      isSetUp: true,
    };
    await this.#session?.mutateAfterSummary(project);
  }

  getLastError(): Error | undefined {
    return this.#session?.error;
  }
}
