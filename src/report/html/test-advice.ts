import type { RunResult } from '../../model/result.ts';
import { conclusionOf, listsOf } from '../test-advice-wording.ts';
import { adviceOn } from '../test-advice.ts';
import { markup, type Markup } from './markup.ts';

/** Only a run that has found all killers can say which tests add none. */
export function testAdviceSection(result: RunResult): Markup | false {
  if (!result.invocation.allKillers) return false;
  const advice = adviceOn(result);
  const lists = listsOf(advice).map(({ title, rows }) => {
    const items = rows.map(
      (row) => markup`<li>${row.title} <small>${row.time}<br>${row.note}</small></li>\n`,
    );
    return markup`<details class="proposal"><summary>${title}</summary><ul>${items}</ul></details>\n`;
  });
  return markup`<section id="tests"><h2>Tests that add no kill</h2><div class="panel"><p>${conclusionOf(advice)}</p>${lists}<p><small>${advice.caveats.join(' ')}</small></p></div></section>`;
}
