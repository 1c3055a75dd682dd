import { expect, test } from 'vitest';
import { scriptBlocksOf } from '../../src/analysis/components.ts';
import { parse } from '../../src/analysis/parse.ts';
import { instrumented } from '../support/execute.js';

const CODE = '<script>code</script>';
const OTHER = '<script>other</script>';

test.each([
  ['a.vue', `<template><p>it's {{ a < b }}</p><br><template v-if="a > b" /></template>${CODE}`],
  ['a.vue', `<template><template #a></template>${OTHER}{{ '</template>' }}</template>${CODE}`],
  ['a.vue', `<!-- ${OTHER} --><docs>${OTHER}</docs>${CODE}<style>/* ${OTHER} */</style>`],
  ['a.vue', `<template lang="pug">p(a="<b") it's <i\n</template>${CODE}`],
  ['a.vue', `<script setup lang='ts' generic="T extends Array<{ a: 1 }>">code</script >`],
  ['a.vue', `<script src="./a.js" /><script lang="coffee">other</script>${CODE}`],
  ['a.svelte', `<svelte:head>${OTHER}</svelte:head><div>${OTHER}</div>${CODE}`],
  ['a.svelte', `{@html \`${OTHER}\`}{#if a <b}it's{/if}<input><A b={() => '>'} />${CODE}`],
  ['a.svelte', `<ul><li class="a {b ? "c" : '}'}">d<li>e</ul>${CODE}`],
  ['a.svelte', `<script type="application/ld+json">{}</script>${CODE}<script>unclosed`],
])('the one script block of %s %s', (file, source) => {
  const blocks = scriptBlocksOf(file, source);
  expect(blocks.map(({ start, end }) => source.slice(start, end))).toEqual(['code']);
});

test('blocks parse apart, in their language, and locations refer to the whole file', () => {
  const source = [
    '\uFEFF<template>😀</template><script lang="ts">const a = 1 + 2</script>',
    '<script setup lang="ts">',
    'const a = <number>3 * 4',
    '</script>',
  ].join('\r\n');
  const { mutants, code } = instrumented(source, { file: 'a.vue', operators: ['arithmetic'] });
  expect(mutants.map(({ location }) => location.start)).toEqual([
    { line: 1, column: 55 },
    { line: 3, column: 21 },
  ]);
  expect(code.startsWith('\uFEFF<template>😀</template><script lang="ts">')).toBe(true);
  expect(() => parse('a.vue', code)).not.toThrow();
});

test('a copied expression keeps the line numbers', () => {
  const source = '<script lang="ts">\nconst a = [\n1 as number, // one\n].slice(1)\n</script>';
  expect(instrumented(source, { file: 'a.svelte' }).code.split('\n')).toHaveLength(5);
});

test('a component without a script has no mutants, and a broken one names the line', () => {
  expect(instrumented('<p>{1 + 1}</p>', { file: 'a.svelte' }).mutants).toEqual([]);
  expect(() => instrumented('<p />\n<script>let a = ;</script>', { file: 'a.svelte' })).toThrow(
    'a.svelte:2:17 has a syntax error',
  );
});

test.each([
  ['a.vue', '<script setup>const { a = "no" } = defineProps(["a"]), b = "yes"</script>'],
  [
    'a.vue',
    '<script setup>const A = "no", b = "yes"; defineProps({ a: { default: A } }); defineExpose({ b })</script>',
  ],
  [
    'a.vue',
    '<script>const A = "yes"</script><script setup>const { a = "no", b = A } = defineProps()</script>',
  ],
  ['a.svelte.js', 'function f() { $inspect.trace(); g("no") } let a = $state("yes")'],
])('what the compiler of %s reads as text is ignored with a reason: %s', (file, source) => {
  const { mutants, code } = instrumented(source, { file, operators: ['string-literal'] });
  const reasons = mutants.map(({ edit, ignored }) => [source.slice(edit.start, edit.end), ignored]);
  expect(Object.fromEntries(reasons)).toEqual({
    '"no"': expect.stringContaining('compiler'),
    '"yes"': undefined,
  });
  expect(code).not.toMatch(/\("no"\)\)|;\$inspect/);
});

test('Svelte declarations and runes stay in place, while other statements can be removed', () => {
  const source = `<script>$: a = b; $: c.d = b; $effect(e(f()));
    class G { constructor() { this.h = $state(); this.i = j(); } }</script>`;
  const operators = ['remove-statement', 'remove-call'];
  const { mutants } = instrumented(source, { file: 'a.svelte', operators });
  const textsOf = (chosen) => chosen.map(({ edit }) => source.slice(edit.start, edit.end));
  expect(textsOf(mutants.filter(({ ignored }) => ignored))).toEqual([
    'a = b;',
    '$effect(e(f()))',
    'this.h = $state();',
  ]);
  expect(textsOf(mutants.filter(({ ignored }) => !ignored))).toEqual([
    'c.d = b;',
    '$effect(e(f()));',
    'this.i = j();',
  ]);
});

test('a forced condition is not assumed harmless where reading a name subscribes to it', () => {
  const watches = (file) => instrumented('if (count > 0) f()', { file }).code.includes('.saw(');
  expect([watches('a.js'), watches('a.svelte.js')]).toEqual([true, false]);
});
