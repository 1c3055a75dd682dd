// The host's end of running programs in workers.
import type { Pool } from '../../../execute/pool.ts';
import { SWITCH } from '../../../model/switch-name.ts';
import type { Program } from '../inputs/program.ts';
import type { TestGroup } from '../test-group.ts';
import type { EvaluationRequest, Reply, Runnable } from '../worker/protocol.ts';

const TASK = new URL('../worker/evaluate.js', import.meta.url).href;
/** Only what fuel cannot stop, such as a runaway regular expression, takes this long. */
const LIMIT_MILLISECONDS = { flip: 20_000, reload: 120_000 };
const NO_TIMEOUT = 2 ** 31 - 1;

/** The test file through which a worker loads modules as the group's own tests would. */
export function harnessOf({ style: { dialect, by } }: TestGroup): string {
  return `${dialect.harness(by)}
    const harness = { realm: globalThis, resetModules() { api.resetModules(); }, load };
    define('search', () => ${SWITCH}.task(harness), ${NO_TIMEOUT});`;
}

export type Order = Omit<EvaluationRequest, 'programs' | 'hidden'>;

export class Laboratory {
  /** Why a group's harness did not run, if it did not. */
  readonly breakdowns = new Map<TestGroup, string>();
  readonly #pool: Pool;
  readonly #hidden: string[];
  readonly #untested: ReadonlySet<string>;

  /** `untested` has the absolute paths of the sources that no test loads. */
  constructor(pool: Pool, hidden: string[], untested: ReadonlySet<string>) {
    this.#pool = pool;
    this.#hidden = hidden;
    this.#untested = untested;
  }

  /** A batch that ends its worker is lost, and reports nothing. */
  async run(group: TestGroup, programs: Program[], order: Order): Promise<Reply> {
    const input: EvaluationRequest = {
      ...order,
      programs: programs.map((program) => this.#runnableOf(group, program)),
      hidden: this.#hidden,
    };
    const outcome = await this.#pool.use([group.files[0]!], (slot, file) => {
      const tier = slot.loaded === file ? 'flip' : 'reload';
      const task = { url: TASK, input };
      return slot.run({ file, tier, task, skipWaits: true }, LIMIT_MILLISECONDS[tier]);
    });
    if (outcome.kind === 'finished' && outcome.reply) return outcome.reply as Reply;
    if (outcome.kind === 'finished')
      this.breakdowns.set(group, outcome.failures[0]?.error.message ?? 'No test ran');
    return { evaluations: [], compared: {}, obstacles: {} };
  }

  /** A source that the tests load, but only through other modules. */
  isInternal(group: TestGroup, { imports }: Program): boolean {
    return imports.some(
      ({ specifier }) => !group.isImportedByTests(specifier) && !this.#isUntested(group, specifier),
    );
  }

  #isUntested(group: TestGroup, specifier: string): boolean {
    return this.#untested.has(group.fileOf(specifier) ?? '');
  }

  #runnableOf(group: TestGroup, program: Program): Runnable {
    // A name that only types use may come from a module that has no code.
    const imports = program.imports.filter(({ local }) =>
      program.paths.some(({ node }) => node.type === 'Identifier' && node.name === local),
    );
    const specifiers = [...new Set(imports.map(({ specifier }) => specifier))].toSorted();
    const bindings = imports.map(({ local, imported, specifier }) => {
      const member = imported === '*' ? '' : `[${JSON.stringify(imported)}]`;
      return `const ${local} = $modules[${specifiers.indexOf(specifier)}]${member};`;
    });
    return {
      code: `const ${group.style.dialect.mockApi} = $mock; ${bindings.join('')}\n${program.instrumented()}`,
      modules: specifiers.map((specifier) => ({
        specifier,
        by: imports.find((item) => item.specifier === specifier)!.by,
        isUntested: this.#isUntested(group, specifier),
      })),
    };
  }
}
