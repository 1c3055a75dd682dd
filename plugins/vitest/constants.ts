export const PLUGIN_NAME = 'flipmut';

/** Set on the global object once flipmut itself is loading the Vitest config. */
export const ACTIVE = Symbol.for('flipmut.active');

/** Tells the reporter of a plain run which test files to keep. */
export const SELECTION_VARIABLE = 'FLIPMUT_VITEST_SELECTION';
