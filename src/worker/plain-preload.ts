// Preloaded into each Node process and thread of a plain run or a rerun, and into the children of a
// warm worker.
import { isMainThread } from 'node:worker_threads';
import { Databases } from './databases.ts';
import { onEntryPoints, type Address } from './entry-points.ts';
import { refusal } from './file-guard.ts';
import { Guard } from './guard.ts';
import { observePaths } from './inputs/files.ts';
import { installSwitches } from './plain-coverage.ts';
import { hasOrder, readOrder, report, type PlainEvent, type SavedOrder } from './plain-order.ts';
import { followReruns } from './rerun/process.ts';
import { serve } from './serve.ts';
import { dieWith } from './watchdog.ts';

const { stringify } = JSON;
const reported = new Set<string>();

function reportOnce(event: PlainEvent): void {
  const line = stringify(event);
  if (!reported.has(line)) report(event);
  reported.add(line);
}

function reportPorts(): void {
  const reportFixed = (address: Address): boolean =>
    'port' in address && address.port > 0 && (reportOnce(['port', address.port]), true);
  onEntryPoints({
    connect: (_socket, address) => reportFixed(address),
    listen(server, address) {
      if (reportFixed(address)) return;
      server.once('listening', () => {
        const own = server.address();
        if (own && typeof own === 'object') reportOnce(['free port', own.port]);
      });
    },
  });
}

function follow(order: SavedOrder): void {
  const { watched, copies = {} } = order;
  serve(watched, copies, (file) => reportOnce(['read', file]));
  if (order.reportsInputs)
    observePaths((use, file) => use === 'file' && reportOnce(['input', file]));
  installSwitches(order, reportOnce);
  if (order.isRunner) reportPorts();
  const guard = new Guard(order.guard, order.rerun ? report : reportOnce);
  if (order.rerun) followReruns(guard);
  new Databases(([file]) => {
    if (file && !guard.mayChange(file, 'write')) throw refusal('open', file);
    return false;
  });
  // A mutant may keep this process from ever ending.
  if (isMainThread && (order.isRunner || (order.guard.permits && !order.rerun)))
    dieWith(order.owner);
}

if (hasOrder()) follow(readOrder());
