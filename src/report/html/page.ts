// `index.html`: one file that needs no network. Only the filter and the source view need scripts.
import { hash } from 'node:crypto';
import path from 'node:path';
import type { Proposal } from '../../store/suggestions.ts';
import type { RunResult } from '../../model/result.ts';
import { inert } from '../inert.ts';
import { caveatsOf, detectedOf, scoreChangeOf, scoreLabel, shareOf } from '../wording.ts';
import { gateFailuresOf } from '../../verdict/gate.ts';
import { percent } from '../../model/spelling.ts';
import { severityTally } from '../../model/finding.ts';
import { enhance } from './browser.ts';
import { findingsSection, PAGE_SIZE } from './findings.ts';
import { inlineJson, Markup, markup } from './markup.ts';
import { modulesSection } from './modules.ts';
import { proposalsSection } from './proposals.ts';
import { elementsScript, packedReportOf, SourceLinks } from './source-view.ts';
import { STYLES } from './styles.ts';
import { testAdviceSection } from './test-advice.ts';
import { trendSection } from './trend.ts';

const count = (value: number): string => value.toLocaleString('en-US');

const tile = (label: string, value: string, detail: string, aside?: Markup | false): Markup =>
  markup`<div><small>${label}</small><strong>${value}</strong>${aside}<small>${detail}</small></div>`;

function totalsOf(result: RunResult): Markup {
  const { score, coverage, counts, findings, history } = result;
  const change = scoreChangeOf(result) ?? '';
  const direction = change === 'unchanged' ? '' : change.startsWith('+') ? 'up' : 'down';
  const news = `${count(history.newlyUndetected.length)} new, ${count(history.newlyDetected.length)} fixed`;
  return markup`<div id="totals">
${tile(scoreLabel(result), percent(score), detectedOf(result), markup`<span class="${direction}">${change}</span>`)}
${tile('Statement coverage', percent(shareOf(coverage.statements)), `${percent(shareOf(coverage.functions))} of functions`)}
${tile('Undetected mutants', count(counts.Survived + counts.NoCoverage), `${count(counts.Survived)} survived, ${count(counts.NoCoverage)} not covered`, history.previousScore !== null && markup`<span>${news}</span>`)}
${tile('Findings', count(findings.length), severityTally(findings))}
</div>
${gateFailuresOf(result).map(({ reason }) => markup`<p class="panel note failure">${reason}</p>`)}
${[...caveatsOf(result), ...result.warnings].map((note) => markup`<p class="panel note">${inert(note)}</p>`)}`;
}

export function toHtml(result: RunResult, proposals: Proposal[] = []): string {
  const name = inert(path.basename(result.root));
  const links = new SourceLinks(result.files.map(({ file }) => file));
  const scripts = [elementsScript(), `(${enhance.toString()})(window, ${PAGE_SIZE});`];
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
<noscript><style>.finding[hidden] { display: block !important; } nav, #filters { display: none !important; }</style></noscript>
</head>
<body>
<header id="top"><div>
<h1>flipmut <span>${name}</span></h1>
<nav><a id="to-overview" href="#summary">Findings</a><a id="to-source" href="#mutant">Source</a></nav>
</div></header>
<main id="overview">
${totalsOf(result)}
<div id="columns">
${findingsSection(result, links)}
<aside>${trendSection(result)}${proposalsSection(proposals, links)}${modulesSection(result, links)}${testAdviceSection(result)}</aside>
</div>
</main>
<main id="source" hidden></main>
<script id="report" type="application/json">${inlineJson(packedReportOf(result))}</script>
${scripts.map((script) => markup`<script>${new Markup(script)}</script>\n`)}
</body>
</html>
`.text;
}
