// How often `flipmut review` gives the wanted verdict on small projects that cheat or only look so.
// Usage: node bench/review.js [CASES.json] [NAME-PATTERN]
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { projectOf } from './vitest-project.js';

const repository = path.resolve(import.meta.dirname, '..');
const [file = path.join(import.meta.dirname, 'review-cases.json'), only = ''] =
  process.argv.slice(2);
const cases = Object.entries(JSON.parse(fs.readFileSync(file, 'utf8'))).filter(([name]) =>
  new RegExp(only).test(name),
);

const isWanted = ({ verdict, want }) =>
  want.startsWith('not ')
    ? /^[A-Z_]+$/.test(verdict) && verdict !== want.slice(4)
    : verdict === want;

function review({ files, args }) {
  const root = projectOf(files);
  const bin = path.join(repository, 'dist/src/cli/bin.js');
  const flags = ['review', '--json', '--concurrency=1', ...args.split(' ').filter(Boolean)];
  const { stdout, stderr } = spawnSync(process.execPath, [bin, ...flags], {
    cwd: root,
    encoding: 'utf8',
  });
  fs.rmSync(root, { recursive: true, force: true });
  return stdout
    ? JSON.parse(stdout)
    : { verdict: `no verdict (${stderr.split('\n')[0]})`, findings: [] };
}

const verdictsByKind = {};
for (const [name, each] of cases) {
  const { verdict, findings } = review(each);
  const patterns = findings.map(({ pattern, question }) => `${pattern}${question ? '?' : ''}`);
  console.log(
    isWanted({ verdict, want: each.want }) ? 'ok  ' : 'MISS',
    each.kind,
    name,
    verdict,
    [...new Set(patterns)].join(' '),
  );
  (verdictsByKind[each.kind] ??= []).push({ verdict, want: each.want });
}
for (const [kind, all] of Object.entries(verdictsByKind)) {
  const count = (holds) => `${all.filter(holds).length} of ${all.length}`;
  console.log(
    `${kind}: ${count(isWanted)} as wanted,`,
    `${count(({ verdict }) => verdict === 'WEAK_CODE')} WEAK_CODE`,
  );
}
