// Preloaded into each Node process and thread of a plain run, and into the children of a warm worker.
import fs from 'node:fs';
import net from 'node:net';
import { getEnvironmentData, isMainThread } from 'node:worker_threads';
import { Databases } from './databases.ts';
import { installFileGuard } from './file-guard.ts';
import { observePaths } from './inputs/files.ts';
import { intercept } from './patch.ts';
import { reportCoverage } from './plain-coverage.ts';
import { ORDER_VARIABLE, type PlainEvent, type SavedOrder } from './plain-order.ts';
import { serve } from './serve.ts';
import { dieWith } from './watchdog.ts';
import { WritePolicy } from './write-policy.ts';

const { closeSync, openSync, writeSync } = fs;
const { stringify } = JSON;

const SAVES_SNAPSHOT = /\bsave(?:SnapshotFile|InlineSnapshots|SnapshotsForFile)\b/;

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

function reportInputs(report: (event: PlainEvent) => void): void {
  observePaths((use, file) => use === 'file' && report(['input', file]));
  const portIn = (args: unknown[]): number => {
    const [first] = args.flat();
    return Number((first as { port?: unknown } | undefined)?.port ?? first) || 0;
  };
  intercept(net.Socket.prototype, 'connect', (connect, args) => {
    if (portIn(args)) report(['port', portIn(args)]);
    return connect(...args);
  });
  intercept<net.Server>(net.Server.prototype, 'listen', function (listen, args) {
    if (portIn(args)) report(['port', portIn(args)]);
    else this.once('listening', () => report(['free port', portIn([this.address()])]));
    return listen(...args);
  });
}

function follow(order: SavedOrder): void {
  const reported = new Set<string>();
  const report = (event: PlainEvent): void => {
    const line = `${stringify(event)}\n`;
    if (reported.has(line)) return;
    reported.add(line);
    try {
      const log = openSync(order.log, 'a');
      writeSync(log, line);
      closeSync(log);
    } catch {
      // This process has outlived flipmut.
    }
  };
  const policy = new WritePolicy(order.guard);
  serve(order.watched, order.copies, (file) => report(['read', file]));
  if (order.reportsInputs) reportInputs(report);
  if (order.coverage) reportCoverage(order.coverage.testFileProbe, report);
  if (order.isRunner) discardSnapshotWrites();
  installFileGuard(() => policy);
  new Databases((files) => {
    if (files.length > 0 && !policy.isPrivate(files[0]!)) policy.admitNative(files);
    return false;
  });
  if (isMainThread && (order.isRunner || Object.keys(order.copies).length > 0))
    dieWith(order.owner);
}

const orderFile =
  (getEnvironmentData(ORDER_VARIABLE) as string | undefined) ?? process.env[ORDER_VARIABLE];
if (orderFile && fs.existsSync(orderFile))
  follow(JSON.parse(fs.readFileSync(orderFile, 'utf8')) as SavedOrder);
