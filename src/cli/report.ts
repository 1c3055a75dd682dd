import path from 'node:path';
import { FlipmutError } from '../model/errors.ts';
import { isReportOfRun, REPORT_NAME } from '../report/json.ts';
import { defineCommand, json, reportOn } from './command.ts';
import { requireStanding } from './standing.ts';

export const command = defineCommand({
  flags: { json },
  async run(args) {
    const { words, flags, options } = args;
    if (words.length > 0)
      throw new FlipmutError(`Unexpected "${words[0]}". To name a format, use --reporter NAME.`);
    const { result, settings } = await requireStanding(args);
    const hasCoverage = result.files.length === 0 || Object.keys(result.istanbul).length > 0;
    if (settings.reporter.includes('istanbul') && !hasCoverage)
      throw new FlipmutError(
        `The istanbul format needs more than ${REPORT_NAME} holds. Run flipmut with that reporter.`,
      );
    // `verify`, `comment` and `merge` take that file for the report of one run.
    const isTaken =
      settings.reporter.includes('json') &&
      isReportOfRun(path.resolve(result.root, settings.out, REPORT_NAME));
    if (isTaken && options.reporter)
      console.error(
        `Warning: ${REPORT_NAME} stays the report of the last run. For one of all runs, give another --out.`,
      );
    const reporter = settings.reporter.filter((name) => name !== 'json' || !isTaken);
    await reportOn(result, { ...settings, reporter, profile: false }, flags.json);
  },
});
