import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, test } from 'vitest';
import { WritePolicy } from '../../src/worker/write-policy.ts';
import { createFolder } from '../support/project.js';

/** A project inside the temp folder whose unmutated tests wrote `out/log` and made `cache`. */
function guardedProject() {
  const root = createFolder({
    'notes.txt': '',
    'out/log': '',
    'mixed/log': '',
    'mixed/mine': '',
    'cache/a': '',
  });
  const elsewhere = createFolder({ scratch: '' });
  fs.symlinkSync(path.join(root, 'notes.txt'), path.join(elsewhere, 'link'));
  const events = [];
  const policy = new WritePolicy({ root, exempt: [] }, ({ type, path: file }) =>
    events.push(`${type} ${path.relative(root, file)}`),
  );
  policy.permit({
    files: ['out/log', 'mixed/log'].map((file) => path.join(root, file)),
    trees: [path.join(root, 'cache')],
  });
  const allows = (file, access) =>
    policy.allows(path.resolve(root, file.replace('$temp', elsewhere)), access);
  return { allows, events };
}

test.each([
  ['notes.txt', 'write', false],
  ['out/../notes.txt', 'remove', false],
  ['.', 'remove', false],
  ['mixed', 'remove', false],
  [os.tmpdir(), 'remove', false],
  ['$temp/link', 'write', false],
  ['$temp/link', 'remove', true],
  ['$temp/scratch', 'write', true],
  ['out/log', 'write', true],
  ['out', 'remove', true],
  ['cache/a', 'remove', true],
  ['.', 'create', true],
  [os.devNull, 'write', true],
])('%s: %s is allowed: %s', (file, access, expected) => {
  expect(guardedProject().allows(file, access)).toBe(expected);
});

test('new files are allowed, and reported from their topmost new folder for clearing away', () => {
  const { allows, events } = guardedProject();
  expect([
    allows('new/deep/er', 'create'),
    allows('new/deep/file', 'write'),
    allows('notes.txt', 'write'),
  ]).toEqual([true, true, false]);
  expect(events).toEqual(['created new', 'blocked notes.txt']);
});
