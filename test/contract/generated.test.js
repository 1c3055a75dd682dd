import { expect, test } from 'vitest';
import { compareWithRealEdits } from '../support/generator.js';
import { onBothRunners } from '../support/project.js';

const first = Number(process.env.FLIPMUT_FIRST_SEED ?? 1);
const projects = Number(process.env.FLIPMUT_PROJECTS ?? 1);
const seeds = Array.from({ length: projects }, (_, at) => first + at);

onBothRunners((toolchain) => {
  test.each(seeds)(
    'generated project %i has the verdicts of real edits',
    { timeout: 900_000 },
    async (seed) => {
      const { count, wrong } = await compareWithRealEdits(toolchain, seed);
      if (projects > 1) console.log(`${count} verdicts compared`);
      expect(count).toBeGreaterThan(0);
      expect(wrong).toEqual([]);
    },
  );
});
