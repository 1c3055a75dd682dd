import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from 'vitest';
import { findSources } from '../../src/workspace/scope/files.ts';
import { createFolder } from '../support/project.js';

const FILES = ['index.js', 'src/a.ts', 'src/build/b.tsx', 'src/[id].js', 'packages/p/src/c.js'];
const OTHERS = [
  'src/a.test.ts',
  'src/a.d.ts',
  'src/__tests__/d.js',
  'test/helper.js',
  'dist/a.js',
  'packages/p/dist/c.js',
  'packages/p/package.json',
  'vite.config.ts',
  'node_modules/x/index.js',
  'ignored/e.js',
  'src/setup.js',
  'README.md',
];

function scopeOf(...patterns) {
  const root = createFolder({
    ...Object.fromEntries([...FILES, ...OTHERS].map((file) => [file, ''])),
    'lib/compiled.js': 'a;\n//# sourceMappingURL=compiled.js.map\n',
    '.gitignore': 'ignored',
  });
  execFileSync('git', ['init', '--quiet'], { cwd: root });
  return findSources(root, patterns, new Set([path.join(root, 'src/setup.js')])).map(
    ({ file, ranges }) => (ranges ? `${file} ${ranges.join(' ')}` : file),
  );
}

test('by default, the sources without tests, configs, declarations and build output', () => {
  expect(scopeOf()).toEqual(FILES.toSorted());
});

test.each([
  [['src'], ['src/[id].js', 'src/a.ts', 'src/build/b.tsx']],
  [['./src/**/*.{ts,tsx}', 'src\\a.ts', '!src/build'], ['src/a.ts']],
  [['!src/**', '!packages/**'], ['index.js']],
  [
    ['src/[id].js', 'dist/a.js'],
    ['dist/a.js', 'src/[id].js'],
  ],
  [['src/a.ts:3-5', 'src/a.ts:9'], ['src/a.ts 3,5 9,9']],
  [['src/a.ts', 'src/a.ts:9'], ['src/a.ts']],
])('%j', (patterns, expected) => {
  expect(scopeOf(...patterns)).toEqual(expected);
});

test.each([
  ['src/a.ts:5-3', 'is empty'],
  ['!src/a.ts:3', 'cannot exclude lines'],
  ['!**', 'No source file is left'],
])('%s is refused', (pattern, message) => {
  expect(() => scopeOf(pattern)).toThrow(message);
});
