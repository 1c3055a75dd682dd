// A varied input may name another host or command, and code that takes itself to be in production
// may send real mail. The file guard sees neither, so both are refused.
import childProcess from 'node:child_process';
import dgram from 'node:dgram';
import { syncBuiltinESMExports } from 'node:module';
import net from 'node:net';
import { intercept } from '../../../worker/patch.ts';

const refusal = (): Error => new Error('flipmut allows no connection or process in an experiment');

export function confine(isOn: () => boolean): void {
  intercept<net.Socket>(net.Socket.prototype, 'connect', function (connect, args) {
    if (!isOn()) return connect(...args);
    process.nextTick(() => this.destroy(refusal()));
    return this;
  });
  for (const [holder, name] of [
    [dgram.Socket.prototype, 'send'],
    [childProcess.ChildProcess.prototype, 'spawn'],
    [childProcess, 'spawnSync'],
    [childProcess, 'execSync'],
    [childProcess, 'execFileSync'],
  ] as const)
    intercept(holder, name, (call, args) => {
      if (isOn()) throw refusal();
      return call(...args);
    });
  syncBuiltinESMExports();
}
