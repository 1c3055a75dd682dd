/**
 * The name by which instrumented code reaches the runtime. It starts with `mock` because Jest lets
 * a `jest.mock` factory use no other outside variable.
 */
export const SWITCH = 'mock$flipmut';

/** Whether a transform dropped the instrumented text, as one that reads the file itself does. */
export const hasLostMutants = (given: string, output: string): boolean =>
  given.includes(SWITCH) && !output.includes(SWITCH);
