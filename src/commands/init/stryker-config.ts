import path from 'node:path';
import { configFileIn, loadConfig } from '../../config/config-file.ts';
import type { CheckedOptions } from '../../config/options.ts';
import { FlipmutError } from '../../model/errors.ts';
import { findSources } from '../../workspace/scope/files.ts';
import { firstExisting } from './step.ts';
import type { Step } from '../../model/plugin.ts';
import { translateStrykerOptions } from './stryker-options.ts';

/** In the order in which StrykerJS looks for them. */
const NAMES = ['stryker.conf', 'stryker.config', '.stryker.conf', '.stryker.config'].flatMap(
  (name) => ['json', 'js', 'mjs', 'cjs'].map((extension) => `${name}.${extension}`),
);
const SCHEMA = './node_modules/flipmut/dist/schema.json';

function matchesSources(root: string, glob: string): boolean {
  try {
    return findSources({ root, supportFiles: new Set() }, [glob]).length > 0;
  } catch (error) {
    if (error instanceof FlipmutError) return false;
    throw error;
  }
}

/** The step that carries the project's StrykerJS config over, if it has one. */
export async function strykerMigration(
  root: string,
  file = firstExisting(root, NAMES),
): Promise<{ step: Step; options: CheckedOptions } | undefined> {
  if (!file) return undefined;
  const name = path.basename(file);
  const config = await loadConfig(file);
  if (typeof config !== 'object' || config === null || Array.isArray(config))
    throw new FlipmutError(`${name} must hold an object of options. Fix it, or move it away.`);
  const { options, notes, needless } = translateStrykerOptions(config, (glob) =>
    matchesSources(root, glob),
  );
  const text = `${JSON.stringify({ $schema: SCHEMA, ...options }, undefined, 2)}\n`;
  // Git may have changed the line breaks since.
  const isOurs = (existing: string): boolean => existing.replaceAll('\r\n', '\n') === text;
  const step: Step = {
    file: path.join(root, configFileIn(root) ?? 'flipmut.config.json'),
    what: `the settings of ${name}`,
    details: [
      'Its "operators" are the mutants that StrykerJS makes. Remove "classic" to get all of them.',
      ...(needless.length > 0 ? [`Not needed: ${needless.join(', ')}.`] : []),
      ...(notes.length > 0 ? ['Not carried over as it was:'] : []),
      ...notes.map((note) => `- ${note}`),
    ],
    apply(existing) {
      if (existing === undefined || isOurs(existing)) return existing ?? text;
      throw new FlipmutError(`To carry ${name} over instead, remove it and run init again.`);
    },
    undo: (existing) => (existing !== undefined && isOurs(existing) ? undefined : existing),
  };
  return { step, options };
}
