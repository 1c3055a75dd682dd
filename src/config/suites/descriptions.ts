// Remembers what each suite's runner said of itself, so that a run need not start the suites that
// no change concerns. Losing it costs only time.
import fs from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { digestOf } from '../../analysis/digest.ts';
import { stampOf, walk } from '../../copy/entries.ts';
import { splitInput } from '../../model/inputs.ts';
import { isWithin } from '../../model/paths.ts';
import type { RunnerRequest } from '../../model/plugin.ts';
import { readJson } from '../config-file.ts';
import { makeStateFolder, packageVersion, STATE_FOLDER } from '../project.ts';
import type { Description } from './host-protocol.ts';
import { digestOfSuites } from './request.ts';
import type { Suite } from './suite.ts';

const NOT_WALKED = ['node_modules', '.git', '.turbo', STATE_FOLDER];

const fileOf = (root: string, { name }: Suite): string =>
  path.join(root, STATE_FOLDER, 'suites', `${digestOf(name).replace(/\W/g, '')}.json`);

/**
 * A hash of all that the description may depend on: every file of the package, the files in the
 * folders above it, and whatever else the runner was seen to read. Undefined if that is not known.
 */
function stateOf(
  root: string,
  suite: Suite,
  request: RunnerRequest,
  description: Description,
): string | undefined {
  const { supportFiles, observed } = description;
  // New test files may come to any folder that holds some, so all must be the package's own.
  if (description.testFiles.some(({ file }) => !isWithin(request.root, file.path)))
    return undefined;
  const facts: unknown[] = [
    packageVersion(),
    process.version,
    request,
    digestOfSuites([suite], root),
  ];
  const note = (file: string, stats = fs.statSync(file, { throwIfNoEntry: false })): void =>
    void facts.push(file, stats && stampOf(stats));
  walk(
    request.root,
    (file, stats) => !NOT_WALKED.includes(path.basename(file)) && (note(file, stats), true),
  );
  for (let above = path.dirname(request.root); isWithin(root, above); above = path.dirname(above)) {
    walk(above, (file, stats) => (stats.isFile() && note(file, stats), false));
    if (above === root) break;
  }
  for (const file of [...supportFiles, ...observed.setupFiles]) note(file);
  for (const [kind, name] of observed.inputs.map(splitInput)) {
    if (kind === 'env') facts.push(name === '*' ? process.env : process.env[name]);
    else if (kind === 'folder') walk(name, (file) => (facts.push(file), false));
    else if (kind === 'unknown' || kind === 'tree') return undefined;
    else note(name);
  }
  return digestOf(JSON.stringify(facts));
}

export function recallDescription(
  root: string,
  suite: Suite,
  request: RunnerRequest,
): Description | undefined {
  try {
    const { state, description } = readJson(fileOf(root, suite)) as {
      state: string;
      description: Description;
    };
    return state === stateOf(root, suite, request, description) ? description : undefined;
  } catch {
    return undefined; // The file is missing or damaged.
  }
}

export function keepDescription(
  root: string,
  suite: Suite,
  request: RunnerRequest,
  description: Description,
): void {
  try {
    const state = description.warm && stateOf(root, suite, request, description);
    if (!state) return;
    fs.mkdirSync(path.join(makeStateFolder(root), 'suites'), { recursive: true });
    const text = JSON.stringify({
      state,
      description: { ...description, embeddedOptions: undefined },
    });
    writeFileAtomic.sync(fileOf(root, suite), text, { fsync: false });
  } catch {
    // The store warns of a folder that cannot be written to.
  }
}
