import fs from 'node:fs';
import path from 'node:path';
import Ajv from 'ajv';
import { expect, test } from 'vitest';
import { readConfigFile } from '../../src/config/config-file.ts';
import { OPTION_NAMES } from '../../src/config/options.ts';
import { createFolder, repository } from '../support/project.js';

const CLEAN = { mutate: ['src/a.ts'], reporter: ['json'], out: 'reports/m', threshold: 80 };
const TEXT = JSON.stringify(CLEAN, undefined, 2);

function read(extension, content) {
  const root = createFolder();
  fs.writeFileSync(path.join(root, `flipmut.config.${extension}`), content);
  return readConfigFile(root);
}

test.each([
  ['a byte order mark and CRLF', 'json', `\uFEFF${TEXT.replaceAll('\n', '\r\n')}`],
  ['UTF-16', 'json', Buffer.from(`\uFEFF${TEXT}`, 'utf16le')],
  ['big-endian UTF-16', 'json', Buffer.from(`\uFEFF${TEXT}`, 'utf16le').swap16()],
  ['comments', 'json', `// why\n${TEXT.replace('80', '/* was 70 */ 80 // "now"')}`],
  ['trailing commas', 'jsonc', TEXT.replace('80', '80,').replace('"json"', '"json",')],
  ['one string for a list', 'json', JSON.stringify({ ...CLEAN, mutate: 'src/a.ts' })],
  ['other letter case', 'json', JSON.stringify({ ...CLEAN, reporter: 'JSON' })],
  ['backslashes', 'json', JSON.stringify({ ...CLEAN, out: 'reports\\m' })],
  ['a number in quotes', 'json', JSON.stringify({ ...CLEAN, threshold: '80' })],
  ['CommonJS', 'cjs', `\uFEFFmodule.exports = ${TEXT};`],
  ['TypeScript', 'mts', `\uFEFFexport default ${TEXT} as const;\r\n`],
])('%s reads like the clean form', async (_name, extension, content) => {
  expect(await read(extension, content)).toEqual(CLEAN);
});

test('an empty file sets nothing', async () => {
  expect(await read('json', '// none yet\n')).toEqual({});
});

test.each([
  ['{\n"out": "a"\n"threshold": 1 }', 'line 3: comma expected at "threshold"'],
  ['{\r\n"mutate": "src\\a.ts" }', /line 2: invalid escape .* double each backslash/],
  ['{ "mutate": "src\\new.ts" }', 'the backslash in "src\\new.ts" is read as an escape'],
  ['{ "mutate": "a",\n"mutate": "b" }', 'line 2: "mutate" is there twice'],
  ["{ 'out': 1 }", "line 1: invalid symbol at 'out'"],
  ['{ "out": "a"', 'close brace expected at the end'],
  ['["src"]', 'must be an object'],
])('%j is refused with the cause', async (content, message) => {
  await expect(read('json', content)).rejects.toThrow(message);
});

test('the schema for editors describes every option, and finds mistakes', () => {
  const schema = JSON.parse(fs.readFileSync(path.join(repository, 'dist/schema.json'), 'utf8'));
  expect(OPTION_NAMES.filter((name) => !schema.properties[name]?.description)).toEqual([]);
  const validate = new Ajv().compile(schema);
  const mistakes = [{ treshold: 1 }, { threshold: true }, { reporter: ['jsn'] }];
  expect([CLEAN, ...mistakes].map((config) => validate(config))).toEqual([
    true,
    false,
    false,
    false,
  ]);
});
