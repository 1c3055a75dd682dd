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
function timeOf(code, prepare = () => {}) {
  const context = vm.createContext();
  prepare(context);
  const work = vm.runInContext(`(() => { ${code}; return work; })()`, context);
  const once = () => {
    const started = process.cpuUsage();
    work();
    return process.cpuUsage(started).user / 1000;
  };
  return Math.min(once(), once(), once());
}

export function run() {
  const rows = Object.entries(LOOPS).map(([name, source]) => {
    const numbering = new Numbering();
    const settings = { selects: selectOperators([]), skippedNoise: [] };
    const { code } = instrument('a.js', source, settings, numbering);
    const withSwitch = (recorder) =>
      timeOf(code, (context) => Object.assign(new Switch(), { recorder }).installIn(context));
    const [original, instrumented] = [timeOf(source), withSwitch(undefined)];
    const recorded = withSwitch(new Recorder(numbering.mutants, numbering.probes));
    return {
      Loop: name,
      Original: `${Math.round(original)} ms`,
      Instrumented: times(instrumented / original),
      Recorded: times(recorded / original),
      'Recorded against instrumented': times(recorded / instrumented),
    };
  });
  printTable('A hot loop', rows);
}
