import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { FlipmutError } from '../model/errors.ts';

const MAX_OUTPUT = 1_000_000;
/** What shells answer for a command that is missing, or cannot be run. */
const UNUSABLE = [126, 127, 9009];

export interface GeneratorSettings {
  command: string;
  tries: number;
  timeoutSeconds: number;
}

/** What the generator prints for a request. A `FlipmutError` means that no other try would help. */
export async function ask(
  { command, timeoutSeconds }: GeneratorSettings,
  request: object,
  cwd: string,
  signal: AbortSignal,
): Promise<string> {
  signal.throwIfAborted();
  const detached = process.platform !== 'win32';
  const child = spawn(command, { cwd, detached, shell: true });
  let problem: string | undefined;
  const end = (why?: string): void => {
    problem ??= why;
    try {
      // The whole group, or a child of the shell would live on and hold the pipes open.
      process.kill(detached ? -child.pid! : child.pid!, 'SIGKILL');
    } catch {
      // Nothing of it is left.
    }
  };
  const printed = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (chunk: string) => {
      printed[stream] =
        stream === 'stdout' ? printed.stdout + chunk : (printed.stderr + chunk).slice(-500);
      if (printed.stdout.length > MAX_OUTPUT) end('printed more than 1 MB');
    });
  }
  child.stdin.on('error', () => {}).end(JSON.stringify(request));
  const interrupt = (): void => end('was interrupted');
  const limit = Math.min(timeoutSeconds * 1000, 2 ** 31 - 1);
  const timer = setTimeout(end, limit, `did not answer within ${timeoutSeconds} s`);
  signal.addEventListener('abort', interrupt);
  const [code] = (await once(child, 'close').finally(() => {
    clearTimeout(timer);
    signal.removeEventListener('abort', interrupt);
  })) as [number | null];

  const said = printed.stderr.trim();
  if (UNUSABLE.includes(code!)) {
    throw new FlipmutError(
      `The generator "${command}" could not be run: ${said}. Check --generator; what the search found is kept.`,
    );
  }
  if (problem || code !== 0)
    throw new Error(
      `The generator ${problem ?? `failed with exit code ${code}${said && `: ${said}`}`}`,
    );
  return printed.stdout;
}
