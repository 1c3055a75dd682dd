#!/usr/bin/env node
const args = process.argv.slice(2);

if (args[0] === '--as-vitest') await (await import('./as-vitest.ts')).runAsVitest(args.slice(1));
else {
  const [{ exitWith }, { main }] = await Promise.all([import('./guarded.ts'), import('./main.ts')]);
  await exitWith(await main(args));
}
