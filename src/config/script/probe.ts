// Runs a test script with its runners stopped as they start, to learn how it starts them.
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { walk } from '../../copy/entries.ts';
import { ProjectCopy } from '../../copy/project-copy.ts';
import { makeScratch, removeTree } from '../../copy/scratch.ts';
import { FlipmutError, messageOf } from '../../model/errors.ts';
import type { RunnerPlugin } from '../../model/plugin.ts';
import {
  changesBetween,
  endTree,
  mergeVariables,
  startTree,
  type Program,
} from '../process-tree.ts';
import { PRELOAD_FOLDER, underPreload } from './command.ts';
import type { Note } from './notes.ts';

const LIMIT_MINUTES = 15;
const LINES_KEPT = 5;
const NOT_FOR_TESTS =
  /^(?:\.git|\.turbo|\.nx|\.yarn|\.nyc_output|coverage|node_modules)$|\.(?:log|tsbuildinfo)$/;
/** Variables that say how the probe itself ran, or name what is gone with it. */
const OF_THE_PROBE =
  /^(?:_|SHLVL|OLDPWD|NODE_TEST_\w+|NODE_V8_COVERAGE|NODE_CHANNEL_\w+|BERRY_BIN_FOLDER|FLIPMUT_\w+)$/;

export interface Probe {
  /** In the order in which they started, with the user's paths. `env` holds only what differs. */
  notes: Note[];
  /** The end of the output, if the script has failed. */
  failure?: string;
  /** The files that the script wrote before its last runner started. */
  written: string[];
  /** The written files that the user's tree lacks, or has with other content. */
  stale: string[];
}

function withoutPreload(name: string, value: string): string {
  if (name === 'NODE_OPTIONS')
    return value.replace(new RegExp(`--require="[^"]*${PRELOAD_FOLDER}[^"]*" ?`, 'g'), '').trim();
  // nyc lists its instrumenter beside the modules that the project asks it to load.
  const unwanted = name.startsWith('NODE_PRELOAD_') ? `${path.sep}nyc${path.sep}` : PRELOAD_FOLDER;
  const parts = value.split(path.delimiter);
  return parts.filter((part) => !part.includes(unwanted)).join(path.delimiter);
}

function writtenIn(copy: ProjectCopy, from: number, until: number): Omit<Probe, 'notes'> {
  const written: string[] = [];
  walk(copy.top, (file, stats) => {
    if (NOT_FOR_TESTS.test(path.basename(file))) return false;
    if (stats.isFile() && stats.ctimeMs > from && stats.ctimeMs <= until) written.push(file);
    return true;
  });
  const textOf = (file: string): string => fs.readFileSync(file, 'utf8');
  const differs = (file: string): boolean =>
    !fs.existsSync(copy.toUser(file)) || copy.toUser(textOf(file)) !== textOf(copy.toUser(file));
  return {
    written: written.map((file) => copy.toUser(file)),
    stale: written.filter(differs).map((file) => copy.toUser(file)),
  };
}

/** `copyExclude` is undefined for a script that cannot write, which then runs in the user's tree. */
export async function probe(
  root: string,
  program: Program,
  plugins: RunnerPlugin[],
  copyExclude: string[] | undefined,
): Promise<Probe> {
  const copy = copyExclude && new ProjectCopy(root, copyExclude);
  const scratch = makeScratch();
  const [notesFolder, log] = [path.join(scratch, 'notes'), path.join(scratch, 'output')];
  fs.mkdirSync(notesFolder);
  const settings = { runsTests: false, notesFolder, guardedRoot: copy && root };
  const command = underPreload(program, plugins, scratch, settings);
  const merged = mergeVariables(process.env, command.env);
  const env = copy?.environmentFrom(merged) ?? merged;
  const toUser = (text: string): string => copy?.toUser(text) ?? text;
  // A file, since a pipe would stay open with any server that the script leaves running.
  const output = fs.openSync(log, 'w');
  const startedAt = fs.fstatSync(output).ctimeMs;
  const child = startTree(command, {
    cwd: copy?.root ?? root,
    env,
    stdio: ['ignore', output, output],
  });
  fs.closeSync(output);
  const cleanUp = (): void => {
    endTree(child);
    copy?.remove();
    removeTree(scratch);
  };
  process.once('exit', cleanUp);
  try {
    const signal = AbortSignal.timeout(LIMIT_MINUTES * 60_000);
    const [code] = await once(child, 'exit', { signal }).catch((error: unknown) => {
      fs.appendFileSync(log, messageOf(error));
      if (!signal.aborted) return [1];
      throw new FlipmutError(
        `"${[program.file, ...command.args].join(' ')}" took over ${LIMIT_MINUTES} minutes. To start the runner without the script, use --test-script none.`,
      );
    });
    const notes = fs
      .readdirSync(notesFolder)
      .map((name): Note => {
        const note = JSON.parse(fs.readFileSync(path.join(notesFolder, name), 'utf8')) as Note;
        const changes = Object.entries(changesBetween(env, note.env))
          .filter(([key]) => !OF_THE_PROBE.test(key))
          .map(([key, value]) => [key, value && toUser(withoutPreload(key, value))]);
        return {
          ...note,
          main: toUser(note.main),
          cwd: toUser(note.cwd),
          args: note.args.map(toUser),
          execArgv: note.execArgv.filter((flag) => !flag.includes(PRELOAD_FOLDER)).map(toUser),
          env: Object.fromEntries(changes),
        };
      })
      .toSorted((a, b) => a.at - b.at);
    const lastStart = notes.findLast(({ kind }) => kind === 'runner')?.at ?? 0;
    const printed = stripVTControlCharacters(fs.readFileSync(log, 'utf8')).trim().split('\n');
    return {
      notes,
      failure: code === 0 ? undefined : toUser(printed.slice(-LINES_KEPT).join('\n')),
      ...(copy ? writtenIn(copy, startedAt, lastStart) : { written: [], stale: [] }),
    };
  } finally {
    process.off('exit', cleanUp);
    cleanUp();
  }
}
