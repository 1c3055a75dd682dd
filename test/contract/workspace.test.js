// The kernel as its clients use it.
import { expect, test } from 'vitest';
import { ageCheck, createProject, onBothRunners, repository, start } from '../support/project.js';

onBothRunners((toolchain) => {
  test('one runner serves a stream of verdicts, overlays past a name filter, and another pass', async () => {
    const project = createProject(toolchain, {
      ...ageCheck,
      'other.test.js': "test('an other', () => {});",
      'node_modules/client.mjs': `import { Workspace } from '${repository}/dist/src/workspace/workspace.js';
        const request = { cwd: '.', options: { operators: ['comparison'] }, filters: [], runnerArgs: ['-t', 'an '] };
        const chooseTests = (paths) => paths.filter((file) => file.endsWith('age.test.js'));
        const seen = await Workspace.use({ ...request, chooseTests }, undefined, async (workspace) => {
          const round = async () => {
            const [pass, statuses] = [await workspace.plan(), []];
            await pass.baseline();
            for await (const { status, reused } of pass.judge()) statuses.push(reused ? 'reused' : status);
            return [statuses.toSorted(), (await pass.finish()).invocation.chosenTests];
          };
          const first = await round();
          const [file] = (await workspace.open()).runner.testFiles;
          const { failures } = await workspace.withOverlays(
            new Map([[file.path, "test('stands in', () => { throw new Error('overlay'); });"]]),
            (pool) => pool.use([file], (slot) => slot.run({ file, tier: 'reload', skipWaits: true })),
          );
          return [first, failures.map(({ test }) => test), await round()];
        });
        console.log(JSON.stringify(seen));
        process.exit();`,
    });
    const { stdout, stderr } = await start(process.execPath, ['node_modules/client.mjs'], {
      cwd: project.root,
    });
    expect(JSON.parse(stdout || JSON.stringify(stderr))).toEqual([
      [['Killed', 'NoCoverage', 'NoCoverage', 'Survived'], ['age.test.js']],
      ['stands in'],
      [Array(4).fill('reused'), ['age.test.js']],
    ]);
  });

  test('show prints the runs that led to a verdict, also once it is reused', async () => {
    const project = createProject(toolchain, ageCheck);
    await project.mutate(['--operators=comparison']);
    const { id, reused } = (await project.mutate(['--operators=comparison'])).mutants['>= → <'];
    expect([reused, (await project.flipmut(['show', id])).stdout]).toEqual([
      true,
      expect.stringMatching(`Runs that led to the verdict:
  age.test.js: reload, all tests, mutant on: failed
  age.test.js: flip, 1 test, mutant off: passed
  age.test.js: flip, 1 test, mutant on: failed`),
    ]);
  });
});
