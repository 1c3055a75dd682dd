// The manual's commands, links and workflows.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test, vi } from 'vitest';
import { COMMANDS } from '../../src/cli/help.ts';
import { OPTIONS } from '../../src/config/options.ts';
import { ageCheck, bin, createProject, repository, start } from '../support/project.js';
import { toolchains } from '../support/toolchains.js';

const pages = globSync(['README.md', 'docs/*.md'], { cwd: repository });
const read = (page) => fs.readFileSync(path.join(repository, page), 'utf8');
const blocksOf = (page, language) =>
  [...read(page).matchAll(/^```(\w+)\n([^]*?)^```/gm)].flatMap(([, name, text]) =>
    name === language ? text : [],
  );
const readmeCommands = blocksOf('README.md', 'sh').flatMap((block) =>
  block
    .replace(/ *#.*/g, '')
    .trim()
    .split(/\n| && /),
);

test("the README's flipmut commands each end in a score", async () => {
  const project = createProject(toolchains.vitest4, {
    ...ageCheck,
    '.gitignore': 'node_modules\n',
  });
  for (const args of [
    'init -qb main',
    'add -A',
    '-c user.name=t -c user.email=t@example.com commit -qm first',
  ])
    execFileSync('git', args.split(' '), { cwd: project.root });
  project.write({ 'src/age.js': project.read('src/age.js').replace('18', '21') });

  const commands = readmeCommands.filter((command) => command.startsWith('npx flipmut'));
  expect(commands.length).toBeGreaterThan(0);
  for (const command of commands) {
    const running = project.flipmut(command.split(' ').slice(2));
    const watches = command.includes('--watch');
    if (watches) {
      let output = '';
      running.child.stdout.on('data', (chunk) => (output += chunk));
      await vi.waitUntil(() => output.includes('Waiting'), { timeout: 120_000 });
      running.child.kill('SIGINT');
    }
    expect(await running, command).toMatchObject({
      code: watches ? 130 : 0,
      stdout: expect.stringMatching(/Score: \d/),
    });
  }
});

test("the README's example command runs", async () => {
  expect(readmeCommands).toContain('npm run example');
  expect(await start('npm', ['run', 'example'], { cwd: repository })).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Score: \d/),
  });
});

test('the manual has every flag that the help has', async () => {
  let stdout = '';
  for (const command of Object.keys(COMMANDS))
    stdout += (await start(process.execPath, [bin, command, '--help'])).stdout;
  const flagsIn = (text) => new Set(text.match(/--[a-z][a-z-]*/g));
  const documented = flagsIn(pages.map(read).join('\n'));
  expect([...flagsIn(stdout)].filter((flag) => !documented.has(flag))).toEqual([]);
});

test("the config's type has a hover comment for each option", () => {
  const types = read('dist/src/config/options.d.ts');
  for (const [name, { help }] of Object.entries(OPTIONS))
    expect(types).toContain(`/** ${help} */\n    ${name}?:`);
});

test('every link within the manual leads somewhere', () => {
  const anchorsOf = (page) =>
    read(page)
      .match(/^#+ .*/gm)
      .map((heading) =>
        heading
          .toLowerCase()
          .replace(/^#+ |[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(
      ([link, file, anchor]) => {
        const target = file ? path.join(path.dirname(page), file) : page;
        const exists = fs.existsSync(path.join(repository, target));
        return exists && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page} ${link}`;
      },
    ),
  );
  expect(broken).toEqual([]);
});

test('the GitHub workflows pass actionlint', ({ skip }) => {
  const actionlint = process.env.ACTIONLINT;
  skip(!actionlint, 'set ACTIONLINT to the path of actionlint');
  const workflows = pages
    .flatMap((page) => blocksOf(page, 'yaml'))
    .filter((text) => /^jobs:/m.test(text));
  expect(workflows.length).toBeGreaterThan(1);
  for (const input of workflows)
    expect(spawnSync(actionlint, ['-'], { input, encoding: 'utf8' })).toMatchObject({
      status: 0,
      stdout: '',
    });
});
