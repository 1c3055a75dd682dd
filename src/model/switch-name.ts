/**
 * The name by which instrumented code reaches the runtime. It starts with `mock` because Jest lets
 * a `jest.mock` factory use no other outside variable.
 */
export const SWITCH = 'mock$flipmut';
