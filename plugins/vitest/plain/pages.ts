// Guards what a page in browser mode connects to. The browser does the work, by a Content Security
// Policy: without a mutant it reports each other host, and with one it refuses those not reported.
import type { EventEmitter } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import type { TestProject } from 'vitest/node';
import { CONNECT } from '../../../src/model/guard.ts';
import { addressOf, nameOf, type Address } from '../../../src/worker/entry-points.ts';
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

function addressIn(target: string): Address {
  if (!URL.canParse(target)) return { path: target };
  const { hostname, port, protocol } = new URL(target);
  return addressOf(hostname, port || (protocol.endsWith('s:') ? 443 : 80));
}

async function noteViolation(request: IncomingMessage): Promise<void> {
  const body = (await json(request)) as { 'csp-report': Record<string, string> };
  const { 'blocked-uri': target = '', disposition } = body['csp-report'];
  const address = addressIn(target);
  report(
    disposition === 'report' ? ['took', permitToConnect(address)] : ['blocked', nameOf(address)],
  );
}

interface PageRequest {
  url(): string;
  redirectedFrom(): PageRequest | null;
}

function noteRedirect(request: PageRequest): void {
  const [from, to] = [request.redirectedFrom()?.url(), request.url()];
  if (from && new URL(from).origin !== new URL(to).origin)
    report(['took', permitToConnect(addressIn(to))]);
}

/** A policy's report hides where a redirect leads. Playwright tells, at a cost for each request. */
function watchRedirects(provider: object | undefined, isUnmutated: boolean): void {
  const { contexts } = (provider ?? {}) as { contexts?: Map<string, EventEmitter> };
  for (const context of contexts?.values() ?? []) {
    context.off('request', noteRedirect);
    if (isUnmutated) context.on('request', noteRedirect);
  }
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
    watchRedirects(browser.provider, !permits);
    // Late, since the project's own policy would replace this one.
    intercept(response, 'writeHead', (writeHead, args) => {
      const header = `Content-Security-Policy${permits ? '' : '-Report-Only'}`;
      response.appendHeader(header, policyFor(permits ?? []));
      return writeHead(...args);
    });
  });
}
