// Hands the doubtful cases to a program of the user's choice.
import { spawn } from 'node:child_process';
import * as v from 'valibot';
import { FlipmutError } from '../../model/errors.ts';
import type { Requirement } from './requirement.ts';

const FORMAT_VERSION = 1;
const MAX_REPLY_LENGTH = 5_000_000;

export interface Judge {
  command: string;
  timeoutSeconds: number;
  cwd: string;
  signal?: AbortSignal;
}

export interface DoubtfulCase {
  id: string;
  /** A test that may trace to nothing, or a statement that may have no test. */
  kind: 'test' | 'statement';
  file: string;
  line: number;
  text: string;
}

const Reply = v.object({
  decisions: v.array(
    v.object({ id: v.string(), aligned: v.boolean(), reason: v.optional(v.string()) }),
  ),
});
export type Decision = v.InferOutput<typeof Reply>['decisions'][number];

function exchange({ command, timeoutSeconds, cwd, signal }: Judge, input: string): Promise<string> {
  // In a group of its own, so that what the shell starts ends with it.
  const hasGroups = process.platform !== 'win32';
  const child = spawn(command, { cwd, shell: true, detached: hasGroups });
  let [output, errors] = ['', ''];
  return new Promise((resolve, reject) => {
    const finish = (problem?: string): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', onAbort);
      if (!problem) return resolve(output);
      try {
        process.kill(hasGroups ? -child.pid! : child.pid!, 'SIGKILL');
      } catch {
        // It has ended already.
      }
      reject(new FlipmutError(`The judge "${command}" ${problem}`));
    };
    const onAbort = (): void => finish('was interrupted.');
    const timer = setTimeout(
      () => finish(`did not answer within ${timeoutSeconds} s. Allow more with --judge-timeout.`),
      Math.min(timeoutSeconds * 1000, 2 ** 31 - 1),
    );
    signal?.addEventListener('abort', onAbort);
    child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
      if ((output += chunk).length > MAX_REPLY_LENGTH) finish('wrote more than 5 MB.');
    });
    child.stderr
      .setEncoding('utf8')
      .on('data', (chunk: string) => (errors = (errors + chunk).slice(-2000)));
    child.on('error', ({ message }) => finish(`could not be started: ${message}`));
    child.on('close', (code, killedBy) =>
      finish(
        code === 0
          ? undefined
          : `ended with ${killedBy ?? `exit code ${code}`}.\n${errors}`.trimEnd(),
      ),
    );
    // A judge is free not to read its input.
    child.stdin.on('error', () => {}).end(input);
  });
}

/** A case that the judge leaves out stays doubtful. */
export async function askJudge(
  judge: Judge,
  { text, statements }: Requirement,
  tests: { file: string; line: number; name: string }[],
  cases: DoubtfulCase[],
): Promise<Map<string, Decision>> {
  const question = {
    version: FORMAT_VERSION,
    requirement: text,
    statements: statements.map((statement) => ({ id: statement.id, text: statement.text })),
    tests,
    cases,
  };
  const output = await exchange(judge, JSON.stringify(question));
  const refuse = (problem: string): never => {
    throw new FlipmutError(
      `The reply of the judge "${judge.command}" ${problem}. It must print {"decisions": [{"id": "…", "aligned": true, "reason": "…"}]}.`,
    );
  };
  const parsed = v.safeParse(v.pipe(v.string(), v.trim(), v.parseJson(), Reply), output);
  if (!parsed.success) {
    const field = v.getDotPath(parsed.issues[0]);
    return refuse(
      field
        ? `has a missing or wrong "${field}"`
        : `is not a JSON object: ${JSON.stringify(output.slice(0, 80))}`,
    );
  }
  const decisions = new Map<string, Decision>();
  for (const decision of parsed.output.decisions) {
    if (!cases.some(({ id }) => id === decision.id))
      refuse(`decides "${decision.id}", which was not asked`);
    if (decisions.has(decision.id)) refuse(`decides "${decision.id}" twice`);
    decisions.set(decision.id, decision);
  }
  return decisions;
}
