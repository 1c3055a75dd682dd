// Plays a test-driven loop. Where two agents would write tests and code, it copies in the files
// that each iteration changes; the reviews are real. Look in `work` afterwards for their feedback.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const here = import.meta.dirname;
const flipmut = path.join(here, '../../dist/src/cli/bin.js');
const work = path.join(here, 'work');
const stateFile = path.join(work, '.tdd-working/state.json');

fs.rmSync(work, { recursive: true, force: true });
fs.cpSync(path.join(here, 'requirement.md'), path.join(work, '.tdd-working/inputs/requirement.md'));
fs.writeFileSync(path.join(work, 'package.json'), '{ "type": "module" }\n');
fs.writeFileSync(path.join(work, 'vitest.config.js'), 'export default {};\n');

let state = {
  language: 'javascript',
  testCommand: 'npx vitest run',
  testFilePaths: ['shipping.test.js'],
  implFilePaths: ['shipping.js'],
  mutationThreshold: 0.9,
  history: [],
};
for (const iteration of [1, 2, 3]) {
  fs.cpSync(path.join(here, 'iterations', String(iteration)), work, { recursive: true });
  fs.writeFileSync(stateFile, JSON.stringify({ ...state, iteration }));
  spawnSync(process.execPath, [flipmut, 'review', '--tdd'], { cwd: work, stdio: 'inherit' });
  state = JSON.parse(fs.readFileSync(stateFile, 'utf8'));
  console.log();
}
process.exitCode = state.phase === 'COMPLETE' ? 0 : 1;
