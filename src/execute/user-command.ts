// Runs a shell command of the user's, such as a judge or a generator: JSON in, text out.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { endTree, startTree } from '../config/process-tree.ts';
import { messageOf } from '../model/errors.ts';

const MAX_OUTPUT_MEGABYTES = 5;
const ERRORS_KEPT = 2000;

export interface UserCommand {
  command: string;
  timeoutSeconds: number;
  cwd: string;
  signal?: AbortSignal;
}

export interface Answer {
  output: string;
  /** The end of the command's standard error. */
  errors: string;
  exitCode?: number;
  isLate: boolean;
  /** What went wrong, to follow the command's name in a sentence. */
  problem?: string;
}

export async function askCommand(
  { command, timeoutSeconds, cwd, signal }: UserCommand,
  question?: object,
): Promise<Answer> {
  const answer: Answer = { output: '', errors: '', isLate: false };
  const child = startTree(
    { file: command, shell: true },
    { cwd },
  ) as ChildProcessWithoutNullStreams;
  const end = (problem: string): void => {
    answer.problem ??= problem;
    endTree(child);
    // A child that has left the group could hold these open for good.
    child.stdout.destroy();
    child.stderr.destroy();
  };
  child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
    answer.output += chunk;
    if (answer.output.length > MAX_OUTPUT_MEGABYTES * 1e6)
      end(`printed more than ${MAX_OUTPUT_MEGABYTES} MB`);
  });
  child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
    answer.errors = (answer.errors + chunk).slice(-ERRORS_KEPT);
  });
  // The command is free not to read its input.
  child.stdin.on('error', () => {}).end(question && JSON.stringify(question));

  const interrupt = (): void => end('was interrupted');
  const giveUp = (): void => {
    answer.isLate = true;
    end(`did not answer within ${timeoutSeconds} s`);
  };
  const timer = setTimeout(giveUp, Math.min(timeoutSeconds * 1000, 2 ** 31 - 1));
  signal?.addEventListener('abort', interrupt);
  try {
    const [code, killedBy] = (await once(child, 'close')) as [number | null, string | null];
    answer.exitCode = code ?? undefined;
    if (code !== 0) answer.problem ??= `ended with ${killedBy ?? `exit code ${code}`}`;
  } catch (error) {
    answer.problem = `could not be started: ${messageOf(error)}`;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', interrupt);
  }
  return { ...answer, errors: answer.errors.trim() };
}
