// The worker's side of adapting tests. A test file's stand-in declares one test for each job, so
// that the runner itself gives every job the hooks, mocks and clean-up of its neighbours.
import { hash } from 'node:crypto';
import timers from 'node:timers';
import { types } from 'node:util';
import type { WorkerSetup } from '../../../model/run.ts';
import { realNow } from '../../../worker/clock.ts';
import type { AnyFunction } from '../../../worker/patch.ts';
import { Recorder } from '../../../worker/recorder.ts';
import { setImmediate } from '../../../worker/timers.ts';
import type { WorkerRuntime } from '../../../worker/worker.ts';
import { isFailure } from './differences.ts';
import { enterLuck, enterOtherDay, enterOtherTimeZone, steerRandom } from './elsewhere.ts';
import { answerOf, mocksIn, type Mock } from './mocks.ts';
import { NO_MUTANT } from './modules.ts';
import {
  encode,
  type Batch,
  type Comparison,
  type Job,
  type JobResult,
  type Observation,
  type Trace,
} from './observation.ts';
import { divertUnhandled } from './observe.ts';
import { isVueWrapper, pageOf } from './page.ts';
import { isObject, read, Snapshotter, UNDEFINED, type ValueSnapshot } from './snapshot.ts';
import { Traps } from './traps.ts';

// The worker's own timer, which skips ahead when nothing else is left to wait for.
const { setTimeout, clearTimeout } = timers;

/** A negative timeout stops a run as soon as its steps are used up. */
const FUEL = { steps: 500_000, timeoutSeconds: -1 };
const MAX_WAIT_MILLISECONDS = 4000;
const NO_TIMEOUT = 2 ** 31 - 1;
const MAX_CALLS = 12;
const MAX_COMPARISONS = 4;
const JOB_NAME = /flipmut job (\d+)$/;

const traps = new Traps();

/** What the stand-in hands over. `declare` is added here, for it to call in each of its scopes. */
interface StandIn {
  realm: typeof globalThis;
  api: Record<'test' | 'beforeEach' | 'afterAll', AnyFunction> & {
    expect: AnyFunction & { getState(): { currentTestName?: string } };
  };
  load: AnyFunction;
  element?: AnyFunction;
  declare?(scope: number, names: object): void;
}

type Variables = [name: string, value: unknown][];

const broken = (ending: 'hangs' | 'breaks'): Observation => ({
  ending,
  value: UNDEFINED,
  variables: new Map(),
  calls: new Map(),
});

function operandOf(value: unknown): number | string | undefined {
  const plain = types.isDate(value) ? value.getTime() : value;
  if (typeof plain === 'string') return plain.length <= 60 ? plain : undefined;
  return Number.isFinite(plain) ? (plain as number) : undefined;
}

const valuesOf = (holder: object, names: string[]): Variables =>
  names.map((name) => [name, read(holder, name)]);

class Jobs {
  readonly results: (JobResult | undefined)[] = [];
  readonly #runtime: WorkerRuntime;
  readonly #batch: Batch;
  readonly #standIn: StandIn;
  readonly #recorder: Recorder;
  readonly #hidden: Set<string>;
  readonly #snapshotter: Snapshotter;
  readonly #compiled = new Map<number, AnyFunction>();
  readonly #deadline: number;
  #comparisons: Comparison[] = [];
  #undo: (() => void)[] = [];

