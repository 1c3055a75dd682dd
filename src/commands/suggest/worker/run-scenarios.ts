// Runs scenarios in a worker. A test file's stand-in declares one test for each job, so that the
// runner itself gives every job the hooks, mocks and clean-up of its neighbours.
import { hash } from 'node:crypto';
import timersModule from 'node:timers';
import type { WorkerSetup } from '../../../model/run.ts';
import { realNow } from '../../../worker/clock.ts';
import { confinement, prepareConfinement } from '../../../worker/confinement.ts';
import { copyThrough, isObject, OPAQUE, type Data } from '../../../worker/data.ts';
import type { AnyFunction } from '../../../worker/patch.ts';
import type { WorkerRuntime } from '../../../worker/worker.ts';
import { enterLuck, enterOtherDay, enterOtherTimeZone, steerRandom } from './elsewhere.ts';
import { hasProperties, lensFor, read, receiversIn, statusKeyOf } from './lens.ts';
import { MockCalls, type CallLists } from './mocks.ts';
import { isVueWrapper, pageOf } from './page.ts';
import {
  isFailure,
  type Batch,
  type CompiledScenario,
  type Ending,
  type Job,
  type JobResult,
  type Report,
  type Trace,
} from './protocol.ts';
import { partsOfResponse } from './response.ts';
import { Tracer } from './tracer.ts';
import { setImmediate, setTimeout as setRealTimeout } from '../../../worker/timers.ts';

// The worker's own timer, which skips ahead when nothing else is left to wait for.
const { setTimeout, clearTimeout } = timersModule;
const { stringify } = JSON;
const { timeOrigin } = performance;

/** A negative timeout stops a run as soon as its steps are used up. */
const FUEL = { steps: 500_000, timeoutSeconds: -1 };
const NO_MUTANT = -1;
const MAX_WAIT_MILLISECONDS = 4000;
const NO_TIMEOUT = 2 ** 31 - 1;
const MAX_CALLS = 12;
const JOB_NAME = /flipmut job (\d+)$/;
const UNHANDLED = ['uncaughtException', 'unhandledRejection'];

/** What the stand-in hands over. `declare` is added here, for it to call in each of its scopes. */
interface StandIn {
  realm: typeof globalThis;
  api: Record<'beforeAll' | 'beforeEach' | 'afterAll', AnyFunction> & {
    test: AnyFunction & { skip: AnyFunction };
    expect: AnyFunction & { getState(): { currentTestName?: string } };
  };
  load: AnyFunction;
  element?: AnyFunction;
  declare?(scope: number, names: object): void;
}

type Variables = [name: string, value: unknown][];

const broken = (ending: Ending): Report => ({ ending, value: OPAQUE, variables: [], calls: [] });

const valuesOf = (holder: object, names: string[]): Variables =>
  names.map((name) => [name, read(holder, name)]);

/** Keeps unhandled errors from the test runner, until the function that it returns is called. */
function divertUnhandled(onError: () => void): () => void {
  const emitter: NodeJS.EventEmitter = process;
  const saved = UNHANDLED.map((event) => ({ event, listeners: emitter.listeners(event) }));
  for (const event of UNHANDLED) emitter.removeAllListeners(event).on(event, onError);
  return () => {
    for (const { event, listeners } of saved) {
      emitter.removeAllListeners(event);
      for (const listener of listeners) emitter.on(event, listener as AnyFunction);
    }
  };
}

/** Gives up on work that waits for something that never comes. */
function patiently(
  work: () => Promise<unknown>,
  realLimit = MAX_WAIT_MILLISECONDS,
): Promise<unknown> {
  let timers: NodeJS.Timeout[];
  return new Promise((resolve, reject) => {
    timers = [
      setTimeout(resolve, MAX_WAIT_MILLISECONDS),
      setRealTimeout(resolve, realLimit).unref(),
    ];
    work().then(resolve, reject);
  }).finally(() => timers.forEach(clearTimeout));
}

