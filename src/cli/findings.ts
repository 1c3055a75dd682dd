import { option, toggle } from '../config/options.ts';
import * as is from '../config/values.ts';
import { isAtLeast, type Finding, type Severity } from '../model/finding.ts';
import { newFirst } from '../report/novelty.ts';
import { findingLinesOf } from '../report/text-findings.ts';
import { json, type Command } from './command.ts';
import { placeFrom, requireStanding } from './standing.ts';

const DEFAULT_LIMIT = 100;
/** A line that every test runs would otherwise fill the output. `show` has them all. */
const TESTS_LISTED = 10;

/** One finding a line, which takes a third of the room that indented JSON does. */
function printCompactly(findings: Finding[], omitted: number): void {
  const lines = findings.map((finding) =>
    JSON.stringify({ ...finding, tests: finding.tests.slice(0, TESTS_LISTED) }),
  );
  const rest = omitted > 0 ? `, "omitted": ${omitted}` : '';
  console.log(`{ "findings": [${lines.map((line) => `\n${line}`).join()}\n]${rest} }`);
}

export const command: Command = {
  flags: {
    severity: option('P0|P1|P2', is.severity, 'Only findings this severe or worse'),
    new: toggle('Only new findings'),
    'wont-fix': toggle('Those marked as accepted debt, in place of the others'),
    limit: option('N', is.count, `At most so many (${DEFAULT_LIMIT})`),
    json,
  },
  async run(args) {
    const { flags, words } = args;
    const { result } = await requireStanding(args);
    const places = words.map((word) => placeFrom(result.root, word));
    const mutants = new Map(
      result.files.flatMap((file) => file.mutants.map((mutant) => [mutant.id, mutant])),
    );
    const isAtPlace = (finding: Finding): boolean =>
      places.length === 0 ||
      finding.mutants.some((id) => places.some((place) => place(mutants.get(id)!)));
    const chosen = (flags['wont-fix'] ? (result.wontFix ?? []) : newFirst(result)).filter(
      (finding) =>
        isAtLeast(finding.severity, (flags['severity'] as Severity | undefined) ?? 'P2') &&
        (finding.new || !flags['new']) &&
        isAtPlace(finding),
    );
    const shown = chosen.slice(0, (flags['limit'] as number | undefined) ?? DEFAULT_LIMIT);
    const omitted = chosen.length - shown.length;
    if (flags['json']) printCompactly(shown, omitted);
    else if (chosen.length === 0) {
      const isUnjudged =
        places.length > 0 &&
        ![...mutants.values()].some(
          (mutant) => mutant.status !== 'Pending' && places.some((place) => place(mutant)),
        );
      console.log(isUnjudged ? 'No mutant there has been judged.' : 'No findings.');
    } else {
      const lines = [
        ...findingLinesOf(chosen, shown.length, result),
        ...(omitted > 0 ? ['', `… and ${omitted} more. Name a file, or raise --limit.`] : []),
        ...(chosen.some(({ outOfDate }) => outOfDate)
          ? [
              '',
              'Where a finding is out of date, its code or tests have changed. Run flipmut again.',
            ]
          : []),
      ];
      console.log(lines.join('\n'));
    }
    return 0;
  },
};
