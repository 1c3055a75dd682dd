import fc from 'fast-check';
import { test } from 'vitest';
import { expectFaithful } from '../support/execute.js';
import { programs } from '../support/programs.js';

const USUAL_RUNS = 40;
/** Only a longer run than usual draws new programs each time. */
const runs = Number(process.env.FLIPMUT_PROPERTY_RUNS ?? USUAL_RUNS);

test(
  'instrumented programs act like the original, and with a mutant on like its plain edit',
  { timeout: 0 },
  async () => {
    const property = fc.asyncProperty(
      programs,
      async (source) => void (await expectFaithful(source)),
    );
    await fc.assert(property, { numRuns: runs, ...(runs <= USUAL_RUNS && { seed: 1 }) });
  },
);