  constructor(runtime: WorkerRuntime, setup: WorkerSetup, batch: Batch, standIn: StandIn) {
    this.#runtime = runtime;
    this.#batch = batch;
    this.#standIn = standIn;
    this.#recorder = new Recorder(setup.mutantCount, setup.probeCount);
    this.#hidden = new Set(batch.hidden);
    this.#snapshotter = new Snapshotter(this.#hidden, batch.hasLocalDates);
    this.#deadline = realNow() + batch.milliseconds;
    // The first hook of the file, so that the mutant is on while the others run.
    standIn.api.beforeEach(() => {
      const [, position] = JOB_NAME.exec(standIn.api.expect.getState().currentTestName ?? '') ?? [];
      if (position) this.#begin(batch.jobs[Number(position)]!);
    });
    standIn.api.afterAll(() => this.#end());
  }

  declare(scope: number, names: object): void {
    const { jobs, scenarios, isPlain } = this.#batch;
    const { api, realm } = this.#standIn;
    const own = [...jobs.keys()].filter((it) => scenarios[jobs[it]!.scenario]!.scope === scope);
    const runAll = async (): Promise<void> => {
      for (const position of own) {
        this.#begin(jobs[position]!);
        await this.#run(position, names);
      }
    };
    // A suite without tests is an error.
    if (own.length === 0) (Reflect.get(api.test, 'skip') as AnyFunction)('flipmut', () => {});
    else if (isPlain && !('document' in realm)) api.test('flipmut', runAll, NO_TIMEOUT);
    else
      for (const position of own)
        api.test(`flipmut job ${position}`, () => this.#run(position, names), NO_TIMEOUT);
  }

  #begin({ on }: Job): void {
    this.#end();
    const control = this.#runtime.switch;
    control.fuel.fill(FUEL);
    control.active = typeof on === 'number' ? on : NO_MUTANT;
    control.recorder = on === 'original' ? this.#recorder : undefined;
    this.#undo =
      on === 'elsewhere'
        ? [enterOtherDay(this.#standIn.realm), enterOtherTimeZone(), enterLuck('high')]
        : [enterLuck('low')];
    if (on !== 'original') return;
    this.#recorder.harvest();
    this.#recorder.counts.fill(0);
    this.#comparisons = [];
    const counts = new Map<number, number>();
    const { apply } = control;
    control.apply = (...args) => {
      const [left, right, operator, mutant] = [
        operandOf(args[0]),
        operandOf(args[1]),
        args[2],
        args[3],
      ];
      const count = counts.get(mutant) ?? 0;
      if (
        /[<>=]/.test(operator) &&
        left !== undefined &&
        right !== undefined &&
        count < MAX_COMPARISONS
      ) {
        counts.set(mutant, count + 1);
        this.#comparisons.push({ mutant, left, right });
      }
      return apply.apply(control, args);
    };
    this.#undo.push(() => Reflect.deleteProperty(control, 'apply'));
  }

  #end(): void {
    for (const undo of this.#undo.splice(0)) undo();
    Object.assign(this.#runtime.switch, { active: NO_MUTANT, recorder: undefined });
    this.#runtime.switch.fuel.fill(undefined);
  }

  #compile(position: number, names: object): AnyFunction {
    const text = `with ($names) return async ($run) => { "use strict"; ${this.#batch.scenarios[position]!.code} }`;
    if (!this.#compiled.has(position))
      this.#compiled.set(position, new this.#standIn.realm.Function('$names', text)(names));
    return this.#compiled.get(position)!;
  }

  async #run(position: number, names: object): Promise<void> {
    if (realNow() > this.#deadline) return;
    const job = this.#batch.jobs[position]!;
    const { watched, holders, isChanged } = this.#batch.scenarios[job.scenario]!;
    const { fuel } = this.#runtime.switch;
    const outside = (): Variables => valuesOf(names, [...watched, ...holders]);
    // A mock that is never cleared holds the calls of earlier jobs.
    const earlier = new Map(
      [...mocksIn(outside(), this.#hidden).values()].map((it) => [it, it.mock.calls.length]),
    );
    const fixtures = job.on === 'original' ? this.#snapshots(valuesOf(names, watched)) : undefined;
    let observation = broken('hangs');
    let trace: Trace | undefined;
    let mocks = new Map<string, Mock>();
    const run = {
      ...this.#standIn,
      locals: {},
      tearDown: async (): Promise<void> => {},
      isPromise: (value: unknown) => isObject(value) && typeof read(value, 'then') === 'function',
      look: (ending: Observation['ending'], value: unknown): void => {
        if (fuel.empty) return;
        const locals = valuesOf(run.locals, Object.keys(run.locals));
        const variables = [...locals, ...valuesOf(names, watched)];
        mocks = mocksIn([...locals, ...outside()], this.#hidden);
        const callsOf = (it: Mock): unknown[][] => it.mock.calls.slice(earlier.get(it) ?? 0);
        const calls = [...mocks].map(([path, it]): [string, unknown[][]] => [path, callsOf(it)]);
        observation = this.#observe(ending, value, variables, calls);
        if (fixtures) trace = this.#trace(fixtures, value, variables);
      },
    };

    let hasUnhandled = false;
    const restore = divertUnhandled(() => (hasUnhandled = true));
    Object.assign(traps, { level: isChanged ? 'loading' : 'off', caught: undefined });
    await this.#patiently(async () => this.#compile(job.scenario, names)(run)).catch(() => {
      observation = broken(fuel.empty ? 'hangs' : 'breaks');
    });
    traps.level = 'off';
    fuel.fill(FUEL);
    for (const [path, it] of trace ? mocks : []) {
      const first = earlier.get(it) ?? 0;
      if (it.mock.calls.length <= first) continue;
      const { value, isAsync } = await answerOf(it, first);
      trace!.answers.set(path, { value: this.#snapshotter.take(value), isAsync });
    }
    await this.#patiently(run.tearDown).catch(() => {});
    // Node reports an unhandled rejection only once the turn is over.
    await new Promise((resolve) => setImmediate(resolve));
    restore();

    const text = encode(hasUnhandled ? broken('breaks') : observation);
    const digest = hash('sha1', text, 'base64');
    this.results[position] = {
      digest,
      observation: digest === job.known ? undefined : text,
      trace: trace && encode(trace),
      obstacle: traps.caught,
    };
  }

  /** Gives up on work that waits for something that never comes. */
  #patiently(work: () => Promise<unknown>): Promise<unknown> {
    let timer: NodeJS.Timeout;
    return new Promise((resolve, reject) => {
      timer = setTimeout(resolve, MAX_WAIT_MILLISECONDS);
      work().then(resolve, reject);
    }).finally(() => clearTimeout(timer));
  }

  #snapshots(variables: Variables): Map<string, ValueSnapshot> {
    const visible = variables.flatMap(([name, value]): Variables => {
      if (typeof value === 'function') return [];
      if (!isVueWrapper(value)) return [[name, value]];
      return Object.entries(value.emitted()).map(([event, payloads]) => [
        `${name}.emitted(${JSON.stringify(event)})`,
        payloads,
      ]);
    });
    return new Map(visible.map(([name, value]) => [name, this.#snapshotter.take(value)]));
  }

  #observe(
    ending: Observation['ending'],
    value: unknown,
    variables: Variables,
    calls: [string, unknown[][]][],
  ): Observation {
    const { realm, api } = this.#standIn;
    const take = (it: unknown): ValueSnapshot => this.#snapshotter.take(it);
    const hasMatchers = (): boolean => Boolean(read(api.expect(0) as object, 'toBeInTheDocument'));
    return {
      ending,
      value: isVueWrapper(value) ? UNDEFINED : take(value),
      errorClass: isFailure(ending) && isObject(value) ? value.constructor?.name : undefined,
      variables: this.#snapshots(variables),
      calls: new Map(
        calls.map(([path, lists]) => [
          path,
          lists.map((args, position) => (position < MAX_CALLS ? args.map(take) : [])),
        ]),
      ),
      page: 'document' in realm ? pageOf(realm, variables, hasMatchers()) : undefined,
    };
  }

  #trace(fixtures: Trace['fixtures'], value: unknown, variables: Variables): Trace {
    const receivers = [[undefined, value] as const, ...variables]
      .flatMap(([name, held]) =>
        isVueWrapper(held) ? [] : this.#snapshotter.receiversIn(held, name),
      )
      .map((it) => ({
        ...it,
        methods: it.methods.filter(([name]) => this.#batch.methods.includes(name)),
      }));
    return {
      ...this.#recorder.harvest(),
      probes: this.#recorder.probes(),
      comparisons: this.#comparisons,
      fixtures,
      answers: new Map(),
      receivers: receivers.filter(({ methods }) => methods.length > 0),
    };
  }
}

/** The reply fills up as the runner goes through the tests that the stand-in then declares. */
export function perform(
  runtime: WorkerRuntime,
  setup: WorkerSetup,
  batch: Batch,
  standIn: StandIn,
): (JobResult | undefined)[] {
  traps.armExits();
  steerRandom(standIn.realm);
  const jobs = new Jobs(runtime, setup, batch, standIn);
  standIn.declare = (scope, names) => jobs.declare(scope, names);
  return jobs.results;
}
