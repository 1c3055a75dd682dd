// Remembers what each suite's runner said of itself, so that a run need not start the suites that
// no change concerns. Losing it costs only time.
import fs from 'node:fs';
import path from 'node:path';
import * as v from 'valibot';
import { digestOf } from '../../analysis/digest.ts';
import { stampOf, walk } from '../../copy/entries.ts';
import { splitInput } from '../../model/inputs.ts';
import { isWithin } from '../../model/paths.ts';
import type { RunnerRequest } from '../../model/plugin.ts';
import { packageVersion, STATE_FOLDER } from '../project.ts';
import { sideFile } from '../side-file.ts';
import type { Description } from './host-protocol.ts';
import { digestOfSuites } from './request.ts';
import type { Suite } from './suite.ts';

const NOT_WALKED = ['node_modules', '.git', '.turbo', STATE_FOLDER];

const version = packageVersion() ?? '';
const STORED = v.object({
  version: v.literal(version),
  state: v.string(),
  description: v.custom<Description>(Boolean),
});

const fileOf = ({ name }: Suite) =>
  sideFile(`suites/${digestOf(name).replace(/\W/g, '')}.json`, STORED);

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
  if (description.testFiles.some((file) => !isWithin(request.root, file.path))) return undefined;
  const facts: unknown[] = [process.version, request, digestOfSuites([suite], root)];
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

/** The description that an earlier run has kept, if it still holds, or else a new one. */
export async function describeOnce(
  root: string,
  suite: Suite,
  request: RunnerRequest,
  describe: () => Promise<Description>,
): Promise<Description> {
  const stored = fileOf(suite).read(root);
  const holds = stored && stored.state === stateOf(root, suite, request, stored.description);
  if (holds) return stored.description;
  const description = await describe();
  const state = description.warm && stateOf(root, suite, request, description);
  if (state)
    fileOf(suite).write(root, {
      version,
      state,
      description: { ...description, embeddedOptions: undefined },
    });
  return description;
}
