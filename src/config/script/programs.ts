// What the programs of a test script are for, and how to run them once.
import path from 'node:path';
import { parseTsconfig } from 'get-tsconfig';
import { relativeTo } from '../../model/paths.ts';
import { quoted, unquoted } from '../shell-words.ts';
import { valuesOf, type Step } from './steps.ts';

const CHECKERS =
  /^(?:\S*lint\S*|xo|(?:semi|ts-)?standard|prettier|biome|rome|dprint|oxfmt|jshint|jscs|flow|tsd|tstyche|attw|knip|depcheck|cspell|size-limit|bundlesize|svelte-check|remark|flipmut|stryker|c8|nyc|codecov|coveralls|echo|exit|true|clear)(?: |$)/;
const TYPE_CHECK = /^(?:(?:vue-)?tsc|tsgo) .*--(?:noEmit|emitDeclarationOnly)|--typecheck\.only/;
const CHECK_SCRIPT =
  /(?:^|[:_-])(?:lint|format|fmt|prettier|types?|type-?check|check-?types|tsd|dts|size|spell(?:check)?)(?:$|[:_-])/i;
const TEST_PROGRAMS =
  /^(?:ava|tap|tape|uvu|jasmine|qunit|lab|karma|borp|poku|wtr|web-test-runner|bun test|deno test|(?:ng|ember|craco|rescripts|react-app-rewired|react-scripts|vue-cli-service) test\S*)(?: |$)/;
const WATCHES_OR_UPDATES = /^(?:--(?:watch(?:All)?|update-?[sS]napshots?)(?:=true)?|-u)$/;
/** These watch unless they are told not to. */
const RUN_ONCE: [RegExp, string][] = [
  [/^ng test/, '--watch=false'],
  [/^karma start/, '--single-run'],
  [/^(?:craco|rescripts|react-app-rewired|react-scripts) test/, '--watchAll=false'],
  [/^vitest/, '--run'],
];

export const textOf = ({ program, args }: Step): string =>
  [program, ...args.map(unquoted)].join(' ');

function emitsNothing({ program, args, cwd }: Step): boolean {
  if (!/^(?:(?:vue-)?tsc|tsgo)$/.test(program)) return false;
  const [project = '.'] = valuesOf(args, /^(?:-p|--project)$/);
  const file = path.resolve(cwd, project, project.endsWith('.json') ? '' : 'tsconfig.json');
  try {
    const { noEmit, emitDeclarationOnly } = parseTsconfig(file).compilerOptions ?? {};
    return (
      Boolean(noEmit || emitDeclarationOnly) &&
      !args.some((word) => /^--(?:noEmit|outDir)/.test(word))
    );
  } catch {
    return false; // The compiler will say what is wrong with its config.
  }
}

/** It judges the code's text or types, or reports: it runs none of it. */
export const isCheck = (step: Step): boolean =>
  CHECKERS.test(textOf(step)) || TYPE_CHECK.test(textOf(step)) || emitsNothing(step);

/** A runner in `test:format` may well test a formatter, so it counts only beside `lint` or `types`. */
export const isInCheckScript = ({ scripts }: Step, runsTests: boolean): boolean =>
  scripts.some((name) => CHECK_SCRIPT.test(name) && (!runsTests || /lint|type/i.test(name)));

/** A test runner for which there is no plugin. */
export const isTestProgram = (step: Step): boolean => TEST_PROGRAMS.test(textOf(step));

function lineOf(step: Step, root: string): string {
  const once = RUN_ONCE.filter(([pattern]) => pattern.test(textOf(step))).map(([, flag]) => flag);
  const args = step.args.filter((word) => !WATCHES_OR_UPDATES.test(word) && !once.includes(word));
  const parts = [
    ...(step.cwd === root ? [] : [`cd ${quoted(relativeTo(root, step.cwd))}`]),
    ...step.variables.map((word) =>
      process.platform === 'win32' ? `set "${unquoted(word)}"` : `export ${word}`,
    ),
    [...step.start, ...args, ...once].join(' ') + step.tail,
  ];
  const line = parts.join(' && ');
  return parts.length > 1 || /[|&]/.test(step.tail) || step.program === 'sh' ? `( ${line} )` : line;
}

/** One line for the shell that runs these steps once, without measuring coverage. */
export const commandOf = (steps: Step[], root: string): string =>
  steps.map((step) => lineOf(step, root)).join(' && ');
