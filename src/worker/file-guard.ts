import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { fileURLToPath } from 'node:url';
import { intercept } from './patch.ts';
import type { Access, WritePolicy } from './write-policy.ts';

const { O_WRONLY, O_RDWR, O_TRUNC, O_CREAT } = fs.constants;
const { nextTick } = process;

/** What each function does to the paths among its first arguments. */
const ACCESS_BY_FUNCTION: Record<string, (Access | undefined)[]> = {
  writeFile: ['write'],
  appendFile: ['write'],
  truncate: ['write'],
  open: ['write'],
  chmod: ['write'],
  chown: ['write'],
  copyFile: [undefined, 'write'],
  cp: [undefined, 'remove'],
  rename: ['remove', 'remove'],
  rm: ['remove'],
  rmdir: ['remove'],
  unlink: ['remove'],
  mkdir: ['create'],
  link: ['write', 'create'],
  symlink: [undefined, 'create'],
};

export function pathOf(argument: unknown): string | undefined {
  if (typeof argument === 'string') return argument;
  if (Buffer.isBuffer(argument)) return argument.toString();
  const href = (argument as URL | undefined)?.href;
  return typeof href === 'string' && href.startsWith('file:') ? fileURLToPath(href) : undefined;
}

const opensForWriting = (flags: unknown): boolean =>
  typeof flags === 'number'
    ? (flags & (O_WRONLY | O_RDWR | O_TRUNC | O_CREAT)) !== 0
    : typeof flags === 'string' && /[wa+]/.test(flags);

function refusalOf(policy: WritePolicy, name: string, args: unknown[]): Error | undefined {
  if (name === 'open' && !opensForWriting(args[1])) return undefined;
  for (const [position, access] of ACCESS_BY_FUNCTION[name]!.entries()) {
    const path = access && pathOf(args[position]);
    if (!access || !path) continue;
    // A move or a copy replaces what is at its destination, or else creates it.
    const isNew = position === 1 && access === 'remove' && !fs.existsSync(path);
    if (policy.allows(path, isNew ? 'create' : access)) continue;
    const message = `EACCES: permission denied by flipmut's file guard, ${name} '${path}'`;
    return Object.assign(new Error(message), { code: 'EACCES', errno: -13, syscall: name, path });
  }
  return undefined;
}

/** Makes `node:fs` ask the policy, if there is one yet, before it changes anything. */
export function installFileGuard(currentPolicy: () => WritePolicy | undefined): void {
  const refusal = (name: string, args: unknown[]): Error | undefined => {
    const policy = currentPolicy();
    return policy && refusalOf(policy, name, args);
  };
  for (const name of Object.keys(ACCESS_BY_FUNCTION)) {
    intercept(fs, `${name}Sync`, (call, args) => {
      const error = refusal(name, args);
      if (error) throw error;
      return call(...args);
    });
    intercept(fs, name, (call, args) => {
      const error = refusal(name, args);
      return error ? nextTick(args.at(-1) as () => void, error) : call(...args);
    });
    intercept(fs.promises, name, (call, args) => {
      const error = refusal(name, args);
      return error ? Promise.reject(error) : call(...args);
    });
  }

  const claim = (folder: unknown): unknown => {
    if (folder) currentPolicy()?.claim(String(folder));
    return folder;
  };
  intercept(fs, 'mkdtempSync', (call, args) => claim(call(...args)));
  intercept(fs.promises, 'mkdtemp', (call, args) => (call(...args) as Promise<string>).then(claim));
  intercept(fs, 'mkdtemp', (call, args) => {
    const done = args.at(-1) as (error: unknown, folder: unknown) => void;
    return call(...args.slice(0, -1), (error: unknown, folder: unknown) =>
      done(error, claim(folder)),
    );
  });
  syncBuiltinESMExports();
}
