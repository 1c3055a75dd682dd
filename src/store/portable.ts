import { stripVTControlCharacters } from 'node:util';
import { MAX_REASON_LENGTH, type TrialResult } from '../verdict/policy.ts';
import { relativeTo } from '../model/paths.ts';
import type { StoredResult } from './format.ts';

/** Shorter values, such as `1` or `true`, are no secrets and turn up everywhere. */
const MIN_SECRET_LENGTH = 6;

/** A result as it is stored: short, with relative paths, and without the values of variables. */
export function portable(
  result: TrialResult,
  root: string,
  environment: NodeJS.ProcessEnv,
  variables: string[],
): StoredResult {
  if (result.kind !== 'passed' && result.kind !== 'failed') return result;
  const blocked = result.blocked && (relativeTo(root, result.blocked) || '.');
  if (result.kind === 'passed') return { ...result, blocked };
  let message = stripVTControlCharacters(result.failure.error.message);
  for (const name of variables.includes('*') ? Object.keys(environment) : variables) {
    const value = environment[name] ?? '';
    if (value.length < MIN_SECRET_LENGTH) continue;
    // A runner may cut a long value short.
    if (message.includes(value.slice(0, 2 * MIN_SECRET_LENGTH)))
      message = `The error message is not stored, because it quotes $${name}`;
  }
  return {
    ...result,
    blocked,
    failure: { ...result.failure, error: { message: message.slice(0, MAX_REASON_LENGTH) } },
  };
}
