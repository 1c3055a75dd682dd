import { option, toggle } from '../config/options.ts';
import * as is from '../config/values.ts';
import { isAtLeast, type Finding } from '../model/finding.ts';
import { mutantsOf } from '../model/summary.ts';
import { newFirst } from '../report/novelty.ts';
import { findingLinesOf } from '../report/text-findings.ts';
import { defineCommand, json } from './command.ts';
import { printLine } from './output.ts';
import { placeFrom, requireStanding } from './standing.ts';

const DEFAULT_LIMIT = 100;
/** A line that every test runs would otherwise fill the output. `show` has them all. */
const TESTS_LISTED = 10;

/** Prints one finding a line, which takes a third of the room that indented JSON does. */
function printCompactly(findings: Finding[], omitted: number): void {
  const lines = findings.map((finding) =>
    JSON.stringify({ ...finding, tests: finding.tests.slice(0, TESTS_LISTED) }),
  );
  const rest = omitted > 0 ? `, "omitted": ${omitted}` : '';
  printLine(`{ "findings": [${lines.map((line) => `\n${line}`).join()}\n]${rest} }`);
}

export const command = defineCommand({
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
    const there = mutantsOf(result).filter((mutant) => places.some((place) => place(mutant)));
    const ids = new Set(there.map(({ id }) => id));
    const chosen = (flags['wont-fix'] ? (result.wontFix ?? []) : newFirst(result)).filter(
      (finding) =>
        isAtLeast(finding.severity, flags.severity ?? 'P2') &&
        (finding.new || !flags.new) &&
        (places.length === 0 || finding.mutants.some((id) => ids.has(id))),
    );
    const shown = chosen.slice(0, flags.limit ?? DEFAULT_LIMIT);
    const omitted = chosen.length - shown.length;
    if (flags.json) return printCompactly(shown, omitted);
    const isUnjudged = places.length > 0 && there.every(({ status }) => status === 'Pending');
    if (chosen.length === 0)
      return console.log(isUnjudged ? 'No mutant there has been judged.' : 'No findings.');
    console.log(findingLinesOf(chosen, shown.length, result).join('\n'));
    if (omitted > 0) console.log(`\n… and ${omitted} more. Name a file, or raise --limit.`);
    if (chosen.some(({ outOfDate }) => outOfDate))
      console.log(
        '\nWhere a finding is out of date, its code or tests have changed. Run flipmut again.',
      );
  },
});
