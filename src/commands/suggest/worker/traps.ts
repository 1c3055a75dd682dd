// Generated inputs must never reach the disk, the network or another process, and a result that
// depends on chance or the clock cannot be asserted.
import childProcess from 'node:child_process';
import crypto from 'node:crypto';
import dgram from 'node:dgram';
import dns from 'node:dns';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import net from 'node:net';
import threads from 'node:worker_threads';
import { intercept } from '../../../worker/patch.ts';

/** `loading` lets the runner read and cache modules; `running` lets nothing out. */
type Level = 'off' | 'loading' | 'running';

type AnyClass = new (...args: never[]) => unknown;

const functionsOf = (holder: object): string[] =>
  Object.entries(Object.getOwnPropertyDescriptors(holder)).flatMap(([name, { value }]) =>
    typeof value === 'function' && /^[a-z]/.test(name) ? [name] : [],
  );

export class Traps {
  level: Level = 'off';
  /** What the code first tried, such as "uses the network". The caller clears it. */
  caught: string | undefined;
  readonly #laid = new WeakSet<object>();

  /** A reload puts built-ins back as they were, so this lays whichever traps are missing. */
  arm(realm: typeof globalThis): void {
    for (const holder of [fs, fs.promises])
      this.#block(holder, functionsOf(holder), 'uses the file system', 'running');
    const random = functionsOf(crypto).filter((name) => /^(?:random|generate)/.test(name));
    this.#notice(crypto, random, 'uses random numbers');
    const webCrypto = Object.getPrototypeOf(crypto.webcrypto) as object;
    this.#notice(webCrypto, ['getRandomValues', 'randomUUID'], 'uses random numbers');
    for (const each of new Set([globalThis, realm])) this.#armRealm(each);
    this.armExits();
  }

  /** Only the ways out of the process, on which the file guard has no hold. */
  armExits(): void {
    for (const holder of [dns, dns.promises])
      this.#block(holder, functionsOf(holder), 'uses the network');
    this.#block(net.Socket.prototype, ['connect', 'write'], 'uses the network');
    this.#block(net.Server.prototype, ['listen'], 'uses the network');
    this.#block(dgram.Socket.prototype, ['bind', 'connect', 'send'], 'uses the network');
    this.#block(childProcess.ChildProcess.prototype, ['spawn'], 'starts a process');
    this.#block(childProcess, ['spawnSync', 'execSync', 'execFileSync'], 'starts a process');
    threads.Worker = this.#onConstruct(threads.Worker, () => {
      if (this.level !== 'off') this.#refuse('starts a thread');
    });
    syncBuiltinESMExports();
  }

  #armRealm(realm: typeof globalThis): void {
    this.#block(realm, ['fetch'], 'uses the network');
    const request = Reflect.get(realm, 'XMLHttpRequest') as { prototype: object } | undefined;
    if (request) this.#block(request.prototype, ['send'], 'uses the network');
    this.#block(realm.process, ['exit', 'kill', 'abort', 'chdir'], 'controls the process');
    this.#notice(realm.Math, ['random'], 'uses random numbers');
    this.#notice(realm.Date, ['now'], 'reads the clock');
    if (realm.performance) this.#notice(realm.performance, ['now'], 'reads the clock');
    realm.Date = realm.Date.prototype.constructor = this.#onConstruct(realm.Date, (args) => {
      if (args.length === 0) this.#note('reads the clock');
    });
  }

  #onConstruct<Class extends AnyClass>(Class: Class, check: (args: unknown[]) => void): Class {
    if (this.#laid.has(Class)) return Class;
    const watched = new Proxy(Class, {
      construct(target, args, subclass) {
        check(args);
        return Reflect.construct(target, args, subclass) as object;
      },
    });
    this.#laid.add(watched);
    return watched;
  }

  #lay(holder: object, name: string, around: Parameters<typeof intercept>[2]): void {
    const method = (): object => Reflect.get(holder, name) as object;
    if (typeof method() !== 'function' || this.#laid.has(method())) return;
    intercept(holder, name, around);
    this.#laid.add(method());
  }

  #note(what: string): void {
    if (this.level === 'running') this.caught ??= what;
  }

  #refuse(what: string): never {
    this.caught ??= what;
    throw new Error(`flipmut does not search code that ${what}`);
  }

  #block(holder: object, names: string[], what: string, only?: Level): void {
    for (const name of names) {
      this.#lay(holder, name, (call, args) =>
        (only ? this.level === only : this.level !== 'off') ? this.#refuse(what) : call(...args),
      );
    }
  }

  #notice(holder: object, names: string[], what: string): void {
    for (const name of names) {
      this.#lay(holder, name, (call, args) => {
        this.#note(what);
        return call(...args);
      });
    }
  }
}
