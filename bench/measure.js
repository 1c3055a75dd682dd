import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { workspace } from './layout.js';

const TICKS_PER_SECOND = 100;
const PAGE_BYTES = 4096;
const CACHES = ['.flipmut', 'node_modules/.cache', 'node_modules/.vite', '.stryker-tmp'];

function processesInSession(session) {
  return fs.readdirSync('/proc').flatMap((pid) => {
    if (!/^\d+$/.test(pid)) return [];
    try {
      const stat = fs.readFileSync(`/proc/${pid}/stat`, 'utf8');
      const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
      if (Number(fields[3]) !== session) return [];
      const cpu = (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND;
      return [{ pid, cpu, bytes: Number(fields[21]) * PAGE_BYTES }];
    } catch {
      return []; // It ended between the listing and the read.
    }
  });
}

/**
 * Runs an installed command, or a script by its absolute path, with cold caches and measures its whole process tree (Linux only). Sampling
 * misses a process's last moments and the shell's `times` misses workers that nobody waited for,
 * so the CPU figure is the larger of the two.
 */
export async function measure(cwd, command, args, { keepCaches = false, mayFail = false } = {}) {
  const temp = path.join(workspace, 'temp');
  for (const cache of keepCaches ? [] : [temp, ...CACHES]) {
    fs.rmSync(path.resolve(cwd, cache), { recursive: true, force: true });
  }
  fs.mkdirSync(temp, { recursive: true });
  const program = path.isAbsolute(command)
    ? [process.execPath, command]
    : [`node_modules/.bin/${command}`];
  const log = path.join(workspace, `${path.basename(cwd)}.${path.basename(command)}.log`);
  const script = '"$@" >"$0" 2>&1; code=$?; times; exit $code';
  const started = performance.now();
  const child = spawn('bash', ['-c', script, log, ...program, ...args], {
    cwd,
    detached: true,
    env: { ...process.env, TMPDIR: temp, NO_COLOR: '1' },
  });
  const interrupt = () => process.kill(-child.pid, 'SIGINT');
  process.once('SIGINT', interrupt);

  const cpuByProcess = new Map();
  let peakBytes = 0;
  const sampler = setInterval(() => {
    const tree = processesInSession(child.pid);
    for (const { pid, cpu } of tree) cpuByProcess.set(pid, cpu);
    peakBytes = Math.max(peakBytes, sum(tree.map(({ bytes }) => bytes)));
  }, 100);
  let times = '';
  child.stdout.on('data', (chunk) => (times += chunk));
  const code = await new Promise((resolve) => child.on('close', resolve));
  const wall = (performance.now() - started) / 1000;
  clearInterval(sampler);
  process.off('SIGINT', interrupt);
  if (code !== 0 && !mayFail) throw new Error(`${command} ended with code ${code}; see ${log}`);

  const waited = [...times.matchAll(/(\d+)m([\d.]+)s/g)].map(([, m, s]) => m * 60 + Number(s));
  const cpu = Math.max(sum(waited), sum([...cpuByProcess.values()]));
  return { wall, cpu, megabytes: peakBytes / 2 ** 20 };
}

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export const geometricMean = (numbers) => Math.exp(sum(numbers.map(Math.log)) / numbers.length);

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
