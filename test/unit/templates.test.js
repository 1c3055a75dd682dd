import { createRequire } from 'node:module';
import { describe, expect, test } from 'vitest';
import { Lines } from '../../src/analysis/text.ts';
import { applyEdit } from '../../src/model/mutant.ts';
import { findingsOf } from '../../src/report/findings/index.ts';
import { instrumented } from '../support/execute.js';
import { toolchains } from '../support/toolchains.js';

const root = toolchains.vitest4.folder;
const require = createRequire(`${root}/`);

function compile(file, source) {
  if (file.endsWith('.svelte')) return require('svelte/compiler').compile(source, {});
  const { parse, compileTemplate } = require('vue/compiler-sfc');
  const { descriptor, errors } = parse(source);
  const template = { source: descriptor.template.content, filename: file, id: 'a' };
  expect([...errors, ...compileTemplate(template).errors], source).toEqual([]);
}

/** Each mutant as "original → replacement", starred in the edit tier. Every text must compile. */
function edits(file, markup, operators = ['all']) {
  const source = file.endsWith('.vue') ? `<template>${markup}</template>` : markup;
  const { mutants, code, warnings } = instrumented(source, { file, root, operators });
  expect(warnings).toEqual([]);
  compile(file, code);
  expect(code.split('\n')).toHaveLength(source.split('\n').length);
  return mutants.map(({ edit, isEdit, ignored }) => {
    compile(file, applyEdit(source, edit));
    const mark = ignored ? ' ignored' : isEdit ? ' *' : '';
    return `${source.slice(edit.start, edit.end)} → ${edit.text}${mark}`;
  });
}

const forced = (name) => [`${name} → true`, `${name} → false`, `${name} → !${name}`];

test.each([
  [
    '<p v-if="a"/><p v-else-if=" b "/><p v-else v-show=c />',
    [...forced('a'), ...forced('b'), ...forced('c')],
  ],
  [
    `<p :a="f('x')" :b='f("y")' :c=f([]) />`,
    [`'x' → ''`, `"y" → ""`, '[] → [&quot;flipmut&quot;]'],
  ],
  [`<p :a="f('', &quot;y&quot;)" />`, [`'' → &quot;flipmut&quot;`, '&quot;y&quot; → &quot;&quot;']],
  [
    '<p :a="f(&#x27;&#x1F600;&#x27;, a ?? b, 1)"/>',
    [`&#x27;&#x1F600;&#x27; → ''`, '?? → &&', '1 → 0'],
  ],
  ['<p :a="a??copy" :b=a.length />', ['?? → && ', 'a.length → a.length&#32;-&#32;1']],
  ['{{ f({ a: {b} }) }} {{ f({g: () => [h]}) }}', expect.arrayContaining(['{b} → {}', '[h] → []'])],
  ['<p v-for="({ a = 1 }, i) of list.slice(2)" :key="i" />', ['list.slice(2) → list', '2 → 3']],
  ['<A #b="{ c = 1 }"><slot :d="c * 2" /></A><p v-pre :e="1">{{ 1 }}</p>', ['* → /', '2 → 3']],
  [`<A v-model="a.length" v-model:b="form['b']" />`, [`'b' → '' *`]],
  [
    `<A :to="{ name: 'a' }" :from="{ name }" />`,
    [`{ name: 'a' } → {} *`, `'a' → '' *`, '{ name } → {}'],
  ],
  ['<p @a="n++" @b="f" @c="f(); g()" />', ['n++ → ;', '++ → --', 'f(); → ;', 'g() → ;']],
  [
    '<p @a="a?.b" @b="() => f(1)" @c="f.slice()" />',
    ['?. → . *', 'f(1) → null', '1 → 0', 'f.slice() → ;', 'f.slice() → f *'],
  ],
  ['<!-- flipmut disable next-line -->\n{{ 1 }}\n{{ 2 }}', ['1 → 0 ignored', '2 → 3']],
])('Vue: %s', (markup, expected) => {
  expect(edits('a.vue', markup).toSorted()).toEqual(
    Array.isArray(expected) ? expected.toSorted() : expected,
  );
});

const RUNES = '<script lang="ts">let { a, b, c, f } = $props();</script>';

