// The rerun tier's part in each Node process, for what the switch beside the tests cannot see.
import { SWITCH } from '../../model/switch-name.ts';
import { nameOf, onEntryPoints } from '../entry-points.ts';
import type { Guard } from '../guard.ts';
import { ReportingSwitch } from '../plain-coverage.ts';
import { readOrder, report, type PlainEvent } from '../plain-order.ts';
import { Switch } from '../switch.ts';
import { RERUN_VARIABLE } from './driver.ts';
import { LATE_SWITCH } from './realm.ts';

/** Reports the use of a server or a fixed port, and refuses it while another run has the turn. */
export function takeTurns(): void {
  const claim = (event: PlainEvent): void => {
    report(event);
    if (!readOrder().rerun?.hasTurn)
      throw new Error('flipmut starts this run again, once no other uses a port or server');
  };
  onEntryPoints({
    connect: (_socket, address) => claim(['server', nameOf(address)]),
    listen: (_server, address) => 'port' in address && address.port > 0 && claim(['listens', '']),
  });
}

export function followReruns(guard: Guard): void {
  Object.defineProperty(guard, 'order', { get: () => readOrder().guard });
  // Instrumented code that finds no switch of a run gets one with no mutant on.
  let idle: Switch | undefined;
  const get = (): Switch => (idle ??= (report(['elsewhere', '']), new Switch()));
  Object.defineProperty(globalThis, SWITCH, { configurable: true, get });
  const value = (active: number): Switch =>
    Object.assign(new ReportingSwitch(() => undefined, report), { active });
  Object.defineProperty(process, LATE_SWITCH, { value });
  // The runner's main process has servers of its own, such as the one for a browser.
  if (!process.env[RERUN_VARIABLE]) takeTurns();
}
