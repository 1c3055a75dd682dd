// How a project writes its tests, as read from one of them.
import path from 'node:path';
import { importsOfFile, type Import } from '../../../analysis/imports.ts';
import type { Module } from '../../../analysis/modules/module.ts';
import { rootName } from '../../../analysis/nodes.ts';
import { endOf, rootPath, startOf, walk } from '../../../analysis/path.ts';
import { isRelative } from '../../../analysis/resolve.ts';
import { required } from '../../../config/plugins.ts';
import type { Dialect, RunnerName, RunnerPlugin } from '../../../model/plugin.ts';
import type { Proposal } from '../../../store/suggestions.ts';

export const isFromRunner = (item: Import | undefined): boolean =>
  item?.specifier === 'vitest' || item?.specifier === '@jest/globals';

export type Layout = Proposal['layout'];

export interface Style {
  runner: RunnerName;
  layout: Layout;
  by: Import['by'];
  /** How relative specifiers end: bare, in `.js` whatever the file, or as the file does. */
  extension: 'none' | 'js' | 'real';
  testFunction: 'it' | 'test';
  dialect: Dialect;
  /** The runner's functions that are not used as globals. */
  runnerImports: Import[];
  /** The comments that choose an environment, and any directive. */
  header: string;
  /** What stands around the subject in a test file's name. */
  naming: { prefix: string; suffix: string };
}

function namingOf(file: string): Style['naming'] {
  const name = path.basename(file);
  if (/^(?:test|spec)\.\w+$/.test(name)) return { prefix: '', suffix: `.${name}` };
  const prefix = /^(?:test|spec)[._-](?=.+\.)/.exec(name)?.[0] ?? '';
  const suffix = /(?:\.(?:unit|int|integration|node|dom))?[._-](?:test|spec)\..+$|\.\w+$/.exec(
    name,
  );
  return { prefix, suffix: suffix?.[0] ?? '' };
}

export function styleOf(runner: RunnerPlugin, root: string, module: Module): Style {
  const plugin = runner.forTestFile?.(module.file) ?? runner;
  const dialect = required(plugin.dialect, plugin, 'suggest');
  const { file, source, program, comments } = module;
  const votes = { single: 0, semicolons: 0, it: 0 };
  walk(rootPath(program), ({ node, parent }) => {
    if (node.type === 'StringLiteral' && parent?.node.type !== 'JSXAttribute')
      votes.single += source[startOf(node)] === "'" ? 1 : -1;
    if (node.type !== 'ExpressionStatement') return;
    votes.semicolons += source[endOf(node) - 1] === ';' ? 1 : -1;
    const name = rootName(node.expression);
    if (name === 'it' || name === 'test') votes.it += name === 'it' ? 1 : -1;
  });
  const imports = importsOfFile(program);
  const loading = imports.every(({ by }) => by === 'require') ? 'require' : 'import';
  const by = imports.length > 0 ? loading : dialect.defaultLoading;
  const endings = imports.flatMap(({ specifier }) =>
    isRelative(specifier) ? (/\.[cm]?([jt])sx?$/.exec(specifier)?.[1] ?? []) : [],
  );
  const testFunction = votes.it > 0 ? 'it' : 'test';
  const fromRunner = imports.filter(isFromRunner);
  const importsAll = fromRunner.some(({ imported }) => /^(?:expect|it|test)$/.test(imported));
  const names = importsAll
    ? ['expect', testFunction, dialect.mockApi]
    : fromRunner[0] || dialect.mustImportMockApi?.(root, by)
      ? [dialect.mockApi]
      : [];
  const pragmas = comments.filter(({ value }) => /@(?:vitest|jest)-environment/.test(value));
  return {
    runner: plugin.name,
    layout: {
      quote: votes.single >= 0 ? "'" : '"',
      semicolons: votes.semicolons >= 0,
      indent: /^(\t| {2,})[^\s*]/m.exec(source)?.[1] ?? '  ',
    },
    by,
    extension: endings.includes('t') ? 'real' : endings.length > 0 ? 'js' : 'none',
    testFunction,
    dialect,
    runnerImports: names.map((name) => ({
      local: name,
      imported: name,
      specifier: dialect.module,
      by: fromRunner[0]?.by ?? by,
    })),
    header: [...pragmas, ...program.directives]
      .map(({ start, end }) => source.slice(start ?? 0, end ?? 0))
      .join('\n'),
    naming: namingOf(file),
  };
}
