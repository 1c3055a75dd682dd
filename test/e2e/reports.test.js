import path from 'node:path';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import istanbul from 'istanbul-lib-coverage';
import libReport from 'istanbul-lib-report';
import reports from 'istanbul-reports';
import { schema } from 'mutation-testing-report-schema';
import { expect, test } from 'vitest';
import { startGitHub, TOKEN } from '../support/github.js';
import { ageCheck, createProject, onBothRunners, start } from '../support/project.js';
import { sarifErrorsOf } from '../support/sarif.js';
import { toolchains } from '../support/toolchains.js';

const OUT = 'reports/flipmut';

onBothRunners((toolchain) => {
  test('every format is written and can be read, beside a custom reporter', async () => {
    const project = createProject(toolchain, {
      ...ageCheck,
      'api.mjs': `import { run } from 'flipmut';
        const own = { onEnd: ({ findings }) => console.log(findings.map((it) => it.message).join(' ')) };
        const reporter = ['json', 'html', 'markdown', 'sarif', 'gitlab', 'istanbul', own];
        const options = { mutate: 'src', operators: 'comparison', concurrency: 1, failOn: 'P1' };
        process.exitCode = (await run({ ...options, reporter })).exitCode;`,
    });
    expect(await start(process.execPath, ['api.mjs'], { cwd: project.root })).toMatchObject({
      code: 1,
      output: 'No test checks the case where `age` equals `18`. No test calls `isChild`.\n',
    });
    const json = (name) => JSON.parse(project.read(`${OUT}/${name}`));

    const validate = addFormats(new Ajv({ strict: false })).compile(schema);
    expect(validate(project.report()) || validate.errors).toBe(true);
    expect(project.report().files['src/age.js'].mutants.map(({ severity }) => severity)).toEqual([
      'P1',
      undefined,
      'P1',
      'P1',
    ]);
    expect(sarifErrorsOf(json('mutation.sarif'))).toEqual([]);
    expect(json('gl-code-quality-report.json')).toHaveLength(2);
    expect(project.read(`${OUT}/summary.md`)).toContain('--fail-on P1 fails on 2 findings');
    expect(project.read(`${OUT}/index.html`)).toContain('No test calls <code>isChild</code>.');

    const coverageMap = istanbul.createCoverageMap(json('coverage-final.json'));
    const context = libReport.createContext({
      dir: path.join(project.root, 'coverage'),
      coverageMap,
    });
    for (const name of ['lcovonly', 'html', 'cobertura']) reports.create(name).execute(context);
    expect(project.read('coverage/lcov.info')).toMatch(/FNDA:2,isAdult\nFNDA:0,isChild/);
    expect(project.read('coverage/age.js.html')).toContain('function not covered');
  });
});

test('in GitHub Actions a run annotates and summarizes by itself, and comment posts its report', async () => {
  const project = createProject(toolchains.vitest4, ageCheck);
  const github = await startGitHub();
  const env = {
    ...github.env,
    GITHUB_ACTIONS: 'true',
    GITHUB_STEP_SUMMARY: path.join(project.root, 'summary'),
    GITHUB_WORKSPACE: path.dirname(project.root),
  };
  const flipmut = (args, extra) => project.flipmut(args, { env: { ...env, ...extra } });
  const run = await flipmut(['--operators=comparison', '--concurrency=1', '--fail-on=p0']);
  expect(run.code, run.output).toBe(0);
  expect(run.stdout).toContain(
    `\n::warning file=${path.basename(project.root)}/src/age.js,line=1,`,
  );
  expect(project.read('summary')).toContain('**Score: 25.0%**');

  const dry = await flipmut(['comment', '--dry-run'], { GITHUB_TOKEN: '' });
  expect([dry.code, github.requests]).toEqual([0, []]);
  const posted = await flipmut(['comment']);
  expect(posted).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Posted the comment on o\/r#7/),
  });
  expect(github.comments).toMatchObject([{ body: dry.stdout }]);
  expect(posted.output).not.toContain(TOKEN);
  expect(await flipmut(['comment'], { GITHUB_TOKEN: '' })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('There is no token'),
  });

  const [{ id, replay, mutants }] = project.report().findings;
  expect((await flipmut(['show', id])).stdout).toContain('P1 No test checks the case where');
  await flipmut([...replay.split(' ').slice(2), '--concurrency=1']);
  expect(project.report().findings).toMatchObject([{ id, mutants }]);
});
