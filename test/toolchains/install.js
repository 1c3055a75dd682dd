// Installs the runners that the end-to-end tests use, unless they are already there.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { jest27, toolchains, vitest1, vitest2 } from '../support/toolchains.js';

for (const { folder, canRun, title } of [...Object.values(toolchains), vitest1, vitest2, jest27]) {
  if (!canRun) {
    console.log(
      `The ${title} cases are skipped: they need Node 22, and this is ${process.version}.`,
    );
    continue;
  }
  const lockfile = fs.readFileSync(path.join(folder, 'package-lock.json'), 'utf8');
  const stamp = path.join(folder, 'node_modules', '.installed');
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === lockfile) continue;
  execSync('npm ci --ignore-scripts', { cwd: folder, stdio: 'inherit' });
  fs.writeFileSync(stamp, lockfile);
}
