import type { ReportedRun } from '../../model/result.ts';
import { weakestFirst } from '../../model/summary.ts';
import { shareOf } from '../wording.ts';
import { percent } from '../../model/spelling.ts';
import { markup, type Markup } from './markup.ts';
import type { SourceLink } from './source-view.ts';

const bar = (kind: string, value: number | null): Markup =>
  markup`<td>${percent(value)}<i class="bar ${kind}" style="--share:${Math.round(value ?? 0)}%"></i></td>`;

/** A score far below the coverage shows tests that run the code but check little of it. */
export function modulesSection({ files }: ReportedRun, link: SourceLink): Markup | false {
  const rows = weakestFirst(files).map(
    ({ file, score, counts, coverage }) =>
      markup`<tr><th scope="row">${link(file)}</th>${bar('score', score)}${bar('coverage', shareOf(coverage.statements))}<td>${counts.Survived + counts.NoCoverage}</td></tr>\n`,
  );
  return (
    rows.length > 0 &&
    markup`<section id="modules"><h2>Modules, weakest first</h2><div class="panel"><table>
<thead><tr><th>Module</th><th>Score</th><th title="Statement coverage">Coverage</th><th title="Survived or not covered">Missed</th></tr></thead>
<tbody>${rows}</tbody></table></div></section>`
  );
}
