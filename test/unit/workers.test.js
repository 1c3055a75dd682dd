// The engine's side of its workers, against peers in this process that speak the same protocol.
import net from 'node:net';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Engine } from '../../src/execute/engine.ts';
import { guardOrders } from '../../src/execute/run-settings.ts';
import { Scheduler } from '../../src/execute/scheduler.ts';
import { ReachIndex } from '../../src/verdict/reach.ts';
import { Processes } from '../../src/execute/processes.ts';
import { Profiler } from '../../src/execute/profiler.ts';
import { Interrupted } from '../../src/execute/worker.ts';
import { onMessage, send } from '../../src/worker/messages.ts';
import { instrumented } from '../support/execute.js';
import { createFolder } from '../support/project.js';
import { fails, outcomeOf } from '../support/simulation.js';

/** Higher than any real process's, so that a stray kill can hit nothing. */
const FIRST_PID = 2 ** 30;

/** `answer` gets each request and its peer. */
function runnerWith(answer, names = ['a']) {
  const root = createFolder(Object.fromEntries([...names, 'pick.js'].map((name) => [name, ''])));
  const peers = [];
  const kill = vi
    .spyOn(process, 'kill')
    .mockImplementation((pid) => peers[pid - FIRST_PID].socket.destroy());
  onTestFinished(() => kill.mockRestore());
  const runner = {
    root,
    testFiles: names.map((name) => ({ path: path.join(root, name), project: '', environment: '' })),
    supportFiles: new Set(),
    setup: { inputs: () => [] },
  };
  runner.warm = {
    tiers: ['flip', 'reload'],
    cacheDirectories: ['cache'],
    prepare: vi.fn(async (sources) => [...sources.keys()]),
    bypassedSources: () => [path.join(root, 'pick.js')],
    failuresOf: async () => [],
    describe: () => ({}),
    launch: vi.fn((file, flag) => {
      const preload = new URL(flag.replace('--import=', ''));
      const start = JSON.parse(preload.searchParams.get('start'));
      const socket = net.connect(start.address);
      const peer = {
        socket,
        preload,
        start,
        setups: [],
        requests: [],
        say: (message) => send(socket, message),
      };
      peer.say({ type: 'hello', pid: FIRST_PID + peers.push(peer) - 1, ...file });
      onMessage(socket, ({ type, setup, request }) => {
        if (type === 'setup') return peer.setups.push(setup);
        if (type === 'close') return peer.onClose ? peer.onClose() : socket.destroy();
        peer.requests.push(request);
        const outcome = answer(request, peer);
        if (outcome) peer.say({ type: 'outcome', outcome });
      });
      return new Promise((resolve) => socket.on('error', () => {}).on('close', () => resolve()));
    }),
  };
  return { runner, peers, kill };
}

describe('a worker process', () => {
  function processesWith(answer, scratchDirectory = createFolder()) {
    const { runner, ...rest } = runnerWith(answer);
    const processes = new Processes(runner.warm, { root: runner.root, scratchDirectory });
    onTestFinished(() => processes.close());
    return { ...rest, runner, processes, start: () => processes.start(runner.testFiles[0], 3) };
  }

  test('is set up, told of edits, and ended with the rest', async () => {
    const { start, processes, peers, kill } = processesWith(({ word }) => ({ kind: word }));
    const worker = await start();
    processes.update({ changedFiles: ['b'] });
    expect(await worker.run({ word: 'echo' })).toEqual({ kind: 'echo' });
    const [{ setups, preload, start: told }] = peers;
    expect(setups).toMatchObject([
      { slot: 3 },
      { slot: 3, changedFiles: ['b'], root: setups[0].root },
    ]);
    expect([path.basename(preload.pathname), told.host]).toEqual([
      'worker-preload.js',
      process.pid,
    ]);
    processes.close();
    worker.stop();
    expect([kill.mock.calls, await worker.run({})]).toEqual([
      [[FIRST_PID, 'SIGKILL']],
      { kind: 'crashed' },
    ]);
    await expect(start()).rejects.toBeInstanceOf(Interrupted);
  });

  test('is reached even where the temp folder has too long a name for a socket', async () => {
    const name = `${path.basename(createFolder())}-scratch`;
    const { start, peers } = processesWith(() => {}, path.join('/', 'x'.repeat(100), name));
    await start();
    expect(peers[0].start.address).toBe(`/tmp/${name}.socket`);
  });

  test.each([
    ['gets the time for it', undefined, 0],
    ['is killed after Ctrl-C if that drags on', 'in a hurry', 1],
  ])('that has a teardown %s', async (_, pace, kills) => {
    const { start, processes, peers, kill } = processesWith((_request, peer) => {
      peer.say({ type: 'hasTeardown' });
      return { kind: 'finished' };
    });
    await (await start()).run({});
    const asked = new Promise((resolve) => (peers[0].onClose = resolve));
    const onClosed = vi.fn();
    const closed = processes.close(pace).then(onClosed);
    await asked;
    peers[0].say({ type: 'closing' });
    expect(onClosed).not.toHaveBeenCalled();
    if (!pace) peers[0].socket.destroy();
    await closed;
    expect(kill).toHaveBeenCalledTimes(kills);
  });

  test('that hangs is killed', async () => {
    const { start, kill } = processesWith(() => {});
    const worker = await start();
    expect([await worker.run({}, 1), kill.mock.calls.length]).toEqual([{ kind: 'overdue' }, 1]);
  });

  test('that dies has crashed, and is not killed again', async () => {
    const { start, kill, processes } = processesWith(
      (_request, { socket }) => void socket.destroy(),
    );
    const worker = await start();
    expect([await worker.run({}), await worker.run({})]).toEqual([
      { kind: 'crashed' },
      { kind: 'crashed' },
    ]);
    processes.close();
    expect(kill).not.toHaveBeenCalled();
  });

  test('that breaks down is an error, unless a mutant may be to blame', async () => {
    const { start, kill } = processesWith(
      (_request, { say }) => void say({ type: 'broken', message: 'why' }),
    );
    const worker = await start();
    await expect(worker.run({})).rejects.toThrow('A worker failed: why');
    expect([await worker.run({ afterMutants: true }), kill.mock.calls.length]).toEqual([
      { kind: 'crashed' },
      1,
    ]);
  });

  test('gets three tries to start', async () => {
    const { start, runner } = processesWith(() => {});
    runner.warm.launch
      .mockRejectedValueOnce(new Error('no'))
      .mockRejectedValueOnce(new Error('no'));
    await start();
    runner.warm.launch.mockResolvedValue(undefined);
    await expect(start()).rejects.toThrow('No worker could be started for a: it ended at once');
    expect(runner.warm.launch).toHaveBeenCalledTimes(6);
  });

  test.each([{ project: 'other' }, { path: '/other' }])(
    'that nobody expects is ended: %j',
    async (identity) => {
      const { start, runner, kill } = processesWith(() => {});
      const launch = runner.warm.launch.getMockImplementation();
      runner.warm.launch.mockImplementationOnce((file, flag) =>
        launch({ ...file, ...identity }, flag),
      );
      await start();
      expect(kill.mock.calls).toEqual([[FIRST_PID, 'SIGKILL']]);
    },
  );
});

