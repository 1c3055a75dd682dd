import {
  leftOut,
  type Delimiter,
  type Role,
  type Template,
  type TemplateExpression,
} from './template.ts';

interface Located {
  loc: { start: { offset: number }; end: { offset: number } };
}
type Expression = Located & { content: string };

interface VueNode extends Located {
  type: number;
  content?: string | Expression;
  props?: { name: string; arg?: unknown; exp?: Expression }[];
  children?: VueNode[];
}

export interface VueCompiler {
  version?: string;
  parse(
    source: string,
    options: object,
  ): {
    descriptor: { template: { lang?: string; src?: string; ast?: VueNode } | null };
    errors: Error[];
  };
}

const [COMMENT, INTERPOLATION] = [3, 5];
const ROLES = new Map<string, Role>([
  ['if', 'condition'],
  ['else-if', 'condition'],
  ['show', 'condition'],
  ['model', 'target'],
]);
const LOOP_VARIABLES = /^[^]*?\s(?:in|of)\s+/;

function delimiterBefore(source: string, offset: number): Delimiter {
  // Before Vue 3.4, an expression's place leaves out the spaces around it.
  while (/\s/.test(source[offset - 1]!)) offset--;
  const character = source[offset - 1];
  return character === '"' || character === "'" ? character : 'unquoted';
}

const placeOf = ({ loc, content }: Expression) => ({
  start: loc.start.offset,
  end: loc.end.offset,
  text: content,
});

function* directivesOf(element: VueNode, source: string): Generator<TemplateExpression> {
  for (const { name, arg, exp } of element.props ?? []) {
    // A slot's value declares variables, as the left side of a loop does.
    if (!exp || name === 'slot') continue;
    const place = placeOf(exp);
    const delimiter = delimiterBefore(source, place.start);
    if (name === 'for') {
      place.start += LOOP_VARIABLES.exec(source.slice(place.start, place.end))?.[0].length ?? 0;
      place.text = place.text.replace(LOOP_VARIABLES, '');
    }
    const role = name === 'on' && arg ? 'handler' : (ROLES.get(name) ?? 'value');
    const guardsUntil = name.endsWith('if') ? element.loc.end.offset : undefined;
    yield { ...place, delimiter, role, guardsUntil };
  }
}

export function vueTemplateOf(source: string, compiler: VueCompiler): Template {
  if (!/^[3-9]/.test(compiler.version ?? '3') || 'parseComponent' in compiler)
    return leftOut('that needs Vue 3');
  // The compiler caches trees by name and text, and the project's build changes those it gets.
  const { descriptor, errors } = compiler.parse(source, {
    filename: 'flipmut.vue',
    sourceMap: false,
    templateParseOptions: { comments: true },
  });
  if (!descriptor.template) return { expressions: [], comments: [] };
  const { lang = 'html', src, ast } = descriptor.template;
  if (lang !== 'html') return leftOut(`it is written in ${lang}`);
  if (src) return leftOut(`it is in another file, ${src}`);
  if (errors[0]) throw errors[0];

  const template: Template = { expressions: [], comments: [] };
  const visit = (node: VueNode): void => {
    if (node.type === COMMENT) {
      const { start, end } = node.loc;
      template.comments.push({ start: start.offset, end: end.offset, value: String(node.content) });
    } else if (node.type === INTERPOLATION) {
      const place = placeOf(node.content as Expression);
      template.expressions.push({ ...place, delimiter: '}}', role: 'value' });
    }
    template.expressions.push(...directivesOf(node, source));
    node.children?.forEach(visit);
  };
  ast?.children?.forEach(visit);
  return template;
}
