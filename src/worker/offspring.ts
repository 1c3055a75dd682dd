import childProcess from 'node:child_process';
import { syncBuiltinESMExports } from 'node:module';
import path from 'node:path';
import threads from 'node:worker_threads';
import { intercept } from './patch.ts';
import {
  ORDER_VARIABLE,
  filesIn,
  readEvents,
  writeOrder,
  withOrder,
  type PlainOrder,
} from './plain-order.ts';

const realProcess = process;

/**
 * Child processes and worker threads load sources past the instrumenter. So they are given the
 * active mutant as a plain edit, and report which sources they read.
 */
export class Offspring {
  #describe: (() => PlainOrder) | undefined;
  #directory = '';
  #orderFile: string | undefined;
  #orders = 0;

  constructor() {
    intercept(childProcess.ChildProcess.prototype, 'spawn', (spawn, args) => {
      const options = args[0] as { envPairs: string[] };
      const pairs = options.envPairs.map((pair) => pair.split(/(?<=^.[^=]*)=/s, 2));
      const env = this.#environmentFor(Object.fromEntries(pairs) as NodeJS.ProcessEnv);
      options.envPairs = Object.entries(env).map(([name, value]) => `${name}=${value}`);
      return spawn(...args);
    });
    for (const name of ['spawnSync', 'execSync', 'execFileSync']) {
      intercept(childProcess, name, (run, [command, ...rest]) => {
        const list = rest.find(Array.isArray) as string[] | undefined;
        const options = rest.find((it) => it && !Array.isArray(it)) as
          { env?: NodeJS.ProcessEnv } | undefined;
        const env = this.#environmentFor(options?.env ?? realProcess.env);
        return run(command, ...(list ? [list] : []), { ...options, env });
      });
    }
    threads.Worker = new Proxy(threads.Worker, {
      construct: (target, args, subclass) => {
        threads.setEnvironmentData(ORDER_VARIABLE, this.#order() ?? '');
        return Reflect.construct(target, args, subclass);
      },
    });
    syncBuiltinESMExports();
  }

  begin(directory: string, describe: () => PlainOrder): void {
    this.#directory = directory;
    this.#describe = describe;
    this.#orderFile = undefined;
  }

  /** The watched files that the run's children read, or undefined if it had none. */
  end(): string[] | undefined {
    this.#describe = undefined;
    return this.#orderFile ? filesIn(readEvents(this.#orderFile), 'read') : undefined;
  }

  #environmentFor(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
    const orderFile = this.#order();
    return orderFile ? withOrder(env, orderFile) : env;
  }

  #order(): string | undefined {
    if (!this.#describe) return undefined;
    if (!this.#orderFile) {
      this.#orderFile = path.join(this.#directory, `order-${realProcess.pid}-${this.#orders++}`);
      writeOrder(this.#orderFile, this.#describe());
    }
    return this.#orderFile;
  }
}
