// How much instrumenting, and recording, slow code that does nothing but compute.
import vm from 'node:vm';
import { instrument, Numbering } from '../dist/src/mutate/instrument.js';
import { selectOperators } from '../dist/src/mutate/operators/selection.js';
import { Recorder } from '../dist/src/worker/recorder.js';
import { Switch } from '../dist/src/worker/switch.js';
import { printTable, times } from './print.js';

const LOOPS = {
  Arithmetic: `function work() {
    let sum = 0;
    for (let i = 0; i < 5e6; i++) {
      if (i % 3 === 0 || i % 5 === 0) sum = (sum + i * 2) % 1000003;
    }
    return sum;
  }`,
  'Objects and calls': `const items = Array.from({ length: 1000 }, (_, i) => ({ size: i, kind: i % 2 ? 'a' : 'b' }));
  const weigh = (item) => (item.kind === 'a' && item.size > 10 ? item.size - 1 : 0);
  function work() {
    let sum = 0;
    for (let round = 0; round < 3000; round++) for (const item of items) sum += weigh(item);
    return sum;
  }`,
};

/** The best of three, in CPU milliseconds. */
function timeOf(code, context) {
  const text = `(() => { ${code}; return work; })()`;
  const work = context ? vm.runInContext(text, context) : vm.runInThisContext(text);
  const once = () => {
    const started = process.cpuUsage();
    work();
    return process.cpuUsage(started).user / 1000;
  };
  return Math.min(once(), once(), once());
}

export function run() {
  const control = new Switch();
  const rows = [undefined, vm.createContext()].flatMap((context) => {
    control.installIn(context);
    return Object.entries(LOOPS).map(([name, source]) => {
      const numbering = new Numbering();
      const settings = { selects: selectOperators([]), skippedNoise: [] };
      const { code } = instrument('a.js', source, settings, numbering);
      control.entered = new Uint8Array(numbering.probes);
      control.recorder = undefined;
      const [original, instrumented] = [timeOf(source, context), timeOf(code, context)];
      control.recorder = new Recorder(numbering.mutants, numbering.probes);
      return {
        Loop: name,
        Realm: context ? "Another, as Jest's" : "The worker's, as Vitest's",
        Original: `${Math.round(original)} ms`,
        Instrumented: times(instrumented / original),
        Recorded: times(timeOf(code, context) / original),
      };
    });
  });
  printTable('A hot loop', rows);
}
