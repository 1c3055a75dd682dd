// Preloaded into each Node process and thread of a rerun worker.
import { RERUN_VARIABLE } from './driver.ts';
import { watchNetwork, watchStrayCode } from './notes.ts';

watchStrayCode();
// The runner's main process has servers of its own, as for a browser.
if (!process.env[RERUN_VARIABLE]) watchNetwork();
