// The ways in which code can learn something without JavaScript in this thread reading it.
import dgram from 'node:dgram';
import { onEntryPoints } from '../entry-points.ts';
import { intercept } from '../patch.ts';

export type Escape = 'process' | 'connection' | 'addon';

/** Addons that only compute on what they are handed. */
const PURE_ADDON = /[\\/](?:bufferutil|utf-8-validate|bcrypt|argon2|fsevents)[\\/.]/;

/** Built-in modules that open files in native code. Loading them to patch them would print a warning. */
export const hasNativeReader = (names = ['sqlite', 'wasi']): boolean =>
  (process as unknown as { moduleLoadList: string[] }).moduleLoadList.some((entry) =>
    names.some((name) => entry === `NativeModule ${name}`),
  );

export function observeEscapes(onEscape: (escape: Escape) => void): void {
  onEntryPoints({
    program: () => onEscape('process'),
    thread: () => onEscape('process'),
    // What a server in this process answers rests on reads that are observed.
    connect: () => onEscape('connection'),
  });
  intercept(process, 'dlopen', (open, args) => {
    if (!PURE_ADDON.test(String(args[1]))) onEscape('addon');
    return open(...args);
  });
  intercept(
    dgram.Socket.prototype,
    'send',
    (send, args) => (onEscape('connection'), send(...args)),
  );
}
