// Puts together how the script starts a suite and what the user has given.
import fs from 'node:fs';
import path from 'node:path';
import { digestOf } from '../../analysis/digest.ts';
import { escapeRegExp } from '../../analysis/text.ts';
import { repositoryOf } from '../../copy/repository.ts';
import type { RunnerRequest } from '../../model/plugin.ts';
import { flagName, sortArguments } from './arguments.ts';
import type { Suite } from './suite.ts';

/** Without these, Jest loads no ES module, so workers get them from flipmut's own command line too. */
const MODULE_FLAG = /^--experimental-(?:vm-modules|wasm-modules|import-meta-resolve)$/;
/** Package managers and task runners set these, differently on each machine or run. */
const INCIDENTAL =
  /^(?:PATH|PWD|NODE|NODE_PATH|EDITOR|COLOR|INIT_CWD|PROJECT_CWD|(?:npm|p?npm_config|PNPM|YARN|TURBO|NX|LERNA|COREPACK|NYC)_.*)$/i;

/** Returns a function that moves the paths in any data from the project's tree to a copy of it. */
export function moverOf(userRoot: string, root: string): <Data>(data: Data) => Data {
  if (root === userRoot) return (data) => data;
  const top = repositoryOf(userRoot);
  const copy = path.resolve(root, path.relative(userRoot, top));
  const slashed = (folder: string): string => folder.replaceAll(path.sep, '/');
  const pattern = new RegExp(
    `(?<=^|[\\s:;,="']|file:///?)(?:${escapeRegExp(top)}|${escapeRegExp(slashed(top))})(?=$|[\\s:;,"'/\\\\])`,
    'g',
  );
  const move = (data: unknown): unknown => {
    if (typeof data === 'string')
      return data.replace(pattern, (found) => (found === top ? copy : slashed(copy)));
    if (Array.isArray(data)) return data.map(move);
    if (!data || typeof data !== 'object') return data;
    return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, move(value)]));
  };
  return move as <Data>(data: Data) => Data;
}

/** The request for the suite's plugin. The script's config, filters and flags fill in for the user's. */
export function requestOf(suite: Suite, given: RunnerRequest): RunnerRequest {
  const syntax = suite.plugin.flags;
  const root = path.resolve(given.root, suite.folder);
  // A filter that is a path starts at the project's root, and a runner would read it from its own.
  const filters = given.filters.map((filter) => {
    const file = path.resolve(given.root, filter);
    return root !== given.root && fs.existsSync(file) ? file.replaceAll(path.sep, '/') : filter;
  });
  const request = {
    root,
    config: given.config && path.resolve(given.root, given.config),
    filters,
    runnerArgs: given.runnerArgs,
    testCommand: given.testCommand,
    nodeFlags: [...process.execArgv.filter((flag) => MODULE_FLAG.test(flag)), ...suite.nodeFlags],
  };
  const words = [...suite.args];
  if (!syntax)
    return { ...request, launcher: suite.program ? [suite.program, ...words] : undefined };
  const isWrapped = suite.program !== undefined && suite.plugin.signs.wrapper?.test(suite.program);
  const launcher = isWrapped ? [suite.program ?? '', ...words.splice(0, 1)] : undefined;
  const own = sortArguments(words, syntax);
  if (syntax.subcommands?.includes(own.filters[0] ?? '')) own.filters.shift();
  const givenFlags = given.runnerArgs.filter((word) => word.startsWith('-'));
  const overridden = new Set(givenFlags.map((flag) => flagName(flag, syntax)));
  if (overridden.has('config')) own.config = undefined;
  if (given.config) overridden.add('config');
  const isFiltered = filters.length + sortArguments(given.runnerArgs, syntax).filters.length > 0;
  const kept = own.flags.filter(([flag = '']) => !overridden.has(flagName(flag, syntax)));
  return {
    ...request,
    launcher,
    config: request.config ?? (own.config && path.resolve(root, own.config)),
    filters: isFiltered ? filters : own.filters,
    runnerArgs: [...given.runnerArgs, ...kept.flat()],
  };
}

/** A hash of all that the script gives the suites, the same wherever the project lies. */
export function digestOfSuites(suites: Suite[], root: string): string {
  const facts = suites.map(({ name, args, nodeFlags, variables }) => {
    const own = Object.entries(variables).filter(([key, value]) => value && !INCIDENTAL.test(key));
    return [name, args, nodeFlags, own.toSorted()];
  });
  return digestOf(JSON.stringify(facts).replaceAll(JSON.stringify(root).slice(1, -1), ''));
}
