import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { applyEdit } from '../../src/model/mutant.ts';
import { loadCompiler } from '../../src/typecheck/compiler.ts';
import { checkMutants, keyOfEdit } from '../../src/typecheck/mutants.ts';
import { checkNewFiles } from '../../src/typecheck/new-files.ts';
import { instrumented } from '../support/execute.js';
import { createFolder, repository } from '../support/project.js';
import { toolchains } from '../support/toolchains.js';

const compilerOptions = { strict: true, noUnusedLocals: true, lib: ['es5'], types: [] };
const CART = `\uFEFF// 😀
import { rate } from './rate';
export const old: string = 1 + 1;
export const kind = 'cart';
export const sizes = () => ({ small: 1 });
function round(n: number) { return n - 1; }
export function taxed(n: number): number { return n > 0 ? round(n) : n; }
export function gross(n?: number): number { return n ? n * rate : 0; }
export class Cart {
  items;
  constructor() { this.items = [1]; }
  first(): number { return sizes().small; }
  label() { return 'a'; }
}
export enum Unit { Kilo = 'kg' }
export default { name: 'shop' };
`;
const FILES = {
  'tsconfig.json': JSON.stringify({ files: [], references: [{ path: './tsconfig.app.json' }] }),
  'tsconfig.app.json': JSON.stringify({ compilerOptions, include: ['src'] }),
  'src/cart.ts': CART,
  'src/rate.ts': 'export const rate = 2;',
  'src/index.ts': "export * from './cart'; export { default as shop } from './cart';",
  'src/use.ts': `import { Cart, kind, shop, Unit } from './index';
    export const wrong: number = '';
    export const all: ['cart', string, number[], string, 'kg'] =
      [kind, new Cart().label(), new Cart().items, shop.name, \`\${Unit.Kilo}\`];`,
  'scripts/loose.ts': 'export const a = 1;',
};

function questionAbout(root, names, known = {}) {
  const files = names.map((file) => {
    const { mutants } = instrumented(FILES[file], { file, operators: ['all'] });
    return { file, source: FILES[file], edits: mutants.map(({ edit }) => edit) };
  });
  return { root, files, known, setupDigest: '' };
}

describe.each([
  ['5', toolchains.vitest4.folder],
  ['7', process.env.FLIPMUT_TYPESCRIPT ?? repository],
])('TypeScript %s', (_version, installedIn) => {
  test('rejects just the mutants that add an error when checked one by one', async () => {
    const [root, compiler] = [createFolder(FILES), await loadCompiler(installedIn)];
    const question = questionAbout(root, ['src/cart.ts', 'src/rate.ts', 'scripts/loose.ts']);
    const { byConfig, unchecked, warnings } = checkMutants(compiler, question);
    expect({ unchecked, warnings }).toEqual({ unchecked: ['scripts/loose.ts'], warnings: [] });
    const { answers } = byConfig['tsconfig.app.json'];

    const own = Object.keys(FILES).filter((file) => file.startsWith('src/'));
    const texts = new Map(own.map((file) => [path.join(root, file), FILES[file]]));
    const program = compiler.open(path.join(root, 'tsconfig.app.json'), texts);
    const countErrors = () => [...texts.keys()].flatMap((file) => program.errorsIn(file)).length;
    expect(countErrors()).toBe(2);
    for (const { file, source, edits } of question.files.slice(0, 2)) {
      for (const edit of edits) {
        const text = applyEdit(source, edit);
        program.show(new Map(texts).set(path.join(root, file), text));
        expect(answers[keyOfEdit(file, edit)] !== '', text).toBe(countErrors() > 2);
      }
    }
    program.close();
    expect(Object.values(answers)).toEqual(
      expect.arrayContaining([
        '',
        expect.stringMatching(/^src\/use\.ts:4: TS2322: Type '""' is not assignable/),
        expect.stringMatching(/^src\/cart\.ts:6: TS6133: 'round' is declared but/),
      ]),
    );
  });

  test('an edit may remove the only import of a file', async () => {
    const source = "export function load() { return import('../lazy'); }";
    const root = createFolder({
      'tsconfig.json': JSON.stringify({
        compilerOptions: { module: 'esnext', lib: ['es2015'], types: [] },
        include: ['src'],
      }),
      'src/load.ts': source,
      'lazy.ts': 'export const a = 1;',
    });
    const edit = { start: source.indexOf('{'), end: source.length, text: '{}' };
    const files = [{ file: 'src/load.ts', source, edits: [edit] }];
    const question = { root, files, known: {}, setupDigest: '' };
    const { byConfig } = checkMutants(await loadCompiler(installedIn), question);
    expect(Object.values(byConfig['tsconfig.json'].answers)).toEqual(['']);
  });

  test('checks files that are not on disk', async () => {
    const [root, compiler] = [createFolder(FILES), await loadCompiler(installedIn)];
    const textOf = (type) => `import { rate } from './rate'; export const a: ${type} = rate;`;
    const texts = ['number', 'string'].map((it) => [path.join(root, `src/${it}.ts`), textOf(it)]);
    const config = path.join(root, 'tsconfig.app.json');
    expect(checkNewFiles(compiler, { config, texts })).toEqual([
      [],
      [expect.objectContaining({ code: 2322, start: textOf('string').indexOf('a:') })],
    ]);
  });
});

test('known answers hold only while every file of the program stays the same', async () => {
  const compiler = await loadCompiler(toolchains.vitest4.folder);
  const ask = (files, known, deadline) => {
    const question = questionAbout(createFolder({ ...FILES, ...files }), ['src/rate.ts'], known);
    return checkMutants(compiler, { ...question, deadline }).byConfig;
  };
  const answersIn = (byConfig) => Object.values(byConfig['tsconfig.app.json'].answers);
  const known = ask({}, {});
  expect(answersIn(known)).toEqual(['']);
  expect(answersIn(ask({}, {}, 0))).toEqual([]);
  expect(answersIn(ask({}, known, 0))).toEqual(['']);
  const pinned = { 'src/pin.ts': "import { rate } from './rate'; export const two: 2 = rate;" };
  expect(answersIn(ask(pinned, known))).toEqual([expect.stringContaining('src/pin.ts:1: TS2322')]);
});
