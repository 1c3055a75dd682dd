// Puts proposals into the text of a test file, new or not.
import type { Node } from '@babel/types';
import type { Edit } from '../../../model/mutant.ts';
import { boundNames, dottedName, isCall } from '../../../analysis/nodes.ts';
import { parse } from '../../../analysis/parse.ts';
import { endOf, rootPath, startOf, walk } from '../../../analysis/path.ts';
import { isRelative } from '../../../analysis/resolve.ts';
import { importsIn, type Import } from '../../../analysis/imports.ts';
import { applyEdits, replacing } from '../../../analysis/text.ts';
import { importStatements, isSameImport, moved } from '../inputs/imports.ts';
import type { Proposal } from '../../../store/suggestions.ts';
import { layOut, quoted } from './layout.ts';
import { mocksModules, RUNNER_MODULE } from './style.ts';

export type TestContent = Pick<Proposal, 'test' | 'imports' | 'header' | 'layout' | 'origin'>;
/** Formats a piece of code. */
export type Formatter = (text: string) => Promise<string>;

export const clash = (imports: Import[]): boolean =>
  imports.some((a) => imports.some((b) => a.local === b.local && !isSameImport(a, b)));

const rankOf = ({ specifier }: Import): number =>
  RUNNER_MODULE.test(specifier) ? 0 : isRelative(specifier) ? 2 : 1;

function importText(imports: Import[], { layout }: TestContent): string {
  const sorted = imports.toSorted((a, b) => rankOf(a) - rankOf(b));
  return layOut(importStatements(sorted).join('\n'), layout);
}

/** The imports of all the contents must not clash. */
export async function newFile(contents: TestContent[], format?: Formatter): Promise<string> {
  const first = contents[0]!;
  if (first.origin === 'generator') return `${first.test}\n`;
  const imports = importText(
    contents.flatMap((it) => it.imports),
    first,
  );
  const parts = [
    first.header,
    format ? await format(imports) : imports,
    ...contents.map(({ test }) => test),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

/** Only statements that can be written again without loss take in more names. */
const isPlainImport = (statement: Node, text: string): boolean =>
  !/\/[/*]|\btype\b|\bwith\b/.test(text.slice(startOf(statement), endOf(statement))) &&
  (statement.type === 'ImportDeclaration' ||
    (statement.type === 'VariableDeclaration' &&
      statement.declarations.length === 1 &&
      boundNames(statement).length === importsIn(statement).length));

/**
 * The text with the tests added, and with no change but to its imports. Undefined where they could
 * mean something else there.
 */
export async function withTests(
  file: string,
  text: string,
  contents: TestContent[],
  place: 'first' | 'last',
  format: Formatter = async (same) => same,
): Promise<string | undefined> {
  if (mocksModules(text) || contents.some(({ origin }) => origin === 'generator')) return undefined;
  let body: Node[];
  try {
    ({ body } = parse(file, text).program);
  } catch {
    return undefined;
  }
  const present = body.flatMap((statement) => importsIn(statement));
  const needed = contents.flatMap(({ imports }) => imports);
  let missing = needed.filter(({ local }) => !present.some((it) => it.local === local));
  const declared = body.flatMap((it) =>
    boundNames(it.type === 'ExportNamedDeclaration' ? (it.declaration ?? null) : it),
  );
  if (clash([...present, ...needed]) || missing.some(({ local }) => declared.includes(local)))
    return undefined;

  const edits: Edit[] = [];
  const statements = body.filter((statement) => importsIn(statement).length > 0);
  for (const statement of statements.filter((it) => isPlainImport(it, text))) {
    const own = importsIn(statement);
    const joining = missing.filter(
      ({ specifier, by }) => specifier === own[0]!.specifier && by === own[0]!.by,
    );
    if (joining.length === 0) continue;
    missing = missing.filter((it) => !joining.includes(it));
    edits.push(replacing(statement, await format(importText([...own, ...joining], contents[0]!))));
  }
  const tests = contents.map(({ test }) => `\n\n${test}`).join('');
  const added = missing.length > 0 ? `\n${await format(importText(missing, contents[0]!))}` : '';
  const last = statements.at(-1);
  const start = last ? endOf(last) : body[0] ? startOf(body[0]) : text.length;
  edits.push({
    start,
    end: start,
    text: added + (place === 'first' ? `${tests}\n` : '') + (last ? '' : '\n'),
  });
  const result = applyEdits(text, edits);
  const whole = place === 'last' ? `${result.trimEnd()}${tests}\n` : result;
  return text.includes('\r\n') ? whole.replace(/\r?\n/g, '\r\n') : whole;
}

/** A test file's text as it would have to be in another folder. */
export function relocated(file: string, text: string, from: string, to: string): string {
  const edits: Edit[] = [];
  walk(rootPath(parse(file, text).program), ({ node, parent, key }) => {
    if (node.type !== 'StringLiteral' || !isRelative(node.value)) return;
    const call =
      isCall(parent?.node) && parent.node.arguments[0] === node ? parent.node : undefined;
    const loads =
      call &&
      (call.callee.type === 'Import' ||
        /^(?:require$|vi\.|jest\.)/.test(dottedName(call.callee) ?? ''));
    if (key === 'source' || loads)
      edits.push(replacing(node, quoted(moved(node.value, from, to), "'")));
  });
  return applyEdits(text, edits);
}
