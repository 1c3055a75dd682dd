import { fork } from 'node:child_process';
import path from 'node:path';
import { locatePackage, plugAndPlayOptions } from '../config/installed.ts';
import { FlipmutError } from '../model/errors.ts';
import type { MutantsAnswer, MutantsQuestion } from './mutants.ts';
import type { NewFilesQuestion } from './new-files.ts';
import type { TypeProblem } from './program.ts';

export type TypeQuestion = MutantsQuestion | NewFilesQuestion;
export type TypeReply = { value: unknown } | { error: string };
type AnswerTo<Asked> = Asked extends MutantsQuestion ? MutantsAnswer : TypeProblem[][];

export const hasTypeScript = (root: string): boolean =>
  locatePackage('typescript', root) !== undefined;

/** Puts a question to the project's own TypeScript. Resolves to undefined if aborted. */
export function askTypeScript<Asked extends TypeQuestion>(
  root: string,
  question: Asked,
  signal?: AbortSignal,
): Promise<AnswerTo<Asked> | undefined> {
  const NODE_OPTIONS = [process.env['NODE_OPTIONS'] ?? '', ...plugAndPlayOptions(root)].join(' ');
  const child = fork(path.join(import.meta.dirname, 'child.js'), {
    cwd: root,
    env: { ...process.env, NODE_OPTIONS },
    // A checker makes much garbage that dies young.
    execArgv: ['--max-semi-space-size=64'],
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    // Ctrl-C is the parent's to handle.
    detached: process.platform !== 'win32',
    signal,
  });
  let complaints = '';
  child.stderr?.on('data', (chunk) => (complaints += chunk));
  child.send(question, () => {});
  return new Promise((resolve, reject) => {
    const fail = (cause: string): void =>
      signal?.aborted
        ? resolve(undefined)
        : reject(new FlipmutError(`TypeScript failed: ${cause}`));
    child.once('message', (reply: TypeReply) =>
      'error' in reply ? fail(reply.error) : resolve(reply.value as AnswerTo<Asked>),
    );
    child.on('error', ({ message }) => fail(message));
    child.once('close', (code, killedBy) =>
      fail(
        /.*(?:FATAL|Error).*/.exec(complaints)?.[0] ??
          `it ended with ${killedBy ?? `code ${code}`}`,
      ),
    );
  });
}
