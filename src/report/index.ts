import path from 'node:path';
import { REPORTER_NAMES, type ReporterName, type Settings } from '../config/options.ts';
import { agentReporter } from './agent.ts';
import { withErrorsDeferred } from './custom.ts';
import { fileReporter, FORMATS } from './files.ts';
import { githubReporter } from './github.ts';
import { linesReporter } from './lines.ts';
import { profileReporter } from './profile.ts';
import type { Reporter } from '../model/reporter.ts';
import { TextReporter } from './text.ts';

function builtIn(name: ReporterName, settings: Settings, root: string): Reporter {
  if (name === 'text') return new TextReporter(root, settings);
  if (name === 'agent') return agentReporter;
  if (name === 'lines') return linesReporter;
  if (name === 'github') return githubReporter;
  const folder = path.resolve(root, settings.out);
  return fileReporter(FORMATS[name], folder, settings.reporter.includes('text'));
}

/** Lends the chosen reporters as one, and closes them however the work ends. */
export async function withReporter<T>(
  settings: Settings,
  root: string,
  work: (reporter: Required<Reporter>) => T | Promise<T>,
): Promise<T> {
  const chosen = settings.reporter;
  const reporters = [
    ...REPORTER_NAMES.filter((name) => chosen.includes(name)).map((name) =>
      builtIn(name, settings, root),
    ),
    ...(settings.profile ? [profileReporter] : []),
    ...chosen.filter((entry) => typeof entry !== 'string').map(withErrorsDeferred),
  ];
  const all: Required<Reporter> = {
    onStart: (plan) => reporters.forEach((reporter) => reporter.onStart?.(plan)),
    onTestFileChecked: () => reporters.forEach((reporter) => reporter.onTestFileChecked?.()),
    onBaseline: (baseline) => reporters.forEach((reporter) => reporter.onBaseline?.(baseline)),
    onVerdict: (mutant) => reporters.forEach((reporter) => reporter.onVerdict?.(mutant)),
    async onEnd(result) {
      // A report that fails must not cost the others.
      const errors: unknown[] = [];
      for (const reporter of reporters) {
        try {
          await reporter.onEnd?.(result);
        } catch (error) {
          errors.push(error);
        }
      }
      if (errors.length > 0) throw errors[0];
    },
    close: () => reporters.forEach((reporter) => reporter.close?.()),
  };
  try {
    return await work(all);
  } finally {
    all.close();
  }
}
