// Answers one question in a process of its own, since a compiler blocks its thread and needs much memory.
import { messageOf } from '../model/errors.ts';
import { loadCompiler } from './compiler.ts';
import { checkMutants } from './mutants.ts';
import { checkNewFiles } from './new-files.ts';
import type { TypeQuestion, TypeReply } from './ask.ts';

const parent = process.ppid;

/** No event arrives while a check runs, so a parent that was killed has to be looked for. */
function endIfOrphaned(): void {
  if (process.ppid !== parent) process.exit(1);
}

async function answer(question: TypeQuestion): Promise<unknown> {
  const compiler = await loadCompiler(process.cwd());
  return 'texts' in question
    ? checkNewFiles(compiler, question)
    : checkMutants(compiler, question, endIfOrphaned);
}

process.once('message', (question: TypeQuestion) => {
  void answer(question)
    .then(
      (value): TypeReply => ({ value }),
      (error: unknown): TypeReply => ({ error: messageOf(error) }),
    )
    .then((reply) => process.send?.(reply, () => process.exit(0)));
});
