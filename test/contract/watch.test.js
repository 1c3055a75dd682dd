import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createFolder, createProject, onEveryVersion } from '../support/project.js';
import { edit, shop, SHOP_OPERATORS } from '../support/shop.js';
import { toolchains } from '../support/toolchains.js';

const WAITING = 'Waiting for a save';

/** `after` makes a change, and resolves to all that is printed until the next wait. */
function follow(running) {
  let output = '';
  for (const stream of [running.child.stdout, running.child.stderr])
    stream.on('data', (chunk) => (output += chunk));
  onTestFinished(() => void running.child.kill('SIGKILL'));
  return async function after(change = () => {}) {
    output = '';
    await change();
    await vi.waitFor(() => expect(output).toContain(WAITING), { timeout: 120_000 });
    return output;
  };
}

const verdictsOf = (project) =>
  Object.values(project.report().files).flatMap(({ mutants }) =>
    mutants.map(({ replacement, status }) => `${replacement} ${status}`),
  );

onEveryVersion((toolchain) => {
  test('watch judges what each save concerns in warm workers, and waits out mistakes', async () => {
    const project = createProject(toolchain, shop);
    const running = project.flipmut(['--watch', SHOP_OPERATORS, '--concurrency=1', '--profile']);
    const after = follow(running);
    expect(await after()).toContain('Score:');

    const printed = await after(() =>
      edit(project, 'src/price.js', 'amount * count', 'amount * count + 0'),
    );
    expect(printed).toMatch(/Changed: src\/price\.js\n[^]*start a worker +0 /);
    expect(verdictsOf(project)).toEqual(['/ Killed', '- Survived']);

    expect(await after(() => edit(project, 'src/price.js', '+ 0', '+'))).toContain('syntax error');
    expect(await after(() => edit(project, 'src/price.js', 'count +', 'count + 1'))).toContain(
      '1 test fails',
    );
    await after(() => edit(project, 'test/order.json', '"total": 6', '"total": 7'));
    expect(verdictsOf(project)).toEqual(['"" Survived', '/ Killed', '- Killed']);

    await after(() => edit(project, 'test/label.test.js', "?? 'a'", "?? 'a!'"));
    expect(verdictsOf(project)).toEqual(['"" Survived', '"" Killed']);

    await after(() =>
      project.write({
        'test/free.test.js':
          "import { isFree } from '../src/round.js'; test('free', () => { expect(isFree(0)).toBe(true); });",
      }),
    );
    expect(verdictsOf(project)).toEqual(['<= Survived', '>= Killed']);

    const closing = () =>
      edit(project, 'test/free.test.js', 'true);', 'true); expect(isFree(1)).toBe(false);');
    expect(await after(closing)).toMatch(
      /^Closed P1 src\/round\.js:.*\n\n1 finding closed\.\n\nScore/m,
    );
    running.child.kill('SIGINT');
    expect((await running).code).toBe(130);
  });
});

test('`vitest --mutate --watch` drops stale work when a save comes in mid-run', async () => {
  const spinning = `${createFolder()}/spinning`;
  const project = createProject(toolchains.vitest4, {
    'src/a.js': `import fs from 'node:fs';
      export function run() { if (false) { fs.writeFileSync('${spinning}', ''); /(a+)+$/.test('a'.repeat(60) + '!'); } return 1; }`,
    'a.test.js':
      "import { run } from './src/a.js'; test('runs', () => { expect(run()).toBe(1); }, 600_000);",
  });
  await project.flipmut(['init']);
  const after = follow(
    project.runner([
      '--mutate',
      '--watch',
      '--mutate.operators=boolean-literal',
      '--mutate.timeout=600',
    ]),
  );
  await after(async () => {
    await vi.waitUntil(() => fs.existsSync(spinning), { timeout: 120_000 });
    project.write({ 'src/a.js': 'export const run = () => Number(true);' });
  });
  expect(verdictsOf(project)).toEqual(['false Killed']);
});

test('a mark during watch leaves the other mutants in the report', async () => {
  const project = createProject(toolchains.vitest4, shop);
  const after = follow(project.flipmut(['--watch', SHOP_OPERATORS, '--concurrency=1']));
  const mark = (status) => () => {
    const { mutants } = project.report().files['src/price.js'];
    const { id } = mutants.findLast((mutant) => mutant.status === status);
    return project.flipmut(['mark', id, '--reason=The same']);
  };
  await after();
  const whole = verdictsOf(project);
  await after(mark('Survived'));
  expect(verdictsOf(project)).toEqual(whole.with(2, '"" Ignored'));

  await after(() => edit(project, 'src/price.js', 'amount * count', 'amount * count + 0'));
  await after(mark('Survived'));
  expect(verdictsOf(project)).toEqual(['/ Killed', '- Ignored']);
});

test('watch starts new workers when a file changes that a dependency has kept', async () => {
  const project = createProject(toolchains.vitest4, {
    'node_modules/limit/index.js': `module.exports = Number(require('node:fs').readFileSync('limit.txt'));`,
    'limit.txt': '10',
    'src/big.js': `export const isBig = (n) => n > 10;`,
    'big.test.js': `import { isBig } from './src/big.js'; test('small', () => { expect(isBig(require('limit'))).toBe(false); });`,
  });
  const after = follow(
    project.flipmut(['--watch', '--operators=comparison-boundary', '--concurrency=1']),
  );
  await after();
  expect(verdictsOf(project)).toEqual(['>= Killed']);
  await after(() => project.write({ 'limit.txt': '5' }));
  expect(verdictsOf(project)).toEqual(['>= Survived']);
});
