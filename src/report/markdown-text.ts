// The user's text, such as source and test names, enters Markdown only as code, where mentions, links and HTML do nothing.
import { shortened } from './findings/quote.ts';
import { inert } from './inert.ts';
import { renderSentence } from './wording.ts';

const MAX_SPAN_LENGTH = 400;

const ticksAround = (text: string, least: number): string =>
  '`'.repeat(
    (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least),
  );

export function code(text: string): string {
  const short = shortened(text, MAX_SPAN_LENGTH);
  const line = inert(short) || ' ';
  const ticks = ticksAround(line, 1);
  const padding = ticks.length > 1 ? ' ' : '';
  return ticks + padding + line + padding + ticks;
}

/** A pipe ends a table's cell even within code, and parsers disagree on a backslash before one. */
export const codeInCell = (text: string): string =>
  code(text).replaceAll('\\|', '\\ |').replaceAll('|', '\\|');

export function codeBlock(language: string, lines: string[]): string {
  const text = lines.map(inert).join('\n');
  const fence = ticksAround(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

export const sentence = (text: string): string =>
  renderSentence(text, (prose) => inert(prose).replace(/[\\*_[\]<>&|~#@]/g, '\\$&'), code);

export const details = (summary: string, body: string): string =>
  `<details><summary>${summary}</summary>\n\n${body}\n\n</details>`;
