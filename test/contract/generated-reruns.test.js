// Slow, so it runs only where a number of projects is asked for.
import { describe, expect, test } from 'vitest';
import { compareWithRealEdits } from '../support/generator.js';
import { jest27, toolchains } from '../support/toolchains.js';

const first = Number(process.env.FLIPMUT_FIRST_SEED ?? 1);
const projects = Number(process.env.FLIPMUT_PROJECTS ?? 0);

describe.runIf(projects > 0).each([toolchains.vitest4, jest27])('$title', (toolchain) => {
  test.each(Array.from({ length: Math.max(projects, 1) }, (_, at) => first + at))(
    'generated project %i has the verdicts of real edits on the rerun tier',
    { timeout: 900_000 },
    async (seed) => {
      const vitest = { pool: 'vmThreads' };
      const { count, wrong } = await compareWithRealEdits(toolchain, seed, { vitest });
      console.log(`${count} verdicts compared`);
      expect(count).toBeGreaterThan(10);
      expect(wrong).toEqual([]);
    },
  );
});
