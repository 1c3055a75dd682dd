// `// flipmut disable` and `// flipmut restore`, also in StrykerJS's spelling.
import { startOf } from '../../analysis/path.ts';
import { skipTrivia } from '../../analysis/text.ts';
import { isNamedBy, isSelectorName } from '../operators/selection.ts';
import type { Filter, ParsedFile } from './filter.ts';

const DIRECTIVE =
  /^[\s*]*(?:flipmut|stryker)\s+(disable|restore)(\s+next-line)?\b([^:]*)(?::([^]*))?$/i;

interface Directive {
  disables: boolean;
  line: number;
  covers(offset: number): boolean;
  /** Empty for all operators. */
  names: string[];
  reason: string;
}

function directivesIn({ comments, source, lines }: ParsedFile): Directive[] {
  return comments.flatMap(({ value, end = 0 }) => {
    const [, action, nextLineOnly, list = '', reason = ''] = DIRECTIVE.exec(value) ?? [];
    if (!action) return [];
    let [from, to] = [end, source.length];
    if (nextLineOnly) {
      // In JSX a comment sits in braces, and the line meant is the one after them.
      const inBraces = /^[^\S\r\n]*\}/.exec(source.slice(end, end + 20))?.[0].length ?? 0;
      from = skipTrivia(source, end + inBraces);
      to = lines.offsetAt({ line: lines.positionAt(from).line + 1, column: 1 }) || to;
    }
    return {
      disables: action.toLowerCase() === 'disable',
      line: lines.positionAt(end).line,
      covers: (offset: number) => from <= offset && offset < to,
      names: list.split(/[\s,]+/).filter((name) => name && name.toLowerCase() !== 'all'),
      reason: reason.trim() || 'Disabled by a comment',
    };
  });
}

export const disableComments: Filter = (parsed) => {
  const directives = directivesIn(parsed);
  return {
    reasonToIgnore(candidate) {
      const directive = directives.findLast(
        ({ covers, names }) =>
          (covers(candidate.edit.start) || covers(startOf(candidate.path.node))) &&
          (names.length === 0 || names.some((name) => isNamedBy(name, candidate))),
      );
      return directive?.disables ? directive.reason : undefined;
    },
    keepsAsWritten(node) {
      const directive = directives.findLast(({ covers }) => covers(startOf(node)));
      return directive !== undefined && directive.disables && directive.names.length === 0;
    },
    warnings: directives.flatMap(({ names, line }) =>
      names.flatMap((name) =>
        isSelectorName(name)
          ? []
          : `${parsed.file}:${line}: the comment names "${name}", which is no operator or category.`,
      ),
    ),
  };
};
