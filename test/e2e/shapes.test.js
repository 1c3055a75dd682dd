// Whole projects in the shapes that teams have. Each combines several, to keep the suite short.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createProject, onBothRunners, onEveryVersion } from '../support/project.js';
import { toolchains } from '../support/toolchains.js';

const { vitest4, jest30 } = toolchains;
const STRINGS = ['--operators=string-literal', '--flaky-runs=1'];

test('Vue components', async () => {
  const project = createProject(vitest4, {
    'vitest.config.mjs': `import vue from '@vitejs/plugin-vue';
      export default { plugins: [vue()], test: { globals: true, environment: 'happy-dom' } };`,
    'src/Badge.vue': `<template>
        <b :title="spare" @click="clicks++">{{ label }} {{ tone }} {{ size }}<Plain /></b>
      </template>
      <script setup lang="ts" generic="T extends Array<string>">
      import { computed, ref } from 'vue';
      import Plain from './Plain.vue';
      const TONE = "tone";
      const { tone = TONE, size = "size" } = defineProps<{ tone?: string; size?: string }>();
      const clicks = ref(0), spare = "spare";
      const label = computed((): string => (clicks.value ? "clicked" : "idle"));
      </script>`,
    'src/Plain.vue': `<script>import Bare from './Bare.vue'; export default { components: { Bare }, data: () => ({ word: "plain" }) };</script>
      <template>!{{ word }}<Bare :on="true" :tags="['tag']" /></template>`,
    'src/Bare.vue': `<template><i v-if="$attrs.on &amp;&amp; $attrs.tags">{{ $attrs.tags[0] }}</i><u v-else>{{ 7 }}</u><s :a="[8]" /></template>`,
    'badge.test.js': `import { createApp, nextTick } from 'vue'; import Badge from './src/Badge.vue';
      test('counts clicks', async () => {
        const host = document.createElement('div');
        createApp(Badge).mount(host);
        expect(host.textContent).toBe('idle tone size!plaintag');
        host.firstChild.click();
        await nextTick();
        expect(host.textContent).toMatch(/^clicked/);
      });`,
  });
  const { verdicts, mutants } = await project.mutate(['--flaky-runs=1']);
  expect(verdicts).toMatchObject({
    '"tone" → ""': 'Ignored',
    '"size" → ""': 'Ignored',
    '"spare" → ""': 'Survived',
    '"clicked" → ""': 'Killed',
    '"idle" → ""': 'Killed',
    '"plain" → ""': 'Killed',
    'clicks++ → ;': 'Killed',
    '++ → --': 'Survived',
    'true → false': 'Killed',
    "'tag' → ''": 'Killed',
    '&amp;&amp; → ||': 'Survived',
    '0 → 1 #2': 'Killed',
    '7 → 8': 'NoCoverage',
    '8 → 9': 'Survived',
  });
  const { id, location } = mutants['"idle" → ""'];
  expect(location.start).toEqual({ line: 10, column: 72 });
  expect(await project.flipmut(['verify', id, mutants['clicks++ → ;'].id])).toMatchObject({
    code: 0,
  });
});

test('Svelte components, with runes and without', async () => {
  const { verdicts } = await createProject(vitest4, {
    'vitest.config.mjs': `import { svelte } from '@sveltejs/vite-plugin-svelte';
      export default { plugins: [svelte()], resolve: { conditions: ['browser'] }, test: { globals: true, environment: 'happy-dom' } };`,
    'src/Badge.svelte': `<script module lang="ts">export const spare: string = "spare";</script>
      <script lang="ts">
        import Old from './Old.svelte';
        import { Counter } from './counter.svelte.js';
        let { tone = $bindable("tone") }: { tone?: string } = $props();
        const counter = new Counter();
        const label = $derived(counter.clicks > 0 ? "clicked" : "idle");
      </script>
      <button onclick={() => counter.clicks++}>{label} {tone} <Old />{#if !tone}{7}{/if}</button>`,
    'src/counter.svelte.js': 'export class Counter { constructor() { this.clicks = $state(0); } }',
    'src/Old.svelte': '<script>export let word = "old"; $: loud = word + "!";</script>{loud}',
    'badge.test.js': `import { flushSync, mount } from 'svelte'; import Badge from './src/Badge.svelte';
      test('counts clicks', () => {
        const target = document.body.appendChild(document.createElement('div'));
        mount(Badge, { target });
        expect(target.textContent).toBe('idle tone old!');
        target.querySelector('button').click();
        flushSync();
        expect(target.textContent).toMatch(/^clicked/);
      });`,
  }).mutate(['--flaky-runs=1']);
  expect(verdicts).toMatchObject({
    '"spare" → ""': 'Survived',
    '"tone" → ""': 'Killed',
    '> → >=': 'Killed',
    '"clicked" → ""': 'Killed',
    '"!" → ""': 'Killed',
    '++ → --': 'Killed',
    '!tone → false': 'Survived',
    '!tone → tone': 'Killed',
    '7 → 8': 'NoCoverage',
    'loud = word + "!"; → ;': 'Ignored',
    'this.clicks = $state(0); → ;': 'Ignored',
  });
});

