// Runs before each test file, in whatever pool or browser. Results go back in the tasks' `meta`.
import type * as Api from 'vitest';
import { SWITCH } from '../../../src/model/switch-name.ts';
import { LATE_SWITCH, RealmSwitch, type RealmOrder } from '../../../src/worker/rerun/realm.ts';

/** The key of the provided order, and of the report in a task's `meta`. */
export const KEY = 'flipmut';

const SERIAL = Symbol.for('flipmut.serial');

const install = (value: unknown): void =>
  void Object.defineProperty(globalThis, SWITCH, { configurable: true, value });

export function follow(api: typeof Api, getCurrentSuite: () => Api.SuiteCollector): void {
  const order = api.inject(KEY as never) as RealmOrder;
  if ((Reflect.get(globalThis, SERIAL) ?? order.serial) !== order.serial)
    throw new Error('This pool keeps the modules of an earlier run');
  Reflect.defineProperty(globalThis, SERIAL, { configurable: true, value: order.serial });
  const value = new RealmSwitch(order);
  install(value);

  // Vitest reads the getter as it sends the file's result.
  const reportIn = ({ meta }: Api.RunnerTask): void =>
    void Object.defineProperty(meta, KEY, { enumerable: true, get: () => value.report() });
  // No hook runs in a file whose tests are all skipped, so a task that never runs reports too.
  const carrier = getCurrentSuite().task(KEY, { todo: true });
  reportIn(carrier);
  api.beforeAll(() => reportIn(carrier.file));
  api.beforeEach(({ task }) => value.testStarted(task.id));
  api.afterEach(({ task }) => value.testEnded(task.id));
  // The clean-up of a worker's fixtures comes after the file's result.
  const lateSwitch = Reflect.get(globalThis.process ?? {}, LATE_SWITCH);
  if (lateSwitch) api.afterAll(() => install(lateSwitch(order.mutant)));
}
