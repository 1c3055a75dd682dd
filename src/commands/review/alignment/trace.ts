// Traces one test to the statements of the requirement.
import { ancestorsOf, lineOf, moduleOf, sourceOf } from '../../../analysis/modules/module.ts';
import { endOf, startOf } from '../../../analysis/path.ts';
import { declarationAt, type TestCase } from '../../../analysis/tests/test-cases.ts';
import { functionName } from '../tests/examples.ts';
import { conductOf } from './conduct.ts';
import { TAG, type Requirement, type Statement } from './requirement.ts';
import { shared, termsOf } from '../../../analysis/terms.ts';

const DECLARED_TAGS = new RegExp(
  String.raw`@(?:req|requirement|covers)\s+((?:(?:${TAG}|#?\d+)[\s,]*)+)`,
  'g',
);
const ANY_TAG = new RegExp(String.raw`\b${TAG}\b`, 'g');

export interface Trace {
  test: TestCase;
  statements: Statement[];
  by: 'tag' | 'words' | 'judge' | 'nothing';
  /** Tags that the requirement does not have. */
  unknownTags: string[];
  /** The terms of the test's own title, and of all its titles and code. */
  titleTerms: Set<string>;
  allTerms: Set<string>;
}

/** The comments in a test, and those just above it and its suites. */
function commentsOn({ call }: TestCase): string[] {
  const { comments } = moduleOf(call);
  const found = comments.filter(({ start = 0 }) => startOf(call) < start && start < endOf(call));
  for (const node of [call, ...ancestorsOf(call).filter((outer) => declarationAt(outer))]) {
    let line = lineOf(node);
    for (const comment of comments.toReversed()) {
      if (comment.loc!.end.line !== line - 1) continue;
      found.push(comment);
      line = comment.loc!.start.line;
    }
  }
  return found.map(({ value }) => value);
}

function tagsOn(
  test: TestCase,
  { statements }: Requirement,
): { found: Statement[]; unknownTags: string[] } {
  const text = [...test.titles, ...commentsOn(test)].join('\n');
  const familyOf = (tag: string): string => tag.replace(/[\d.]+$/, '');
  const families = new Set(statements.filter(({ hasTag }) => hasTag).map(({ id }) => familyOf(id)));
  // `UTF8` looks like a tag too, so a bare one counts only if the requirement has others like it.
  const tags = new Set([
    ...(text.match(ANY_TAG) ?? []).filter((tag) => families.has(familyOf(tag))),
    ...[...text.matchAll(DECLARED_TAGS)].flatMap(([, list]) =>
      list!.split(/[\s,]+/).filter(Boolean),
    ),
  ]);
  const named = (tag: string): Statement[] =>
    statements.filter(({ id, number }) => id === tag || number === tag);
  return {
    found: [...new Set([...tags].flatMap(named))],
    unknownTags: [...tags].filter((tag) => named(tag).length === 0),
  };
}

export function traceOf(test: TestCase, requirement: Requirement): Trace {
  const calls = conductOf(test).calls.map(({ owner }) => functionName(owner));
  const titleTerms = termsOf(test.titles.at(-1) ?? '');
  const outerTerms = termsOf([...test.titles.slice(0, -1), ...calls].join(' '));
  const written = conductOf(test)
    .code.filter(({ type }) => /^(?:Identifier|TemplateElement|\w+Literal)$/.test(type))
    .map(sourceOf);
  const allTerms = termsOf([...test.titles, ...written].join(' '));
  const { found, unknownTags } = tagsOn(test, requirement);
  const trace = { test, unknownTags, titleTerms, allTerms };
  if (found.length > 0) return { ...trace, statements: found, by: 'tag' };

  // The subject's name is in every test, so it says nothing about which statement is meant.
  const subject = termsOf(requirement.title);
  const scores = requirement.statements.map(({ text }) => {
    const terms = new Set([...termsOf(text)].filter((term) => !subject.has(term)));
    const inTitle = shared(titleTerms, terms).length;
    const around = shared(outerTerms, terms).filter((term) => !titleTerms.has(term)).length;
    const own = [...titleTerms].filter((term) => !subject.has(term) && !/^\d/.test(term)).length;
    const isMatch =
      inTitle >= 2 || (inTitle === 1 && (around > 0 || own <= 2)) || (own === 0 && around > 0);
    return isMatch ? 2 * inTitle + around : 0;
  });
  const best = Math.max(1, ...scores);
  const statements = requirement.statements.filter((_, index) => scores[index]! >= best * 0.75);
  return { ...trace, statements, by: statements.length > 0 ? 'words' : 'nothing' };
}
