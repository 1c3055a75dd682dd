// Node 22 cannot `require` an ES module in the thread of a module loader. What such a thread reads
// unseen shows in the run with broken sources, so it can go without the preload.
import threads = require('node:worker_threads');

try {
  require('./plain-preload.js');
} catch (error) {
  if (threads.isMainThread) throw error;
}
