// The score over time, as an SVG line chart.
import type { ReportedRun } from '../../model/result.ts';
import { percent } from '../../model/spelling.ts';
import { markup, type Markup } from './markup.ts';

const MAX_RUNS = 60;
const PLOT = { left: 40, right: 428, top: 10, bottom: 126 };
const SIZE = { width: 440, height: 150 };

const dayOf = (at: string): string => at.slice(0, 10);
const timeOf = (at: string): string => `${at.slice(0, 16).replace('T', ' ')} UTC`;

function chart(trend: ReportedRun['history']['trend'], threshold: number | undefined): Markup {
  const [first, last] = [trend[0], trend[1] && trend.at(-1)];
  if (!first || !last) return markup`<small>The chart starts with the second run.</small>`;
  const values = trend.map(({ score }) => score).concat(threshold ?? []);
  const low = Math.min(90, Math.floor(Math.min(...values) / 10) * 10);
  const high = Math.max(low + 10, Math.ceil(Math.max(...values) / 10) * 10);
  const x = (index: number): string =>
    (PLOT.left + ((PLOT.right - PLOT.left) * index) / (trend.length - 1)).toFixed(1);
  const y = (score: number): string =>
    (PLOT.bottom - ((PLOT.bottom - PLOT.top) * (score - low)) / (high - low)).toFixed(1);
  const level = (score: number, kind: string): Markup =>
    markup`<line class="${kind}" x1="${PLOT.left}" x2="${PLOT.right}" y1="${y(score)}" y2="${y(score)}"/>`;

  const label = dayOf(first.at) === dayOf(last.at) ? timeOf : dayOf;
  const description = `The score went from ${percent(first.score)} to ${percent(last.score)} in ${trend.length} runs.`;
  return markup`<svg viewBox="0 0 ${SIZE.width} ${SIZE.height}" role="img" aria-label="${description}">
${[low, (low + high) / 2, high].map((score) => markup`${level(score, 'grid')}<text x="${PLOT.left - 6}" y="${y(score)}" dy="4" text-anchor="end">${score}%</text>`)}
${threshold !== undefined && markup`${level(threshold, 'threshold')}<text x="${PLOT.left + 4}" y="${y(threshold)}" dy="${threshold === high ? 13 : -4}">threshold</text>`}
<polyline points="${trend.map(({ score }, index) => `${x(index)},${y(score)}`).join(' ')}"/>
${trend.map(({ at, score }, index) => markup`<circle cx="${x(index)}" cy="${y(score)}" r="3.5"><title>${percent(score)} on ${timeOf(at)}</title></circle>`)}
<text x="${PLOT.left}" y="${SIZE.height - 4}">${label(first.at)}</text>
<text x="${PLOT.right}" y="${SIZE.height - 4}" text-anchor="end">${label(last.at)}</text>
</svg>`;
}

export function trendSection({ history, threshold }: ReportedRun): Markup {
  const content = chart(history.trend.slice(-MAX_RUNS), threshold);
  return markup`<section id="trend"><h2>Score by run</h2><div class="panel">${content}</div></section>`;
}
