import { expect, test } from 'vitest';
import { browserPath } from '../support/browser.js';
import { createProject } from '../support/project.js';
import { toolchains } from '../support/toolchains.js';

test.runIf(browserPath)(
  'a browser project gets reruns in Chromium, beside a warm one',
  async () => {
    const launchOptions = { executablePath: browserPath, args: ['--disable-gpu'] };
    const project = createProject(toolchains.vitest4, {
      'src/age.js': 'export const isAdult = (age) => age >= 18;',
      'src/page.js': `export const area = (box) => box.offsetWidth * box.offsetHeight;
        export const margin = (n) => n - 1;`,
      'src/unused.js': 'export const never = (n) => n + 1;',
      'age.test.js': `import { expect, test } from 'vitest'; import { isAdult } from './src/age.js';
        test('18', () => { expect(isAdult(18)).toBe(true); });`,
      'page.browser.js': `import { expect, test } from 'vitest'; import { area, margin } from './src/page.js';
        test('is laid out', () => {
          document.body.innerHTML = '<p style="width: 6px; height: 3px"></p>';
          margin(1);
          expect(area(document.querySelector('p'))).toBe(18);
        });`,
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
      '--operators=arithmetic-operator,comparison-boundary',
    ]);
    expect(verdicts).toEqual({
      '>= → >': 'Killed',
      '* → /': 'Killed',
      '- → +': 'Survived',
      '+ → -': 'NoCoverage',
    });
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
