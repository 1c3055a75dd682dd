// Node 22 cannot `require` an ES module in the thread of a module loader, where no Jest runs.
import threads = require('node:worker_threads');

try {
  require('./preload.js');
} catch (error) {
  if (threads.isMainThread) throw error;
}
