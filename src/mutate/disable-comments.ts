import type { Comment } from '@babel/types';
import { isNamedBy, isSelectorName, type Origin } from './operators/selection.ts';
import { skipTrivia, type Lines } from '../analysis/text.ts';

const DIRECTIVE =
  /^[\s*]*(?:flipmut|stryker)\s+(disable|restore)(\s+next-line)?\b([^:]*)(?::([^]*))?$/i;

interface Directive {
  disables: boolean;
  /** The offsets that it applies to. */
  from: number;
  to: number;
  /** Empty for all operators. */
  names: string[];
  reason: string;
}

/** The `// flipmut disable` and `// flipmut restore` comments of one file. */
export class DisableComments {
  readonly unknownNames: { name: string; line: number }[] = [];
  readonly #latestFirst: Directive[] = [];

  constructor(comments: Comment[], source: string, lines: Lines) {
    for (const { value, end = 0 } of comments) {
      const [, action, nextLineOnly, list = '', reason = ''] = DIRECTIVE.exec(value) ?? [];
      if (!action) continue;
      const names = list.split(/[\s,]+/).filter((name) => name && name.toLowerCase() !== 'all');
      for (const name of names) {
        if (!isSelectorName(name))
          this.unknownNames.push({ name, line: lines.positionAt(end).line });
      }
      let from = end;
      let to = source.length;
      if (nextLineOnly) {
        // In JSX a comment sits in braces, and the line meant is the one after them.
        const inBraces = /^[^\S\r\n]*\}/.exec(source.slice(end, end + 20))?.[0].length ?? 0;
        from = skipTrivia(source, end + inBraces);
        to = lines.offsetAt({ line: lines.positionAt(from).line + 1, column: 1 }) || to;
      }
      const disables = action.toLowerCase() === 'disable';
      this.#latestFirst.unshift({ disables, from, to, names, reason: reason.trim() });
    }
  }

  /** Why a mutant that starts at one of these offsets is disabled, if it is. */
  reasonFor(offsets: number[], origin: Origin): string | undefined {
    const directive = this.#latestFirst.find(
      ({ from, to, names }) =>
        offsets.some((offset) => from <= offset && offset < to) &&
        (names.length === 0 || names.some((name) => isNamedBy(name, origin))),
    );
    return directive?.disables ? directive.reason || 'Disabled by a comment' : undefined;
  }

  /** Code under a blanket `disable` is left exactly as written, probes and all. */
  disablesEverythingAt(offset: number): boolean {
    const directive = this.#latestFirst.find(({ from, to }) => from <= offset && offset < to);
    return directive !== undefined && directive.disables && directive.names.length === 0;
  }
}
