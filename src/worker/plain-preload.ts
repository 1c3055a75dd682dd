// Preloaded into each Node process and thread of a plain run, and into the children of a warm worker.
import fs from 'node:fs';
import { getEnvironmentData, isMainThread } from 'node:worker_threads';
import { Databases } from './databases.ts';
import { onEntryPoints, type Address } from './entry-points.ts';
import { refusal } from './file-guard.ts';
import { Guard } from './guard.ts';
import { observePaths } from './inputs/files.ts';
import { reportCoverage } from './plain-coverage.ts';
import { ORDER_VARIABLE, type PlainEvent, type SavedOrder } from './plain-order.ts';
import { serve } from './serve.ts';
import { dieWith } from './watchdog.ts';

const { closeSync, openSync, writeSync } = fs;
const { stringify } = JSON;

function reportPorts(report: (event: PlainEvent) => void): void {
  const reportFixed = (address: Address): boolean =>
    'port' in address && address.port > 0 && (report(['port', address.port]), true);
  onEntryPoints({
    connect: (_socket, address) => reportFixed(address),
    listen(server, address) {
      if (reportFixed(address)) return;
      server.once('listening', () => {
        const own = server.address();
        if (own && typeof own === 'object') report(['free port', own.port]);
      });
    },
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
  const { watched, copies = {} } = order;
  serve(watched, copies, (file) => report(['read', file]));
  if (order.reportsInputs) observePaths((use, file) => use === 'file' && report(['input', file]));
  if (order.coverage) reportCoverage(order.coverage.testFileProbe, report);
  if (order.isRunner) reportPorts(report);
  const guard = new Guard(order.guard, report);
  new Databases(([file]) => {
    if (file && !guard.mayChange(file, 'write')) throw refusal('open', file);
    return false;
  });
  // A mutant may keep this process from ever ending.
  if (isMainThread && (order.isRunner || order.guard.permits)) dieWith(order.owner);
}

const orderFile =
  (getEnvironmentData(ORDER_VARIABLE) as string | undefined) ?? process.env[ORDER_VARIABLE];
if (orderFile && fs.existsSync(orderFile))
  follow(JSON.parse(fs.readFileSync(orderFile, 'utf8')) as SavedOrder);
