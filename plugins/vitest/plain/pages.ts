// Guards what a page in browser mode connects to. The browser does the work, by a Content Security
// Policy: without a mutant it reports each other host, and with one it refuses those not reported.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import type { TestProject } from 'vitest/node';
import { CONNECT } from '../../../src/model/guard.ts';
import { nameOf, addressOf } from '../../../src/worker/entry-points.ts';
import { permitToConnect, RANDOM_PORT } from '../../../src/worker/guard.ts';
import { intercept } from '../../../src/worker/patch.ts';
import { readOrder, report } from '../../../src/worker/plain-order.ts';

const REPORTS = '/__flipmut__';
const LOCAL = ["'self'", "'unsafe-inline'", "'unsafe-eval'", 'data:', 'blob:'];
const guarded = new WeakSet<object>();

function policyFor(permits: string[]): string {
  const hosts = permits
    .flatMap((permit) => (permit.startsWith(CONNECT) ? permit.slice(CONNECT.length) : []))
    .map((name) => (name === RANDOM_PORT ? 'localhost:*' : name))
    .flatMap((name) => [name, name.replace('localhost', '127.0.0.1')]);
  const sources = hosts.flatMap((host) => [`http://${host}`, `ws://${host}`]);
  const allowed = [...LOCAL, ...new Set(sources)].join(' ');
  return `default-src ${allowed}; form-action ${allowed}; report-uri ${REPORTS}`;
}

async function noteViolation(request: IncomingMessage): Promise<void> {
  const body = (await json(request)) as { 'csp-report': Record<string, string> };
  const { 'blocked-uri': target = '', disposition } = body['csp-report'];
  const url = URL.canParse(target) ? new URL(target) : undefined;
  const usualPort = url?.protocol.endsWith('s:') ? 443 : 80;
  const address = url ? addressOf(url.hostname, url.port || usualPort) : { path: target };
  report(
    disposition === 'report' ? ['took', permitToConnect(address)] : ['blocked', nameOf(address)],
  );
}

export function guardPages({ browser }: TestProject): void {
  const server = browser?.vite.httpServer;
  if (!server || guarded.has(server)) return;
  guarded.add(server);
  server.prependListener('request', (request: IncomingMessage, response: ServerResponse) => {
    if (request.url === REPORTS) return void noteViolation(request).catch(() => {});
    // Only a document or a worker has a policy.
    if (request.headers['sec-fetch-dest'] === 'script') return;
    const { permits } = readOrder().guard;
    // Late, since the project's own policy would replace this one.
    intercept(response, 'writeHead', (writeHead, args) => {
      const header = `Content-Security-Policy${permits ? '' : '-Report-Only'}`;
      response.appendHeader(header, policyFor(permits ?? []));
      return writeHead(...args);
    });
  });
}
