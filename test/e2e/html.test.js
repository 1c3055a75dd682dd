import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { toHtml } from '../../dist/src/report/html/page.js';
import { browserPath, launchBrowser } from '../support/browser.js';
import { createFolder } from '../support/project.js';
import { hostileResult, manyFunctions, resultOf } from '../support/results.js';

if (!browserPath) {
  process.stderr.write(
    "Skipping the HTML report's browser tests: put chromium on PATH or set CHROME_PATH.\n",
  );
}

describe.runIf(browserPath)('the HTML report in Chromium', () => {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  }, 120_000);
  afterAll(() => browser?.close(), 120_000);

  /** Opens the report from disk. Any error in the page, or any request, fails the test. */
  async function open(result, options) {
    const file = path.join(createFolder(), 'index.html');
    fs.writeFileSync(file, toHtml(result));
    const page = await browser.newPage({ offline: true, ...options });
    const problems = [];
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
    page.on('request', (request) => request.isNavigationRequest() || problems.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(problems).toEqual([]);
    });
    await page.goto(pathToFileURL(file).href);
    return page;
  }

  const sources = {
    'src/shop/sizes.js': manyFunctions(60),
    'src/login page.js':
      'export const login = (tries) => tries > 3;\nexport const area = (a) => { x = a * a; };',
  };
  const shop = () =>
    resultOf(sources, ({ label }) => ['> → >=', '* → /'].includes(label) && 'Survived');
  const visible = (page) => page.locator('.finding:visible');

  test('ranks, pages and filters the findings', async () => {
    const page = await open(shop());
    expect(await visible(page).count()).toBe(50);
    expect(await visible(page).first().innerText()).toMatch(
      /P0[^]*`?tries`? equals[^]*Security code \(authentication\)/,
    );
    expect(await visible(page).first().locator('mark').allInnerTexts()).toEqual(['>', '>=']);
    await page.getByRole('button', { name: 'Show more' }).click();
    expect(await visible(page).count()).toBe(62);
    await page.getByLabel('P1').uncheck();
    expect(await visible(page).locator('.badge').allInnerTexts()).toEqual(['P0', 'P2']);
    await page.getByRole('searchbox').fill('AREA');
    expect(await visible(page).locator('.badge').allInnerTexts()).toEqual(['P2']);
  });

  test('filters for new findings, and links each to the chosen editor', async () => {
    const old = shop();
    const findings = old.findings.map((each) => ({ ...each, new: each.severity === 'P2' }));
    const page = await open({ ...old, findings, novelty: { by: 'known' } });
    const link = () => visible(page).first().getByText('Edit').getAttribute('href');
    expect(await link()).toBe('vscode://file/project/src/login%20page.js:2:36');
    await page.getByLabel('Only new').check();
    expect(await visible(page).locator('.badge').allInnerTexts()).toEqual(['P2', 'new']);
    await page.getByLabel('Editor', { exact: true }).selectOption('zed');
    await page.getByLabel("The project's folder").fill('C:\\my work\\');
    await page.reload();
    expect(await link()).toBe('zed://file/C:/my%20work/src/login%20page.js:2:36');
  });

  test('shows the modules and the trend, in light and dark', async () => {
    const trend = [40, 60, 50].map((score, day) => ({
      at: `2026-01-0${day + 1}T10:00:00.000Z`,
      score,
    }));
    const result = shop();
    const page = await open({
      ...result,
      history: { ...result.history, trend, previousScore: result.score - 1 },
    });
    expect(await page.locator('#totals').innerText()).toContain('+1.0 points');
    expect(await page.locator('#modules tbody tr').first().innerText()).toMatch(
      /^src\/login page\.js\s+[\d.]+%\s+75\.0%\s+2$/,
    );
    const heights = await page
      .locator('#trend circle')
      .evaluateAll((dots) => dots.map((dot) => dot.getBoundingClientRect().y));
    expect(heights[1] < heights[2] && heights[2] < heights[0]).toBe(true);
    const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
    expect(await background()).toBe('rgb(246, 247, 249)');
    await page.emulateMedia({ colorScheme: 'dark' });
    expect(await background()).toBe('rgb(24, 24, 27)');
  });

  test('a finding leads to its mutant in the annotated source, and back', async () => {
    const page = await open(shop());
    await page.getByRole('link', { name: 'src/login page.js:1' }).click();
    await page.locator('mte-drawer').getByText('P0: No test checks the case').waitFor();
    expect(await page.locator('#source').getByText('Covered by 1 test').count()).toBeGreaterThan(0);
    await page.goBack();
    await visible(page).first().waitFor();
  });

  test('lists every finding without scripts', async () => {
    expect(await visible(await open(shop(), { javaScriptEnabled: false })).count()).toBe(62);
  });

  test('text stays text, even without the content security policy', async () => {
    const result = hostileResult();
    const page = await open(result, { bypassCSP: true });
    expect(await page.locator('#findings').innerText()).toContain(
      '</script><!--<script><img src=x',
    );
    for (const [index, { id }] of result.findings.entries()) {
      await page.locator(`[data-mutant="${id}"]`).click();
      await page
        .locator('mte-drawer')
        .getByText(`${result.findings[index].severity}: No test`)
        .waitFor();
      expect(await page.locator('img').count()).toBe(0);
      await page.goBack();
    }
    expect(await page.evaluate('window.hacked')).toBeUndefined();
  });
});