describe('the engine', () => {
  async function engineWith(describeRun, concurrency = 1) {
    const { runner, peers } = runnerWith((request, peer) =>
      outcomeOf(request, describeRun(request, peer) || {}),
    );
    const source = instrumented('export const a = [true, false];', { file: 'pick.js' });
    const code = { sources: [source], numbering: source.numbering };
    const [{ root }, scratch] = [runner, createFolder()];
    const guardFor = guardOrders(root, scratch);
    const engine = new Engine(runner, {
      root,
      scratch,
      concurrency,
      guardFor,
      invocation: {},
      environment: {},
    });
    onTestFinished(() => engine.close());
    await engine.load(code, { profiler: new Profiler() });
    const recall = {
      baselineOf() {},
      resultOf() {},
      lastKillerOf() {},
      whyPlain() {},
      keepInputs: vi.fn(),
      keepBaseline() {},
      keepResult() {},
    };
    const settings = {
      ...code,
      root: runner.root,
      flakyRuns: 3,
      flaky: 'stop',
      recall,
      isRelated: async () => true,
      onFileDone() {},
    };
    const baseline = () => engine.baseline(settings);
    const judge = async () => {
      const verdicts = [];
      const reach = new ReachIndex(runner.root, (await baseline()).files, source.mutants);
      reach.markBypassed(runner.warm.bypassedSources());
      await new Scheduler(engine.pool, reach, {
        root: runner.root,
        timeoutSeconds: 30,
        recall,
      }).judgeAll(
        source.mutants,
        ({ index }, { verdict: { status } }) => (verdicts[index - 1] = status),
      );
      return verdicts;
    };
    return { engine, runner, peers, code, recall, baseline, judge };
  }

  test('guards every run, and leaves nothing behind', async () => {
    const { engine, runner, peers, recall, judge } = await engineWith(({ mutant }) => ({
      ...(mutant && fails()),
      inputs: ['env:A'],
    }));
    expect(await judge()).toEqual(['Killed', 'RuntimeError', 'RuntimeError']);
    const [{ setups, requests }] = peers;
    const sourceFiles = [path.join(runner.root, 'pick.js')];
    expect(setups).toMatchObject([
      {
        mutantCount: 4,
        probeCount: 2,
        sourceFiles,
        runnerData: sourceFiles,
      },
    ]);
    expect(requests.map(({ guard }) => guard.permits)).toEqual([...Array(3), [], [], []]);
    expect(recall.keepInputs).toHaveBeenCalledWith(runner.testFiles[0], ['env:A']);
    engine.close();
    expect(peers[0].socket.destroyed).toBe(true);
  });

  test('hands edits to the same worker, and is interrupted in between', async () => {
    const { engine, peers, code, baseline, judge } = await engineWith(() => {});
    await judge();
    await engine.pool.halt();
    await expect(baseline()).rejects.toBeInstanceOf(Interrupted);
    const profiler = new Profiler();
    await engine.load(code, { edited: ['edited'], profiler });
    await profiler.phase('again', baseline);
    expect(peers.map(({ setups }) => setups.map(({ changedFiles }) => changedFiles))).toEqual([
      [undefined, ['edited']],
    ]);
    expect(profiler.profile).toMatchObject({
      baseline: { count: 3 },
      phases: { again: expect.any(Number) },
    });
  });
});
