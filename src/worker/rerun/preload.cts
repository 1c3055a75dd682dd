// Preloaded into each Node process and thread of a rerun worker. Node 22 cannot `require` an ES
// module in the thread of a module loader, which runs no tests and can go without.
import threads = require('node:worker_threads');

try {
  (require('./notes.js') as typeof import('./notes.ts')).watchProcess();
} catch (error) {
  if (threads.isMainThread) throw error;
}
