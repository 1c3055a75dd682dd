import { CAVEAT, type Proposal } from '../../store/suggestions.ts';
import { plural } from '../../model/spelling.ts';
import { inert } from '../inert.ts';
import { acceptCommandOf } from '../wording.ts';
import { markup, type Markup } from './markup.ts';
import type { SourceLink } from './source-view.ts';

export function proposalsSection(proposals: Proposal[], link: SourceLink): Markup | false {
  const card = (proposal: Proposal): Markup => {
    const { title, file, test, kills } = proposal;
    const places = kills.map(
      (kill) => markup`<li>${link(kill.file, kill)} ${inert(kill.operator)}`,
    );
    return markup`<details class="proposal"><summary>${inert(title)} <small>kills ${plural(kills.length, 'mutant')}</small></summary><small>For ${inert(file)}</small><pre>${test.split(/\r?\n/).map(inert).join('\n')}</pre><ul>${places}</ul><code class="replay">${inert(acceptCommandOf(proposal))}</code></details>\n`;
  };
  return (
    proposals.length > 0 &&
    markup`<section id="proposals"><h2>Proposed tests</h2><div class="panel"><small>${CAVEAT}</small>${proposals.map(card)}</div></section>`
  );
}
