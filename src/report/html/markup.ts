// HTML in which everything is escaped unless it is known to be markup.
import { renderSentence } from '../wording.ts';

export class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

type Content = Markup | string | number | false | undefined | Content[];

const escape = (text: string): string =>
  text.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);

function render(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (Array.isArray(content)) return content.map(render).join('');
  return content === false || content === undefined ? '' : escape(String(content));
}

/** Not named `html`, because formatters would then add white space to every one of its uses. */
export const markup = (parts: TemplateStringsArray, ...contents: Content[]): Markup =>
  new Markup(parts.reduce((text, part, index) => text + render(contents[index - 1]) + part));

export const sentence = (text: string): Markup =>
  new Markup(renderSentence(text, escape, (code) => `<code>${escape(code)}</code>`));

/** JSON that can neither close the `<script>` that holds it nor open a comment there. */
export const inlineJson = (data: unknown): Markup =>
  new Markup(JSON.stringify(data).replaceAll('<', '\\u003c'));
