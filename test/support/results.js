// Results made in this process, from real mutants and given verdicts.
import { publicPartOf } from '../../src/workspace/result-builder.ts';
import { withFindings } from '../../src/report/findings/index.ts';
import { countStatuses, scoreOf } from '../../src/model/verdict.ts';
import { instrumented } from './execute.js';

const coverage = { statements: { covered: 3, total: 4 }, functions: { covered: 1, total: 2 } };

function summaryOf(mutants) {
  const counts = countStatuses(mutants);
  return { counts, score: scoreOf(counts), coverage };
}

/** `statusOf` gets a mutant, with `label` ("original → replacement") and the `line` it starts on. */
export function resultOf(sources, statusOf = () => 'Survived', settings = {}) {
  const { tests = [{ id: '0', file: 'a.test.js', name: 'works' }], operators = ['all'] } = settings;
  const files = Object.entries(sources).map(([file, source]) => {
    const lines = source.split('\n');
    const mutants = instrumented(source, { file, operators }).mutants.map((mutant) => {
      const label = `${source.slice(mutant.edit.start, mutant.edit.end)} → ${mutant.replacement}`;
      const line = lines[mutant.location.start.line - 1];
      const status = statusOf({ ...mutant, label, line }) || 'Killed';
      const coveredBy = status === 'NoCoverage' ? [] : tests.map(({ id }) => id);
      const reason = status === 'RuntimeError' && { statusReason: 'The worker died' };
      return { ...publicPartOf(mutant), status, ...reason, coveredBy, static: false };
    });
    return { file, source, mutants, ...summaryOf(mutants) };
  });
  const result = {
    ...summaryOf(files.flatMap(({ mutants }) => mutants)),
    root: '/project',
    invocation: {
      runner: 'vitest',
      filters: [],
      runnerArgs: [],
      timeout: 30,
      ...settings.invocation,
    },
    files,
    tests,
    history: { trend: [], previousScore: null, newlyUndetected: [], newlyDetected: [] },
    warnings: [],
    interrupted: false,
    spotChecks: { checked: 0, disagreed: 0 },
  };
  return withFindings(result, settings);
}

/** A file of `count` functions with one finding each. */
export const manyFunctions = (count) =>
  Array.from({ length: count }, (_, n) => `export const above${n} = (größe) => größe > ${n};`).join(
    '\n',
  );

/** Text that would do something in one format or another. */
export const HOSTILE =
  '</script><!--<script><img src=x onerror=window.hacked=1>``` | @octocat [a](//b.example) {0} ::error::x ##[error]y \u001B[2J\u202E%0A';

/** A result with that text in its source, a path, a function's name and a test's name. */
export function hostileResult() {
  const literal = `'${HOSTILE}'`;
  const source = `export const table = { ${literal}(a) {\n${literal}.at(a);\n} };\nexport const banner = \`\n::error::z\n\\\`\\\`\\\`\n\`;\n`;
  const file = '::error::a,b/<img src=x onerror=window.hacked=1>`|@octocat \u001B[2J#?.js';
  return resultOf({ [file]: source, 'plain.js': `export const text = ${literal};` }, undefined, {
    tests: [{ id: '0', file: '::error::t.test.js', name: `${HOSTILE}\n::error::w\n\n# Title` }],
  });
}
