// Tearing down a custom environment, which Vitest does only when a worker is done with its file.
import { intercept } from '../../src/worker/patch.ts';
import { workerState } from './internals.ts';

/** Vitest's own environments leave nothing behind outside the process. */
const BUILT_IN = new Set(['node', 'jsdom', 'happy-dom', 'edge-runtime']);
const ON_REPLY = Symbol.for('flipmut.onPoolReply');

interface Reply {
  __vitest_worker_response__?: boolean;
  type?: string;
}

/** On `process`, since `require` may make a second copy of this module. */
const holder = process as { [ON_REPLY]?: (reply: Reply) => void };

/** Must be called before Vitest takes its own reference to `process.send`. */
export function watchPoolReplies(): void {
  intercept(process, 'send', (send, args) => {
    const reply = args[0] as Reply | undefined;
    const onReply = reply?.__vitest_worker_response__ && holder[ON_REPLY];
    return onReply ? (onReply(reply), true) : send(...args);
  });
}

/** `leaveFile` makes Vitest give up the file that it thinks the worker is still collecting. */
export function environmentTeardown(
  isSetUp: boolean,
  leaveFile: () => void,
): (() => Promise<void>) | undefined {
  const { ctx, environment } = workerState();
  if (BUILT_IN.has(ctx.environment.name)) return undefined;
  if (isSetUp) {
    // Since Vitest 4 only the pool's request reaches the teardown. The pool must not hear the replies.
    return () =>
      new Promise((resolve) => {
        holder[ON_REPLY] = ({ type }) => type === 'stopped' && resolve();
        leaveFile();
        process.emit('message', { __vitest_worker_request__: true, type: 'stop' }, undefined);
      });
  }
  let made: { teardown(realm: object): unknown } | undefined;
  intercept(environment, 'setup', async (setUp, args) => (made = (await setUp(...args)) as never));
  return async () => void (await made?.teardown(globalThis));
}
