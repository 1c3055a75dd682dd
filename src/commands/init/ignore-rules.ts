import path from 'node:path';
import { lineBreakOf } from './step.ts';
import type { Step } from '../../model/plugin.ts';

const LINES = ['# flipmut', '/.flipmut/', '/reports/flipmut/'];

/** Adds rules to a `.gitignore` but makes none, since flipmut's folders also ignore themselves. */
export function ignoreRulesStep(root: string): Step {
  return {
    file: path.join(root, '.gitignore'),
    what: 'ignore rules for its output',
    apply(text) {
      if (text === undefined || text.includes('.flipmut')) return text;
      const lineBreak = lineBreakOf(text);
      const block = LINES.join(lineBreak);
      return text === '' || text.endsWith('\n')
        ? text + block + lineBreak
        : text + lineBreak + block;
    },
    undo(text) {
      if (text === undefined) return text;
      const lineBreak = lineBreakOf(text);
      const block = LINES.join(lineBreak);
      return text.replace(block + lineBreak, '').replace(lineBreak + block, '');
    },
  };
}
