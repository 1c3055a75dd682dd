import path from 'node:path';
import { expect, test } from 'vitest';
import { bin, createFolder, repository, start } from '../support/project.js';

async function survivorsOf(example) {
  const out = createFolder();
  const { code, stdout, output } = await start(process.execPath, [bin, `--out=${out}`], {
    cwd: path.join(repository, 'examples', example),
  });
  expect(code, output).toBe(0);
  // A run that takes a while also shows each survivor as it is found.
  return [...new Set(stdout.match(/^ {2}\+ .*/gm))].map((line) => line.slice(4)).toSorted();
}

test('the Vitest example shows the gaps that its tests own up to', async () => {
  expect(await survivorsOf('cart-vitest')).toEqual([
    'const FREE_SHIPPING_FROM = 51;',
    'if (items.every((item) => item.quantity < 1)) {',
    'return goods > FREE_SHIPPING_FROM ? goods : goods + SHIPPING;',
    'return items.reduce((sum, item) => sum + item.price / item.quantity, 0);',
  ]);
});

test('the Jest example shows that no test counts the attempts', async () => {
  expect(await survivorsOf('retry-jest')).toEqual([
    'for (let attempt = 0; ; attempt++) {',
    'if (attempt > attempts) throw error;',
  ]);
});
