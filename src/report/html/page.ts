// `index.html`: one file that needs no network. Only the filter and the source view need scripts.
import { hash } from 'node:crypto';
import path from 'node:path';
import type { Proposal } from '../../store/suggestions.ts';
import type { RunResult } from '../../model/result.ts';
import { inert } from '../inert.ts';
import { newAmong, newFirst } from '../novelty.ts';
import {
  caveatsOf,
  detectedOf,
  judgedIn,
  listSentences,
  newsOf,
  scoreChangeOf,
  scoreLabel,
  shareOf,
} from '../wording.ts';
import { gateFailuresOf } from '../../verdict/gate.ts';
import { percent, plural } from '../../model/spelling.ts';
import { severityTally } from '../../model/finding.ts';
import { enhance } from './browser.ts';
import { findingsSection, PAGE_SIZE } from './findings.ts';
import { inlineJson, Markup, markup, sentence } from './markup.ts';
import { modulesSection } from './modules.ts';
import { proposalsSection } from './proposals.ts';
import { elementsScript, packedReportOf, sourceLinker } from './source-view.ts';
import { STYLES } from './styles.ts';
import { testAdviceSection } from './test-advice.ts';
import { trendSection } from './trend.ts';

const count = (value: number): string => value.toLocaleString('en-US');

const tile = (label: string, value: string, detail: string, aside?: Markup | false): Markup =>
  markup`<div><small>${label}</small><strong>${value}</strong>${aside}<small>${detail}</small></div>`;

/** Says where the page shows more than the run that wrote it. */
function originOf(result: RunResult, run: RunResult): string[] {
  const old = result.findings.filter(({ outOfDate }) => outOfDate).length;
  const score = run.score === null ? '' : `, with a score of ${percent(run.score)}`;
  return [
    run !== result &&
      `The last run judged ${plural(judgedIn(run), 'mutant')}${score}. This page adds the verdicts of earlier runs.`,
    ...(run !== result && run.unfinished ? caveatsOf(run) : []),
    old > 0 && `${plural(old, 'finding')} out of date: the code or its tests have changed since.`,
  ].filter((note) => note !== false);
}

function totalsOf(result: RunResult, run: RunResult): Markup {
  const { score, coverage, counts, findings } = result;
  const change = scoreChangeOf(result) ?? '';
  const direction = change === 'unchanged' ? '' : change.startsWith('+') ? 'up' : 'down';
  const news = newsOf(result);
  const fresh = newAmong(newFirst(result)).length;
  const plain = new Set([...originOf(result, run), ...caveatsOf(result), ...result.warnings]);
  const notes = [...[...plain].map(inert), ...listSentences(result).map(sentence)];
  return markup`<div id="totals">
${tile(scoreLabel(result), percent(score), detectedOf(result), markup`<span class="${direction}">${change}</span>`)}
${tile('Statement coverage', percent(shareOf(coverage.statements)), `${percent(shareOf(coverage.functions))} of functions`)}
${tile('Undetected mutants', count(counts.Survived + counts.NoCoverage), `${count(counts.Survived)} survived, ${count(counts.NoCoverage)} not covered`, news && markup`<span>${count(news.fresh)} new, ${count(news.fixed)} fixed</span>`)}
${tile('Findings', count(findings.length), severityTally(findings), news && markup`<span class="${fresh > 0 && 'new'}">${count(fresh)} new</span>`)}
</div>
${gateFailuresOf(run).map(({ reason }) => markup`<p class="panel note failure">${reason}</p>`)}
${notes.length > 0 && markup`<div class="panel note">${notes.map((note) => markup`<div>${note}</div>`)}</div>`}`;
}

/** `run` is the one that writes the page, where `result` has the verdicts of earlier ones too. */
export function toHtml(result: RunResult, proposals: Proposal[] = [], run = result): string {
  const name = inert(path.basename(result.root));
  const link = sourceLinker(result.files.map(({ file }) => file));
  const scripts = [elementsScript(), `(${enhance.toString()})(${PAGE_SIZE});`];
  // Should any text ever get past the escaping, it still can neither run nor load anything.
  const allowed = scripts.map((script) => `'sha256-${hash('sha256', script, 'base64')}'`);
  const policy = `default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src ${allowed.join(' ')}`;
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${name}: mutation report</title>
<link rel="icon" href="data:,">
<style>${new Markup(STYLES)}</style>
<noscript><style>.finding[hidden] { display: block !important; } nav, #filters, #editor { display: none !important; }</style></noscript>
</head>
<body>
<header id="top"><div>
<h1>flipmut <span>${name}</span></h1>
<nav><a id="to-overview" href="#summary">Findings</a><a id="to-source" href="#mutant">Source</a></nav>
</div></header>
<main id="overview">
${totalsOf(result, run)}
<div id="columns">
${findingsSection(result, link)}
<aside>${trendSection(result)}${proposalsSection(proposals, link)}${modulesSection(result, link)}${testAdviceSection(run)}</aside>
</div>
</main>
<main id="source" hidden></main>
<script id="report" type="application/json">${inlineJson(packedReportOf(result))}</script>
${scripts.map((script) => markup`<script>${new Markup(script)}</script>\n`)}
</body>
</html>
`.text;
}
