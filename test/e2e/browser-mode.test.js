import { once } from 'node:events';
import http from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { browserPath } from '../support/browser.js';
import { createProject } from '../support/project.js';
import { toolchains } from '../support/toolchains.js';

/** Ports below those that the system hands out, since the guard cannot tell those apart. */
async function listenAt(port, requests, location) {
  const server = http.createServer((_request, response) => {
    requests.push(port);
    if (location) response.setHeader('Location', location);
    response.writeHead(location ? 302 : 200, { 'Access-Control-Allow-Origin': '*' }).end();
  });
  onTestFinished(() => server.close());
  await once(server.listen(port, '127.0.0.1'), 'listening');
}

test.runIf(browserPath)(
  'a browser project gets reruns in Chromium, beside a warm one',
  async () => {
    const launchOptions = { executablePath: browserPath, args: ['--disable-gpu'] };
    const [port, requests] = [20_000 + (process.pid % 10_000), []];
    await listenAt(port + 1, requests, `http://127.0.0.1:${port + 2}/`);
    for (const each of [port + 2, port - 1]) await listenAt(each, requests);
    const project = createProject(toolchains.vitest4, {
      'src/age.js': 'export const isAdult = (age) => age >= 18;',
      'src/page.js': `export const area = (box) => box.offsetWidth * box.offsetHeight;
        export const margin = (n) => n - 1;`,
      'src/api.js': `export const ping = (port = ${port} + 1) => fetch('http://127.0.0.1:'.concat(port));`,
      'src/unused.js': 'export const never = (n) => n + 1;',
      'age.test.js': `import { expect, test } from 'vitest'; import { isAdult } from './src/age.js';
        test('18', () => { expect(isAdult(18)).toBe(true); });`,
      'page.browser.js': `import { expect, test } from 'vitest'; import { area, margin } from './src/page.js';
        test('is laid out', () => {
          document.body.innerHTML = '<p style="width: 6px; height: 3px"></p>';
          margin(1);
          expect(area(document.querySelector('p'))).toBe(18);
        });`,
      'api.browser.js': `import { expect, test, vi } from 'vitest'; import { area } from './src/page.js';
        import { ping } from './src/api.js';
        vi.mock('./src/page.js', () => ({ area: () => 'mocked' }));
        test('pings', async () => { await ping(); expect(area()).toBe('mocked'); });`,
      'vitest.config.mjs': `import { playwright } from '@vitest/browser-playwright';
        const provider = playwright({ launchOptions: ${JSON.stringify(launchOptions)} });
        const browser = { enabled: true, headless: true, provider, instances: [{ browser: 'chromium' }] };
        export default { test: { projects: [
          { test: { name: 'unit', include: ['*.test.js'] } },
          { test: { name: 'page', include: ['*.browser.js'], browser } },
        ] } };`,
    });
    const { verdicts, warnings, mutants, tests, profile, files } = await project.mutate([
      '--mutate=src/*.js',
      '--spot-checks=0',
      '--concurrency=1',
      '--operators=arithmetic-operator,comparison-boundary',
    ]);
    expect(verdicts).toEqual({
      '>= → >': 'Killed',
      '* → /': 'Killed',
      '- → +': 'Survived',
      '+ → -': 'Killed',
      '+ → - #2': 'NoCoverage',
    });
    expect(mutants['+ → -'].statusReason).toContain(`refused access to localhost:${port - 1}`);
    expect(new Set(requests)).toEqual(new Set([port + 1, port + 2]));
    expect(warnings).toEqual([expect.stringMatching(/^Reruns for .*in a browser/)]);
    expect(tests[mutants['* → /'].killedBy[0]].name).toContain('is laid out');
    expect(files.find(({ file }) => file === 'src/page.js').coverage.functions).toEqual({
      covered: 2,
      total: 2,
    });
    expect(profile.tiers.plain.count).toBe(0);
  },
  300_000,
);
