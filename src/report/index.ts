import path from 'node:path';
import { REPORTER_NAMES, type ReporterName, type Settings } from '../config/options.ts';
import { FlipmutError, messageOf } from '../model/errors.ts';
import { REPORTER_HOOKS, type Reporter } from '../model/reporter.ts';
import { agentReporter } from './agent.ts';
import { fileReporter, FORMATS } from './files.ts';
import { githubReporter } from './github.ts';
import { linesReporter } from './lines.ts';
import { profileReporter } from './profile.ts';
import { TextReporter } from './text.ts';

function builtIn(name: ReporterName, settings: Settings, root: string): Reporter {
  if (name === 'text') return new TextReporter(root, settings);
  if (name === 'agent') return agentReporter;
  if (name === 'lines') return linesReporter;
  if (name === 'github') return githubReporter;
  const folder = path.resolve(root, settings.out);
  return fileReporter(FORMATS[name], folder, settings.reporter.includes('text'));
}

/**
 * Gives `work` one reporter that calls all the chosen ones, and closes it afterwards. A reporter's
 * first error silences it and is thrown by `onEnd`, so that it costs no verdict and no other report.
 */
export async function withReporter<T>(
  settings: Settings,
  root: string,
  work: (reporter: Required<Reporter>) => T | Promise<T>,
): Promise<T> {
  const names = REPORTER_NAMES.filter((name) => settings.reporter.includes(name));
  const custom = settings.reporter.filter((entry) => typeof entry !== 'string');
  const reporters = [
    ...names.map((name) => builtIn(name, settings, root)),
    ...(settings.profile ? [profileReporter] : []),
    ...custom,
  ];
  const errors = new Map<Reporter, unknown>();
  const call = async (reporter: Reporter, hook: keyof Reporter, argument: unknown) => {
    try {
      if (hook === 'close' || !errors.has(reporter)) await reporter[hook]?.(argument as never);
    } catch (error) {
      const message = `A custom reporter failed in ${hook}: ${messageOf(error)}`;
      errors.set(
        reporter,
        errors.get(reporter) ?? (custom.includes(reporter) ? new FlipmutError(message) : error),
      );
    }
  };
  const pending: Promise<void>[] = [];
  const callAll = (hook: keyof Reporter) => (argument?: unknown) => {
    for (const each of reporters) if (each[hook]) pending.push(call(each, hook, argument));
  };
  const all = Object.fromEntries(REPORTER_HOOKS.map((hook) => [hook, callAll(hook)]));
  async function onEnd(result: unknown): Promise<void> {
    await Promise.all(pending);
    for (const reporter of reporters) await call(reporter, 'onEnd', result);
    for (const error of errors.values()) throw error;
  }
  try {
    return await work({ ...all, onEnd } as Required<Reporter>);
  } finally {
    callAll('close')();
  }
}
