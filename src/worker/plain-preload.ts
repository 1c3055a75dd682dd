// Preloaded into an ordinary Node process: whoever reads the edited file gets the edited text,
// while the disk keeps the original.
import fs from 'node:fs';
import Module from 'node:module';
import path from 'node:path';
import { getEnvironmentData, isMainThread } from 'node:worker_threads';
import { pathOf } from './disk.ts';
import { installFileGuard } from './file-guard.ts';
import { intercept } from './patch.ts';
import { ORDER_VARIABLE, type PlainOrder } from './plain-order.ts';
import { dieWith } from './watchdog.ts';
import { WritePolicy } from './write-policy.ts';

const { appendFileSync, readFileSync, realpathSync } = fs;

const SAVES_SNAPSHOT = /\bsave(?:SnapshotFile|InlineSnapshots|SnapshotsForFile)\b/;

type LoadHook = (
  url: string,
  context: unknown,
  next: (url: string, context: unknown) => object,
) => object;

/** Outside CI both runners write the snapshots that they miss. */
function discardSnapshotWrites(): void {
  const unlessSnapshot = (holder: object, name: string, nothing: unknown): void =>
    intercept(holder, name, (write, args) =>
      SAVES_SNAPSHOT.test(new Error().stack ?? '') ? nothing : write(...args),
    );
  for (const name of ['writeFile', 'mkdir']) {
    unlessSnapshot(fs, `${name}Sync`, undefined);
    unlessSnapshot(fs.promises, name, Promise.resolve());
  }
}

function follow(order: PlainOrder): void {
  const watched = new Set(order.watched);
  const watchedNames = new Set(order.watched.map((file) => path.basename(file)));

  const editedTextOf = (file: unknown): string | undefined => {
    const given = pathOf(file);
    if (!given || !watchedNames.has(path.basename(given)) || !fs.existsSync(given))
      return undefined;
    const real = realpathSync.native(given);
    if (watched.has(real)) appendFileSync(order.log, `${JSON.stringify(real)}\n`);
    return real === order.edited?.path ? order.edited.text : order.overlays?.[real];
  };
  const substitute = (file: unknown, content: unknown): unknown => {
    const text = editedTextOf(file);
    if (text === undefined) return content;
    return typeof content === 'string' ? text : Buffer.from(text);
  };

  intercept(fs, 'readFileSync', (read, args) => substitute(args[0], read(...args)));
  intercept(fs.promises, 'readFile', async (read, args) =>
    substitute(args[0], await read(...args)),
  );
  intercept(fs, 'readFile', (read, args) => {
    const done = args.at(-1) as (error: unknown, content?: unknown) => void;
    return read(...args.slice(0, -1), (error: unknown, content: unknown) =>
      error ? done(error) : done(null, substitute(args[0], content)),
    );
  });
  // Node reads a CommonJS entry point through a copy of `readFileSync` that it took at start-up.
  intercept(Module.prototype, '_compile', (compile, [source, file, ...rest]) => {
    const text = editedTextOf(file);
    const isAsOnDisk = text !== undefined && source === readFileSync(file as string, 'utf8');
    return compile(isAsOnDisk ? text : source, file, ...rest);
  });
  // Since Node 22.15 the ES module loader has hooks, and no longer reads through `fs`.
  (Module as { registerHooks?(hooks: { load: LoadHook }): void }).registerHooks?.({
    load(url, context, next) {
      const loaded = next(url, context);
      const source = editedTextOf({ href: url });
      return source === undefined ? loaded : { ...loaded, source };
    },
  });

  const policy = new WritePolicy(order.guard);
  installFileGuard(() => policy);
  if (order.isRunner) discardSnapshotWrites();
  if (isMainThread && order.edited) dieWith(order.owner);
}

const orderFile =
  (getEnvironmentData(ORDER_VARIABLE) as string | undefined) ?? process.env[ORDER_VARIABLE];
if (orderFile && fs.existsSync(orderFile))
  follow(JSON.parse(fs.readFileSync(orderFile, 'utf8')) as PlainOrder);