class Jobs {
  readonly results: (JobResult | undefined)[] = [];
  readonly #switch: WorkerRuntime['switch'];
  readonly #batch: Batch;
  readonly #standIn: StandIn;
  readonly #tracer: Tracer;
  readonly #copy: (value: unknown) => Data;
  readonly #declared = new Set<number>();
  #undo: (() => void)[] = [];
  #loadObstacle: string | undefined;

  constructor(runtime: WorkerRuntime, setup: WorkerSetup, batch: Batch, standIn: StandIn) {
    const lens = lensFor(batch);
    this.#switch = runtime.switch;
    this.#batch = batch;
    this.#standIn = standIn;
    this.#tracer = new Tracer(setup);
    this.#copy = (value) => copyThrough(lens, value);
    // The first hook of the file, so that the mutant is on while the others run.
    standIn.api.beforeEach(() => {
      const [, position] = JOB_NAME.exec(standIn.api.expect.getState().currentTestName ?? '') ?? [];
      if (position) this.#begin(batch.jobs[Number(position)]!);
    });
    standIn.api.afterAll(() => this.#end());
  }

  declare(scope: number, names: object): void {
    const { jobs, scenarios, isPlain, imports } = this.#batch;
    const { api, realm } = this.#standIn;
    const isFirstRow = !this.#declared.has(scope) && this.#declared.add(scope);
    const own = [...jobs.entries()].filter(
      ([, job]) => isFirstRow && scenarios[job.scenario]?.scope === scope,
    );
    const runAll = async (): Promise<void> => {
      for (const [position, job] of own) {
        this.#begin(job);
        await this.#run(position, job, names);
      }
    };
    if (imports.length > 0) api.beforeAll(() => this.#load(names), NO_TIMEOUT);
    // A suite without tests is an error.
    if (own.length === 0) api.test.skip('flipmut', () => {});
    else if (isPlain && !('document' in realm)) api.test('flipmut', runAll, NO_TIMEOUT);
    else
      for (const [position, job] of own)
        api.test(`flipmut job ${position}`, () => this.#run(position, job, names), NO_TIMEOUT);
  }

  /** A module that no test loads may be a script, which acts as it loads. */
  async #load(names: object): Promise<void> {
    Object.assign(confinement, { level: 'exits', refused: undefined });
    try {
      for (const { local, imported, specifier } of this.#batch.imports) {
        const module: object = await this.#standIn.load(specifier);
        Reflect.set(names, local, imported === '*' ? module : read(module, imported));
      }
    } catch {
      confinement.refused ??= 'fails';
    }
    confinement.level = 'off';
    this.#loadObstacle = confinement.refused && `${confinement.refused} as it loads`;
  }

  #begin({ on }: Job): void {
    this.#end();
    this.#switch.fuel.fill(FUEL);
    this.#switch.active = typeof on === 'number' ? on : NO_MUTANT;
    this.#undo =
      on === 'elsewhere'
        ? [enterOtherDay(this.#standIn.realm), enterOtherTimeZone(), enterLuck('high')]
        : [enterLuck('low')];
    if (on === 'original') this.#undo.push(this.#tracer.start(this.#switch));
  }

  #end(): void {
    for (const undo of this.#undo.splice(0)) undo();
    Object.assign(this.#switch, { active: NO_MUTANT, recorder: undefined });
    this.#switch.fuel.fill(undefined);
  }

  async #run(position: number, job: Job, names: object): Promise<void> {
    const started = realNow();
    if (timeOrigin + started > this.#batch.deadline) return;
    const scenario = this.#batch.scenarios[job.scenario]!;
    let hasUnhandled = false;
    const restore = divertUnhandled(() => (hasUnhandled = true));
    const seen = this.#loadObstacle
      ? { report: broken('breaks'), obstacle: this.#loadObstacle }
      : await this.#observe(scenario, names, job);
    // Node reports an unhandled rejection only once the turn is over.
    await new Promise((resolve) => setImmediate(resolve));
    restore();
    const report = hasUnhandled ? broken('breaks') : seen.report;
    const digest = hash('sha1', stringify(report), 'base64');
    const news = digest === job.known ? undefined : report;
    this.results[position] = { ...seen, digest, report: news, milliseconds: realNow() - started };
  }

  async #observe(
    scenario: CompiledScenario,
    names: object,
    { on, patience }: Job,
  ): Promise<Pick<JobResult, 'trace' | 'obstacle'> & { report: Report }> {
    const { fuel } = this.#switch;
    const [{ own, readByTests }, isTraced] = [this.#batch, on === 'original'];
    const watched = (): Variables => valuesOf(names, scenario.watched);
    const mocks = new MockCalls(() => [...watched(), ...valuesOf(names, scenario.holders)]);
    const fixtures = isTraced ? Object.fromEntries(this.#copies(watched())) : {};
    let [report, trace]: [Report, Trace?] = [broken('hangs')];
    const run = {
      ...this.#standIn,
      locals: {},
      tearDown: async (): Promise<void> => {},
      isPromise: (it: unknown) => hasProperties(it) && typeof read(it, 'then') === 'function',
      endSetUp: () => isTraced && this.#tracer.endStage(),
      look: async (ending: Ending, value: unknown): Promise<void> => {
        if (fuel.empty) return;
        if (isTraced) this.#tracer.endStage();
        const locals = valuesOf(run.locals, Object.keys(run.locals));
        const variables = [...locals, ...watched()];
        const parts =
          isObject(value) && statusKeyOf(value, readByTests)
            ? await partsOfResponse(value, own)
            : [];
        report = this.#reportOn(ending, value, [...parts, ...variables], mocks.since(locals));
        if (!isTraced) return;
        const receivers = [[undefined, value] as const, ...variables].flatMap(([name, it]) =>
          receiversIn(name, it, own),
        );
        const answers = await mocks.answers(this.#copy);
        trace = { ...this.#tracer.finish(), fixtures, receivers, answers };
      },
    };
    Object.assign(confinement, { level: scenario.confinement, refused: undefined });
    // Writing a stack reads source maps, which would count as the code's use of the file system.
    if (scenario.confinement === 'all') this.#standIn.realm.Error.stackTraceLimit = 0;
    const text = `with ($names) return async ($run) => { "use strict"; ${scenario.code} }`;
    const start = async () => new this.#standIn.realm.Function('$names', text)(names)(run);
    await patiently(start, patience).catch(() => {
      report = broken(fuel.empty ? 'hangs' : 'breaks');
    });
    confinement.level = 'off';
    fuel.fill(FUEL);
    await patiently(run.tearDown).catch(() => {});
    return { report, trace, obstacle: confinement.refused };
  }

  /** A Vue component stands as the events that it has emitted. */
  #copies(variables: Variables): [string, Data][] {
    return variables.flatMap(([name, value]): [string, Data][] => {
      if (typeof value === 'function') return [];
      if (!isVueWrapper(value)) return [[name, this.#copy(value)]];
      return Object.entries(value.emitted()).map(([event, payloads]) => [
        `${name}.emitted(${stringify(event)})`,
        this.#copy(payloads),
      ]);
    });
  }

  #reportOn(ending: Ending, value: unknown, variables: Variables, calls: CallLists): Report {
    const { realm, api } = this.#standIn;
    const hasMatchers = (): boolean => Boolean(read(api.expect(0), 'toBeInTheDocument'));
    return {
      ending,
      value: this.#copy(isVueWrapper(value) ? undefined : value),
      errorClass: isFailure(ending) && isObject(value) ? value.constructor?.name : undefined,
      statusKey: statusKeyOf(value, this.#batch.readByTests),
      variables: this.#copies(variables),
      calls: calls.map(([path, lists]) => [
        path,
        lists.map((args, position) => (position < MAX_CALLS ? args.map(this.#copy) : [])),
      ]),
      page: 'document' in realm ? pageOf(realm, variables, hasMatchers()) : undefined,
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
  prepareConfinement(standIn.realm);
  steerRandom(standIn.realm);
  const jobs = new Jobs(runtime, setup, batch, standIn);
  standIn.declare = (scope, names) => jobs.declare(scope, names);
  return jobs.results;
}
