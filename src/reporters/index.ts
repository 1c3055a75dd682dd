import path from 'node:path';
import { REPORTER_NAMES, type ReporterName, type Settings } from '../config/options.ts';
import { jsonReporter, REPORT_NAME } from './json.ts';
import { profileReporter } from './profile.ts';
import type { Reporter } from './reporter.ts';
import { TextReporter } from './text.ts';

/** The chosen reporters as one. */
export function createReporter(settings: Settings, root: string): Required<Reporter> {
  const reportFile = path.resolve(root, settings.out, REPORT_NAME);
  const makers: Record<ReporterName, () => Reporter> = {
    text: () => new TextReporter(root, settings.flakyRuns),
    json: () => jsonReporter(reportFile, settings.reporter.includes('text')),
  };
  const reporters = REPORTER_NAMES.filter((name) => settings.reporter.includes(name)).map((name) =>
    makers[name](),
  );
  if (settings.profile) reporters.push(profileReporter);
  return {
    onStart: (plan) => reporters.forEach((reporter) => reporter.onStart?.(plan)),
    onTestFileChecked: () => reporters.forEach((reporter) => reporter.onTestFileChecked?.()),
    onBaseline: (baseline) => reporters.forEach((reporter) => reporter.onBaseline?.(baseline)),
    onVerdict: (mutant) => reporters.forEach((reporter) => reporter.onVerdict?.(mutant)),
    async onEnd(result) {
      for (const reporter of reporters) await reporter.onEnd?.(result);
    },
    close: () => reporters.forEach((reporter) => reporter.close?.()),
  };
}
