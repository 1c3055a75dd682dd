export const PLUGIN_NAME = 'flipmut';

/** Set on the global object once flipmut itself is loading the Vitest config. */
export const ACTIVE = Symbol.for('flipmut.active');
