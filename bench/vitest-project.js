import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const VITEST = path.resolve(import.meta.dirname, '../node_modules/vitest');

/** Writes files into a new temp folder that has Vitest, and returns the folder. */
export function projectOf(files) {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), 'case-'));
  const manifest = JSON.stringify({ type: 'module', scripts: { test: 'vitest run' } });
  for (const [name, text] of Object.entries({ 'package.json': manifest, ...files })) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), text);
  }
  fs.mkdirSync(path.join(root, 'node_modules'));
  fs.symlinkSync(VITEST, path.join(root, 'node_modules/vitest'));
  return root;
}
