import { rawBlocksOf } from '../components.ts';
import { applyEdits } from '../text.ts';
import { leftOut, type Role, type Span, type Template } from './template.ts';

/** Svelte 4 and 5 name many nodes and properties differently, so both sets of names appear here. */
interface SvelteNode extends Span {
  type: string;
  name?: string;
  [property: string]: unknown;
}

export interface SvelteCompiler {
  VERSION: string;
  parse(source: string, options: object): { fragment?: SvelteNode; html?: SvelteNode };
}

const CODE = ['test', 'expression', 'key', 'tag'];
const MARKUP = [
  'attributes',
  'value',
  'fragment',
  'nodes',
  'children',
  'body',
  'consequent',
  'alternate',
  'else',
  'fallback',
  'pending',
  'then',
  'catch',
];
/** Parts of a template that declare names, or are read as text. */
const WITHOUT_CODE = /^(?:Let|LetDirective|Options|SvelteOptions)$/;
const ROLES: Record<string, Role> = {
  IfBlock: 'condition',
  Class: 'condition',
  ClassDirective: 'condition',
  Binding: 'target',
  BindDirective: 'target',
  RenderTag: 'call',
};
const RUNE = /(?<![\w$])\$(?:props|state|derived|effect)\s*[.(<]/;

const nodesAt = (node: SvelteNode, ...properties: string[]): SvelteNode[] =>
  properties
    .flatMap((property) => node[property])
    .filter((value): value is SvelteNode => typeof value === 'object' && value !== null);

function codeIn(node: SvelteNode, source: string): SvelteNode[] {
  const declarators = nodesAt(node, 'declaration').flatMap((it) => nodesAt(it, 'declarations'));
  if (declarators.length > 0) return declarators.flatMap((it) => nodesAt(it, 'init'));
  if (node.type === 'ConstTag') return nodesAt(node['expression'] as SvelteNode, 'right');
  // In `class:active`, the variable is the name of the class too.
  return nodesAt(node, ...CODE).filter(({ start }) =>
    source.slice(node.start, start).includes('{'),
  );
}

function endOfBranch(block: SvelteNode): number | undefined {
  const [consequent] = nodesAt(block, 'consequent');
  return (consequent ? nodesAt(consequent, 'nodes') : nodesAt(block, 'children')).at(-1)?.end;
}

export function svelteTemplateOf(file: string, source: string, compiler: SvelteCompiler): Template {
  const blocks = rawBlocksOf(file, source);
  const language = blocks.find(({ name }) => name === 'template')?.attributes.get('lang');
  if (language) return leftOut(`it is written in ${language}`);
  // Scripts and styles may need a preprocessor, and dropping a byte order mark would move the rest.
  const blanks = blocks.map(({ start, end }) => ({ start, end, text: ' '.repeat(end - start) }));
  const markup = applyEdits(source, blanks).replace(/^\uFEFF/, ' ');
  const { fragment, html } = compiler.parse(markup, { modern: true });

  const hasStyles = blocks.some(({ name }) => name === 'style');
  const hasStaticDependencies = parseInt(compiler.VERSION) < 5 || !RUNE.test(source);
  const template: Template = { expressions: [], comments: [], hasStaticDependencies };
  const visit = (node: SvelteNode, parent?: SvelteNode): void => {
    if (WITHOUT_CODE.test(node.type)) return;
    if (node.type === 'Comment')
      template.comments.push({ start: node.start, end: node.end, value: String(node['data']) });
    for (const { start, end } of codeIn(node, source)) {
      template.expressions.push({
        start,
        end,
        text: source.slice(start, end),
        delimiter: '}',
        role: ROLES[node.type] ?? 'value',
        guardsUntil: node.type === 'IfBlock' ? endOfBranch(node) : undefined,
        selectsStyles: hasStyles && parent?.type === 'Attribute' && parent.name === 'class',
      });
    }
    for (const child of nodesAt(node, ...MARKUP)) visit(child, node);
  };
  visit((fragment ?? html)!);
  return template;
}
