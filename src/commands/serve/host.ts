// The process that loads the project's config and runs its tests for a server. Apart from the
// server, they can neither print into the client's stream, nor read it, nor end it by crashing.
import { on } from 'node:events';
import type { CheckedOptions } from '../../config/options.ts';
import type { SessionRequest } from '../../config/session.ts';
import { FlipmutError, messageOf } from '../../model/errors.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { withConfigFile } from './config-file.ts';
import { ServedProject } from './project.ts';
import type { MutantsByFile, Method, Params } from './protocol.ts';

export interface HostOrder {
  request: SessionRequest;
  configFile: string | undefined;
  method: Method;
  params: Params;
  /** How many hosts have found themselves stale for this request. */
  restarts: number;
}

export type HostMessage =
  | { flipmut: 'progress'; part: MutantsByFile }
  | { flipmut: 'result'; result?: MutantsByFile }
  /** `isLast` if the host ends, since what it has loaded cannot be trusted. */
  | { flipmut: 'error'; message: string; isLast: boolean }
  /** The config or the list of files has changed, so the host ends and a new one must answer. */
  | { flipmut: 'stale' };

/** How long the project's own teardown may take once the server has let go. */
const TEARDOWN_MILLISECONDS = 10_000;

/** A request names its own mutants, whatever part of them a config file chooses for a run. */
const WHOLE: CheckedOptions = {
  since: undefined,
  changedLines: false,
  maxPerFunction: undefined,
  sample: undefined,
  extreme: false,
  budget: undefined,
  shard: undefined,
};

// Taken before the project's code is loaded, which may replace it.
const sendToServer = process.send?.bind(process);
const send = (reply: HostMessage): Promise<unknown> =>
  new Promise((resolve) => sendToServer?.(reply, undefined, {}, resolve));

function errorReply(error: unknown, isLast: boolean): HostMessage {
  const message =
    error instanceof FlipmutError
      ? error.message
      : `Internal error. Please report it with this output.\n${(error as Error)?.stack ?? messageOf(error)}`;
  return { flipmut: 'error', message, isLast };
}

async function answer(
  project: ServedProject,
  { method, params, restarts }: HostOrder,
): Promise<HostMessage> {
  if (method === 'configure') return { flipmut: 'result' };
  if (!(await project.catchUp())) return { flipmut: 'stale' };
  try {
    const result = await (method === 'discover'
      ? project.discover(params)
      : project.test(params, (part) => void send({ flipmut: 'progress', part }), restarts));
    return result ? { flipmut: 'result', result } : { flipmut: 'stale' };
  } catch (error) {
    // A failing suite leaves the workers as good as they were.
    if (error instanceof FlipmutError) return errorReply(error, false);
    throw error;
  }
}

/** Answers orders until the server lets go or a new host is needed. `interrupt` brings the signal. */
export async function host(signal: AbortSignal, interrupt: () => void): Promise<void> {
  let isBusy = false;
  process.on('disconnect', () => setTimeout(interrupt, isBusy ? 0 : TEARDOWN_MILLISECONDS));
  const orders = on(process, 'message', { signal, close: ['disconnect'] });
  const next = async (): Promise<HostOrder | undefined> => {
    isBusy = false;
    const { value } = process.connected ? await orders.next() : {};
    isBusy = value !== undefined;
    return (value as [HostOrder] | undefined)?.[0];
  };
  try {
    const first = await next();
    if (!first) return;
    const request = await withConfigFile(first.request, first.configFile);
    await Workspace.use(
      { ...request, options: { ...request.options, ...WHOLE } },
      signal,
      async (workspace) => {
        const project = new ServedProject(workspace, first.configFile);
        for (let order: HostOrder | undefined = first; order; order = await next()) {
          const reply = await answer(project, order);
          signal.throwIfAborted();
          await send(reply);
          if (reply.flipmut === 'stale') return;
        }
      },
    );
  } catch (error) {
    if (!signal.aborted) await send(errorReply(error, true));
  }
}
