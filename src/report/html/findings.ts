import { diffArrays } from 'diff';
import { countSeverities, SEVERITIES, type Finding, type Severity } from '../../model/finding.ts';
import type { RunResult } from '../../model/result.ts';
import { plural } from '../../model/spelling.ts';
import { inert } from '../inert.ts';
import { newAmong, newFirst } from '../novelty.ts';
import { explanationOf, extendSentence, mutantLister, whyNoScore } from '../wording.ts';
import { editorLink, editorSettings } from './editor.ts';
import { markup, sentence, type Markup } from './markup.ts';
import type { SourceLink } from './source-view.ts';

/** The page starts with this many findings, and adds as many again on request. */
export const PAGE_SIZE = 50;
const MUTANTS_SHOWN = 20;
const MEANINGS: Record<Severity, string> = {
  P0: 'Security',
  P1: 'Logic and errors',
  P2: 'Values and settings',
};

/** Marks what differs, where the change stays within one line. */
function diffMarkup({ diff: { removed, added } }: Finding): Markup {
  const tokensOf = ([line = '']: string[]): string[] =>
    inert(line).match(/\w+|[<>=!]+|[^]/gu) ?? [];
  const isOneLine = removed.length === 1 && added.length === 1;
  const parts = isOneLine && diffArrays(tokensOf(removed), tokensOf(added));
  const lineOf = (text: string, side: 'removed' | 'added') =>
    parts
      ? parts.map((part) =>
          part[side]
            ? markup`<mark>${part.value}</mark>`
            : !part.added && !part.removed && part.value,
        )
      : inert(text);
  return markup`<pre>${removed.map((text) => markup`<del>${lineOf(text, 'removed')}</del>`)}${added.map((text) => markup`<ins>${lineOf(text, 'added')}</ins>`)}</pre>`;
}

function detailsMarkup(finding: Finding, others: string[]): Markup {
  const summary =
    others.length > 0 ? `${plural(finding.mutants.length - 1, 'more mutant')} · Replay` : 'Replay';
  const list =
    others.length > 0 && markup`<ul>${others.map((line) => markup`<li>${sentence(line)}`)}</ul>`;
  return markup`<p class="reason">${extendSentence(finding)}</p><details><summary>${summary}</summary>${list}<code class="replay">${inert(finding.replay)}</code></details>`;
}

export function findingsSection(run: RunResult, link: SourceLink): Markup {
  const findings = newFirst(run);
  const fresh = newAmong(findings).length;
  const othersOf = mutantLister(run);
  const counts = countSeverities(findings);

  const linkTo = ({ id, file, location }: Finding) => link(file, { id, line: location.start.line });
  const card = (finding: Finding, index: number): Markup => {
    const { id, severity, functionName, mutants, message } = finding;
    const reason = explanationOf(finding).slice(1).join(' ');
    return markup`<li class="finding" data-severity="${severity}"${finding.new && markup` data-new`}${index >= PAGE_SIZE && markup` hidden`}><header><b class="badge ${severity}">${severity}</b> ${linkTo(finding)} <span>${inert(functionName)}</span> ${finding.new && markup`<b class="badge new">new</b> `}${finding.outOfDate && markup`<b class="badge old">out of date</b> `}<small>${mutants.length > 1 && `${plural(mutants.length, 'mutant')} · `}${id} · ${editorLink(run.root, finding)}</small></header><p>${sentence(inert(message))}</p>${reason && markup`<p class="reason">${sentence(inert(reason))}</p>`}${diffMarkup(finding)}${detailsMarkup(finding, othersOf(finding, MUTANTS_SHOWN))}</li>\n`;
  };
  const filter = (severity: Severity): Markup =>
    markup`<label><input type="checkbox" value="${severity}" checked> <b class="badge ${severity}">${severity}</b> ${MEANINGS[severity]} <small>${counts[severity].toLocaleString('en-US')}</small></label> `;

  const debt = (finding: Finding): Markup =>
    markup`<li><b class="badge ${finding.severity}">${finding.severity}</b> ${linkTo(finding)} ${inert(finding.wontFix ?? '')} <small>${finding.id}</small></li>`;
  const accepted =
    run.wontFix &&
    markup`<details id="wont-fix" class="panel"><summary>Won't fix: ${plural(run.wontFix.length, 'finding')}</summary><ul>${run.wontFix.map(debt)}</ul></details>`;

  if (findings.length === 0) {
    const why =
      run.score === null
        ? whyNoScore(run)
        : `The tests detected every ${accepted ? 'other ' : ''}mutant that was judged.`;
    return markup`<section id="findings"><h2>Findings</h2><p class="panel">${why}</p>${accepted}</section>`;
  }
  const onlyNew =
    (fresh > 0 || run.novelty) &&
    markup`<label><input type="checkbox" id="only-new"> Only new <small>${fresh.toLocaleString('en-US')}</small></label> `;
  return markup`<section id="findings">
<h2>Findings, ${fresh > 0 ? 'new ones' : 'worst'} first</h2>
<div id="filters">${onlyNew}${SEVERITIES.map(filter)}<input type="search" placeholder="Filter by text" aria-label="Filter findings by file, function or text"></div>
<ol>${findings.map(card)}</ol>
<p><span id="shown" role="status"></span> <button id="more" hidden>Show more</button></p>
${accepted}${editorSettings(run.root)}
</section>`;
}
