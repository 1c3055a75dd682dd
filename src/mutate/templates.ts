// The mutants of a Vue or Svelte template. Each expression is mutated and embedded as a program of its own.
import type { Comment } from '@babel/types';
import { digestOf } from '../analysis/digest.ts';
import { scriptNameOf } from '../analysis/parse.ts';
import { childOf, endOf, startOf, type Path } from '../analysis/path.ts';
import { Snippet } from '../analysis/templates/snippet.ts';
import type { Template, TemplateExpression } from '../analysis/templates/template.ts';
import { SWITCH } from '../model/switch-name.ts';
import { candidatesIn, type Candidate } from './candidates.ts';
import { Embedder, type Switched } from './embed.ts';
import type { ParsedFile } from './filters/filter.ts';
import { filterFor, type FilterSettings } from './filters/index.ts';
import { idMaker } from './ids.ts';
import type { MutantList } from './mutant-list.ts';
import { runtimeCodeOf } from './runtime-code.ts';
import { Splices } from './splices.ts';
import { surroundingsOf } from './surroundings.ts';
import { isValid, needsCompiling } from './template-forms.ts';

/** Stands where a script's mutants have the name of their function. */
const FUNCTION_NAME = 'template';
/** Vue looks up all but a few global names on the component, and Svelte 4 warns of unknown ones. */
const SWITCH_IN_TEMPLATE = `isNaN.constructor('return ${SWITCH}')()`;
const SWITCH_USE = new RegExp(`${SWITCH.replace('$', '\\$')}\\b`, 'g');

export const regionOfExpression = ({ text }: TemplateExpression): string => digestOf(`{${text}}`);

/** Without the edits of the frame around the expression, except that a handler's action can be removed. */
function candidatesOf(snippet: Snippet, paths: Path[]): Candidate[] {
  const { start, end, root, expression } = snippet;
  return candidatesIn(paths, snippet.code).flatMap((candidate) => {
    const { edit, effect } = candidate;
    if (start <= edit.start && edit.end <= end) return isValid(snippet, candidate) ? candidate : [];
    if (expression.role !== 'handler' || effect.kind !== 'omission' || !root) return [];
    const { text } = expression;
    const spaces = text.length - text.trimStart().length;
    return {
      ...candidate,
      edit: { start: start + spaces, end: start + text.trimEnd().length, text: ';' },
    };
  });
}

/** A handler without a semicolon must stay an expression, whose promise Vue watches. */
function embeddable({ root }: Snippet, candidate: Candidate): Candidate {
  const { path } = candidate;
  if (!root || path.node.type !== 'ExpressionStatement' || path.node.expression !== root)
    return candidate;
  const edit = { start: startOf(root), end: endOf(root), text: 'void 0' };
  return {
    ...candidate,
    path: childOf(path, 'expression', root),
    edit,
    effect: { kind: 'expression' },
  };
}

/** The expression with its switches, as it is written into the file. */
function embedded(
  file: string,
  snippet: Snippet,
  paths: Path[],
  mutants: Switched[],
  list: MutantList,
): string {
  const splices = new Splices();
  const embedder = new Embedder(file, snippet.code, splices);
  embedder.embed(paths, mutants, new Set());
  list.reject(embedder.rejected);
  const text = snippet.textIn(splices.applyTo(snippet.code));
  return snippet.escape(text.replace(SWITCH_USE, () => SWITCH_IN_TEMPLATE));
}

/** Adds the template's mutants to the list and their switches to the splices. Returns the warnings. */
export function instrumentTemplate(
  script: ParsedFile,
  template: Template,
  list: MutantList,
  splices: Splices,
  settings: FilterSettings & { asWritten?: string[] },
): string[] {
  const { file, source, lines } = script;
  if (template.leftOut) return [`The template of ${file} gets no mutants: ${template.leftOut}.`];
  const scriptName = scriptNameOf(file, source);
  const warnings: string[] = [];
  const parts = template.expressions.flatMap((expression) => {
    const snippet = Snippet.of(scriptName, source, expression);
    if (snippet) {
      const [paths, pathsInFile] = [snippet.ast.program, snippet.programInFile()].map((program) =>
        runtimeCodeOf(program, new Map()),
      ) as [Path[], Path[]];
      return { snippet, paths, pathsInFile };
    }
    const { line } = lines.positionAt(expression.start);
    if (expression.text.trim())
      warnings.push(`${file}:${line}: this expression could not be parsed, and gets no mutants.`);
    return [];
  });
  if (parts.length === 0) return warnings;

  // Filters see what the user sees: the whole file's text and offsets.
  const allPaths = parts.flatMap(({ pathsInFile }) => pathsInFile);
  const comments = [...script.comments, ...(template.comments as Comment[])];
  comments.sort((a, b) => (a.start ?? 0) - (b.start ?? 0));
  const filter = filterFor({ ...script, comments, paths: allPaths }, settings);
  const surroundings = surroundingsOf(allPaths);
  const idOf = idMaker(`${file} template`);

  for (const { snippet, paths, pathsInFile } of parts) {
    const { start, end } = snippet.expression;
    const isAsWritten = settings.asWritten?.includes(regionOfExpression(snippet.expression));
    const inFile = new Map(paths.map(({ node }, index) => [node, pathsInFile[index]]));
    const switched: Switched[] = [];
    for (const candidate of candidatesOf(snippet, paths)) {
      const path = inFile.get(candidate.path.node) ?? candidate.path;
      // StrykerJS leaves Vue's templates alone.
      const stryker = file.endsWith('.vue') ? undefined : candidate.stryker;
      const placed = { ...candidate, stryker, path, edit: snippet.editInFile(candidate.edit) };
      const around = { ...surroundings(path.node), functionName: FUNCTION_NAME };
      const toEmbed = embeddable(snippet, candidate);
      const isCompiled = needsCompiling(template, snippet, toEmbed);
      const id = idOf(candidate, snippet.code, FUNCTION_NAME);
      const index = list.add(placed, id, FUNCTION_NAME, () => ({
        ignored: filter.reasonToIgnore(placed, around),
        isEdit: isCompiled || isAsWritten || undefined,
        readByCompiler: isCompiled ? 'in its file' : undefined,
      }));
      if (index) switched.push({ ...toEmbed, index });
    }
    if (switched.length > 0)
      splices.insert(start, embedded(file, snippet, paths, switched, list), end - start);
  }
  return [...warnings, ...filter.warnings];
}
