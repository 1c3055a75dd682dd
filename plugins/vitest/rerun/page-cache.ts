// A page asks Vite again for each of its modules, in each run. No module changes while the runner
// is up, so the browser may keep them, which spares it nearly half of a run's work.
import fs from 'node:fs';
import { ServerResponse, type IncomingMessage } from 'node:http';
import path from 'node:path';
import type { TestProject } from 'vitest/node';
import { intercept } from '../../../src/worker/patch.ts';
import { readOrder } from '../../../src/worker/plain-order.ts';

/** By Vite's server, the hash of its bundled dependencies when the browser began to keep modules. */
const hashes = new WeakMap<object, string>();

/** To be called after each run. Returns false if that run may have mixed old modules with new ones. */
export function keepModules({ browser }: TestProject): boolean {
  const hash = browser?.vite.environments?.client.depsOptimizer?.metadata.browserHash;
  const server = browser?.vite.httpServer;
  const refusal = path.join(readOrder().guard.scratch, 'modules-change');
  // Other providers serve a mock under the real module's address.
  if (!hash || !server || browser.provider.name !== 'playwright') return true;
  if (hashes.has(server)) {
    // Vite has found another dependency and rewritten imports, as it would in the next runner.
    if (hashes.get(server) !== hash) fs.writeFileSync(refusal, '');
    return hashes.get(server) === hash;
  }
  if (fs.existsSync(refusal)) return true;
  hashes.set(server, hash);
  server.prependListener('request', (request: IncomingMessage, response: unknown) => {
    const isModule = request.headers['sec-fetch-dest'] === 'script';
    if (!isModule || !(response instanceof ServerResponse)) return;
    // Vitest replaces a response's own `setHeader` to hold this header down.
    const setHeader = response.setHeader.bind(response);
    intercept(response, 'writeHead', (writeHead, args) => {
      if (response.statusCode < 400) setHeader('Cache-Control', 'max-age=86400');
      return writeHead(...args);
    });
  });
  return true;
}