test('React on jsdom and on happy-dom, with coverage on and no TypeScript installed', async () => {
  const testOn = (environment, name) => `// @vitest${'-'}environment ${environment}
    import { render, screen } from '@testing-library/react'; import { ${name} } from '@/views';
    test.each([1, 2])('renders %i', () => { render(<${name} />); screen.getByText('${environment}'); });`;
  const project = createProject(vitest4, {
    'vitest.config.mjs': undefined,
    'vitest.config.ts': `export default { resolve: { alias: { '@': import.meta.dirname + '/src' } },
      test: { globals: true, coverage: { enabled: true, thresholds: { 100: true } } } };`,
    'flipmut.config.ts': 'export default { mutate: "src" as string };',
    'src/views.tsx': `import { useState } from 'react';
      export const A = () => <p title={"spare"}>{useState<string>("jsdom")[0]}</p>;
      export const B = () => <p>{"happy-dom"}</p>;`,
    'a.test.tsx': testOn('jsdom', 'A'),
    'b.test.tsx': testOn('happy-dom', 'B'),
  });
  fs.unlinkSync(path.join(project.root, 'node_modules/typescript'));
  expect((await project.mutate(STRINGS)).verdicts).toEqual({
    '"spare" → ""': 'Survived',
    '"jsdom" → ""': 'Killed',
    '"happy-dom" → ""': 'Killed',
  });
  expect(project.has('coverage')).toBe(false);
});

test('NestJS-style decorators with their metadata, and rootDir below the package', async () => {
  const { verdicts } = await createProject(jest30, {
    'jest.config.json': '{ "rootDir": "src", "transform": { "\\\\.ts$": "ts-jest" } }',
    'tsconfig.json':
      '{ "compilerOptions": { "target": "es2022", "module": "commonjs", "isolatedModules": true, "experimentalDecorators": true, "emitDecoratorMetadata": true } }',
    'src/app.ts': `import 'reflect-metadata';
      const Injectable = (_name?: string) => (..._target: unknown[]) => {};
      @Injectable() class Store { spare = "spare"; find(): string { return "found"; } }
      @Injectable('route') export class Controller {
        constructor(@Injectable('token') private readonly store: Store) {}
        @Injectable('path') get(): string { return this.store.find(); }
      }`,
    'src/app.spec.ts': `import { Controller } from './app';
      const create = (type) => new type(...(Reflect.getMetadata('design:paramtypes', type) ?? []).map(create));
      test('injects', () => { expect(create(Controller).get()).toBe('found'); });`,
  }).mutate(STRINGS);
  expect(verdicts).toEqual({ '"spare" → ""': 'Survived', '"found" → ""': 'Killed' });
});

onBothRunners((toolchain) => {
  test("in a workspace, one package's tests kill another's mutants", async () => {
    const manifest = (name) => JSON.stringify({ name, main: 'src/index.js' });
    const project = createProject(toolchain, {
      'packages/hoisted/package.json': manifest('hoisted'),
      'packages/hoisted/src/index.js': 'export const a = () => ["npm", "spare"];',
      'packages/nested/package.json': manifest('nested'),
      'packages/nested/src/index.js': 'export const b = "pnpm";',
      'packages/app/package.json': manifest('app'),
      'packages/app/app.test.js': `import { a } from 'hoisted'; import { b } from 'nested';
        test('joins', () => { expect([a()[0], b]).toEqual(['npm', 'pnpm']); });`,
    });
    // npm links a workspace's packages at its root, and pnpm into each package that needs them.
    const at = (file) => path.join(project.root, file);
    fs.symlinkSync(at('packages/hoisted'), at('node_modules/hoisted'), 'junction');
    fs.mkdirSync(at('packages/app/node_modules'));
    fs.symlinkSync(at('packages/nested'), at('packages/app/node_modules/nested'), 'junction');
    expect((await project.mutate(STRINGS)).verdicts).toEqual({
      '"npm" → ""': 'Killed',
      '"spare" → ""': 'Survived',
      '"pnpm" → ""': 'Killed',
    });
  });
});

onEveryVersion((toolchain) => {
  test('every pool, with isolation and without', async () => {
    const pools = ['forks', 'threads', 'vmForks', 'vmThreads'];
    const projects = pools.map((pool) => ({
      test: { name: pool, pool, isolate: pool !== 'forks', include: [`${pool}.test.js`] },
    }));
    const files = pools.flatMap((pool) => [
      [`src/${pool}.js`, `export const word = () => "${pool}";`],
      [
        `${pool}.test.js`,
        `import { expect, test } from 'vitest'; import { word } from './src/${pool}.js';
        test('word', () => expect(word().length).toBeGreaterThan(${pool === 'vmForks' ? -1 : 0}));`,
      ],
    ]);
    const project = createProject(toolchain, Object.fromEntries(files), { vitest: { projects } });
    expect((await project.mutate(STRINGS)).verdicts).toEqual({
      '"forks" → ""': 'Killed',
      '"threads" → ""': 'Killed',
      '"vmForks" → ""': 'Survived',
      '"vmThreads" → ""': 'Killed',
    });
  });
}, 'vitest');