test.each([
  [`${RUNES}{#if a}{:else if b}<p class:c class:d={c}></p>{/if}`, ['a', 'b', 'c'].flatMap(forced)],
  [
    `${RUNES}<p title="x {f("y" as string)}" {...f(1)} style:top={2}></p>`,
    ['"y" → ""', '1 → 0', '2 → 3'],
  ],
  [
    `${RUNES}{#each f(1) as { d = 9 } (d + 2)}{@const e = d * 3}{#await f(4) then g}{@html 5}{/await}{/each}`,
    ['1 → 0', '+ → -', '2 → 3', '* → /', '3 → 4', '4 → 5', '5 → 6'],
  ],
  [`${RUNES}{#if a}{const g = $derived(b - c)}{g}{/if}`, [...forced('a'), '- → +']],
  [`${RUNES}{@render f?.(1)}<input bind:value={a[2]} />`, ['?.( → ( *', '1 → 0', '2 → 3 *']],
  [`${RUNES}<p class={f('x')}></p><style>.x { top: 0 }</style>`, [`'x' → "" *`]],
  ['<svelte:options runes={true} />{!/a/.test(b)}', ['!/a/.test(b) → (/a/.test(b))']],
  ['{a ? f() : b}{c ? a : b}', ['a → true *', 'a → false *', 'a → !a', ...forced('c')]],
])('Svelte: %s', (markup, expected) => {
  expect(edits('a.svelte', markup).toSorted()).toEqual(expected.toSorted());
});

test.each([
  ['a.vue', '\uFEFF<template>\r\n😀<p v-if="a &amp;&amp;\r\n  b &lt; c" /></template>', '&lt;', 5],
  ['a.svelte', '\uFEFF<style lang="scss">$a: 1;</style>\r\n😀{#if a &&\r\n b < c}{/if}', '<', 4],
])(
  'locations in %s hold after a byte order mark, CRLF and entities',
  (file, source, text, column) => {
    const { mutants } = instrumented(source, { file, root, operators: ['comparison-boundary'] });
    expect(mutants).toMatchObject([
      {
        functionName: 'template',
        location: { start: { line: 3, column }, end: { line: 3, column: column + text.length } },
      },
    ]);
  },
);

test.each([
  ['a.vue', '<template lang="pug">p(v-if="a")</template>', 'it is written in pug'],
  ['a.svelte', '<template lang="pug">p {a</template>', 'it is written in pug'],
  ['a.vue', '<template src="./a.html" />', 'it is in another file, ./a.html'],
  ['a.svelte', '{#if a}', 'Block was left open'],
])('a template that is left out is named: %s %s', (file, markup, reason) => {
  const { mutants, warnings } = instrumented(`<script>a = true</script>${markup}`, { file, root });
  expect(warnings).toEqual([`The template of ${file} gets no mutants: ${reason}.`]);
  expect(mutants).toHaveLength(2);
});

test('templates and enums shift no id of another mutant', () => {
  const idsOf = (source, options) =>
    instrumented(source, { file: 'a.vue', ...options }).mutants.map(({ id }) => id);
  const script = (before) =>
    `<script lang="ts">${before} function template() { return [1] }</script>`;
  const more = idsOf(`<template>{{ 1 }}</template>${script('{ enum template { A = 1 } }')}`, {
    root,
  });
  expect(more.slice(-3)).toEqual(idsOf(script('')));
  expect(new Set(more).size).toBe(more.length);
});

test('findings quote the expression, and name the condition that no test meets', () => {
  const source = `<template><p v-if="a &lt; b">{{ c + 1 }}<i :d="!e" /></p>{{ f === g }}</template>`;
  const lines = new Lines(source);
  const mutants = instrumented(source, { file: 'a.vue', root }).mutants.map((mutant) => {
    const at = lines.offsetAt(mutant.location.start);
    const isGuarded = source.indexOf('{{') < at && at < source.indexOf('</p>');
    const status = isGuarded ? 'NoCoverage' : mutant.replacement === '!==' ? 'Survived' : 'Killed';
    return { ...mutant, status, coveredBy: [] };
  });
  const { findings } = findingsOf([{ file: 'a.vue', source, mutants }], { root });
  expect(findings.map(({ message }) => message).toSorted()).toEqual([
    'No test makes `a &lt; b` true.',
    'No test notices when `f === g` is inverted.',
  ]);
});

describe('enums', () => {
  const source = `enum A { B = 'b', C = 1 << 2, D } declare enum E { F = 1 }
    export const enum G { H = -1 } const enum I { J = 0 }`;

  test('written values are edits, and the enum stays as it is', () => {
    const { mutants, code } = instrumented(source, { file: 'a.ts', inlinesEnums: true });
    expect(mutants.map((it) => [it.functionName, it.replacement, it.readByCompiler])).toEqual([
      ['A', '""', 'in its file'],
      ['A', '0', 'in its file'],
      ['A', '3', 'in its file'],
      ['G', '+1', 'across files'],
      ['G', '0', 'across files'],
      ['I', '1', 'in its file'],
    ]);
    expect(code.endsWith(source)).toBe(true);
  });

  test('classic has none, as StrykerJS has none', () => {
    expect(instrumented(source, { file: 'a.ts', operators: ['classic'] }).mutants).toEqual([]);
  });
});
